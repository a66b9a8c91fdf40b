// The edits that the scf dialect's canonicalization patterns are made of.
#pragma once

#include "dialects/scf/hooks.h"

// Moves the ops of `block` to before `op` and erases its terminator, whose operands it returns.
ValueRange splice_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments);
// Replaces `op` with the ops of one of its blocks.
void replace_with_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments);
// `dropped` has a flag for each value from `first` on.
ValueRange without_dropped(Rewriter *rw, ValueRange values, uint32_t first, const bool *dropped);
void drop_operands(Rewriter *rw, Op *op, uint32_t first, const bool *dropped);
void drop_arguments(Rewriter *rw, Block *block, uint32_t first, const bool *dropped);
// Replaces `op` with one like it that lacks some results, which are unused, and takes its regions.
void drop_results(Rewriter *rw, Op *op, const bool *dropped);

// Puts the bodies of an scf.reduce in its place, to add its operands to `totals`. Returns the sums.
ValueRange splice_reductions(Rewriter *rw, Op *reduce, ValueRange totals);
// Replaces an scf.forall's terminator with inserts into `outputs`, and returns what they give.
ValueRange sequentialize_writes(Rewriter *rw, Op *forall, ValueRange outputs);
