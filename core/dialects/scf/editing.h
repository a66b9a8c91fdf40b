// The edits that the scf dialect's canonicalization patterns are made of.
#pragma once

#include "dialects/scf/scf.h"
#include "rewrite/dropping.h"
#include "rewrite/pattern.h"

// Moves the ops of `block` to before `op` and erases its terminator, whose operands it returns.
ValueRange splice_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments);
// Replaces `op` with the ops of one of its blocks.
void replace_with_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments);
// Among the operands from `first` on, the earliest that is the same value as the i-th. Ask in order
// of i, with one map that starts empty.
uint32_t first_with_same_value(Map *seen, Op *op, uint32_t first, uint32_t i);

bool drop_empty_else(Rewriter *rw, Op *op, Value **operands);
#define DROP_EMPTY_ELSE PATTERN(ANY_OP, drop_empty_else, "Erases an else branch that does nothing.")

// Moves the body of an scf.parallel or scf.forall to the insertion point, as one iteration of a
// sequential loop: it adds its values to the `carried` totals, or inserts its slices into them.
// Returns what is carried after it.
ValueRange splice_iteration(Rewriter *rw, Op *loop, ValueRange indices, ValueRange carried);
// Maps the op's results to something simpler than its copy, or returns false.
typedef bool OpShortcut(Rewriter *rw, const Op *op, Map *mapping);
// Copies the body of an scf.for or affine.for to the insertion point, and returns what the copy
// yields. `shortcut` may be NULL, and so may `index` if the body does not use it.
ValueRange copy_iteration(Rewriter *rw, const Op *loop, Value *index, ValueRange carried,
                          OpShortcut *shortcut);
// The last operands of an scf.for, scf.parallel or scf.forall.
ValueRange inits_of(Rewriter *rw, const Op *loop);

// One list of the values that go round a loop. The terminator `sender` passes its operands from
// `first_sent` on to the last arguments of the block `receiver`.
typedef struct {
  Op *sender;
  uint32_t first_sent;
  Block *receiver;
  bool has_inits;   // the values start as the loop's last operands
  bool has_results; // they end as the loop's results
  // Whether value `i` is always its initial value or, if it has none, the value that is sent.
  bool (*is_fixed)(const Op *loop, uint32_t i);
} CarriedList;

// Stops passing the values that are fixed, are unused or repeat another. False if there are none.
bool prune_carried(Rewriter *rw, Op *loop, CarriedList list);
