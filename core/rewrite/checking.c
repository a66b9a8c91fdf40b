// The checking mode. Undoing a pattern's journal must give back the IR from before it; if it does
// not, the pattern changed something behind the rewriter.
#include "ir/verifier.h"
#include "rewrite/attempt.h"

static void mix(uint64_t *hash, uint64_t word) {
  *hash = (*hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  *hash ^= *hash >> 29;
}

static void mix_pointer(uint64_t *hash, const void *pointer) { mix(hash, (uintptr_t)pointer); }

static void mix_block(uint64_t *hash, const Block *block) {
  mix_pointer(hash, block);
  for (uint32_t i = 0; i < block->argument_count; i++) {
    mix_pointer(hash, block->arguments[i]);
    mix_pointer(hash, block->arguments[i]->type);
  }
}

static WalkResult mix_op(Op *op, void *hash) {
  mix_pointer(hash, op);
  mix_pointer(hash, op->info);
  mix_pointer(hash, op->block);
  mix_pointer(hash, op->attrs);
  mix(hash, op->loc);
  for (uint32_t i = 0; i < op->operand_count; i++)
    mix_pointer(hash, op_operand(op, i));
  for (uint32_t i = 0; i < op->successor_count; i++)
    mix_pointer(hash, op_successor(op, i));
  for (uint32_t i = 0; i < op->result_count; i++)
    mix_pointer(hash, result_type(op, i));
  for (uint32_t i = 0; i < op->region_count; i++) {
    mix(hash, i);
    FOR_EACH_BLOCK (block, &op->regions[i])
      mix_block(hash, block);
  }
  return WALK_ADVANCE;
}

static uint64_t fingerprint(Op *scope) {
  uint64_t hash = 0;
  walk_pre_order(scope, mix_op, &hash);
  return hash;
}

// The IR around an op, before an attempt.
typedef struct {
  Op *scope;
  uint64_t fingerprint;
  uint32_t journal_length;
} Snapshot;

static Snapshot take_snapshot(Engine *engine, Op *op) {
  Op *scope = op_parent(op) ? op_parent(op) : op;
  while (!op_has_trait(scope, ISOLATED) && op_parent(scope))
    scope = op_parent(scope);
  return (Snapshot){scope, fingerprint(scope), engine->journal.count};
}

bool verifies_quietly(Context *context, Op *scope, bool (*check)(Context *, Op *)) {
  uint32_t reported = context->diagnostics.reported.count;
  bool valid = check(context, scope);
  diagnostics_truncate(&context->diagnostics, reported);
  return valid;
}

static void check_attempt(Engine *engine, const Snapshot *before, bool applied) {
  Context *context = engine->rw.context;
  uint32_t start = before->journal_length, end = engine->journal.count;
  // A conversion's IR is not valid until it ends, and its patterns may build before they decline.
  bool is_greedy = !engine->conversion;
  bool is_broken = is_greedy && applied && !op_is_dead(before->scope) &&
                   !verifies_quietly(context, before->scope, verify);
  replay_journal(context, &engine->journal, end, start);
  bool was_sneaky = fingerprint(before->scope) != before->fingerprint;
  is_broken = is_broken && verifies_quietly(context, before->scope, verify);
  replay_journal(context, &engine->journal, start, end);

  if (was_sneaky)
    fault(engine, "bad-pattern", NULL, "changed the IR without going through the rewriter");
  else if (applied && start == end)
    fault(engine, "bad-pattern", NULL, "reported success but changed nothing");
  else if (!applied && start != end && is_greedy)
    fault(engine, "bad-pattern", NULL, "changed the IR but reported failure");
  else if (is_broken) {
    fault(engine, "bad-pattern", NULL, "left the IR invalid");
    verify(context, before->scope);
  }
}

bool checked_rewrite(Engine *engine, RewriteFunction rewrite, Op *op, Value **operands) {
  Snapshot before = take_snapshot(engine, op);
  bool applied = rewrite(&engine->rw, op, operands);
  if (!engine->rw.failed)
    check_attempt(engine, &before, applied);
  return applied;
}
