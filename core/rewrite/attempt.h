// What the drivers share: finding the patterns for an op, and trying one.
#pragma once

#include "rewrite/engine.h"

// Zeroed but for the first two fields, it is ready. Each kind of op is looked up on first use.
typedef struct {
  const Pattern *const *lists; // MAX_PATTERN_LISTS, some of them NULL
  bool canonicalize;
  Map by_op; // OpInfo -> the result of `patterns_for`
} PatternIndex;

// In the order in which to try them, the user's included. Ends with NULL.
const Pattern *const *patterns_for(Engine *engine, PatternIndex *index, const Op *op);
void pattern_index_free(PatternIndex *index);

// NULL unless its function is one of the generic patterns.
const char *generic_pattern_name(const Pattern *pattern);

static inline bool can_fold(const Op *op) {
  return !op_has_trait(op, CONSTANT) &&
         (op->info->def->fold || op_has_trait(op, COMMUTATIVE | IDEMPOTENT | INVOLUTION));
}
bool fold_and_replace(Rewriter *rw, Op *op, Value **operands);

// Calls `rewrite` as one step, that of `pattern` or, if that is NULL, of a fold, and takes back
// what it changed if it declines. `rewrite` gets the op's own operands.
bool attempt_rewrite(Engine *engine, const Pattern *pattern, Op *op, RewriteFunction rewrite);

// The checking mode's view of the IR around an op, from before an attempt.
typedef struct {
  Op *scope;
  uint64_t fingerprint;
  uint32_t journal_length;
} Snapshot;

Snapshot take_snapshot(Engine *engine, Op *op);
void check_attempt(Engine *engine, const Snapshot *before, bool applied);
