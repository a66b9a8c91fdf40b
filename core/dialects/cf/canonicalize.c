#include "dialects/arith/arith.h"
#include "dialects/cf/hooks.h"

// One for each successor of a branch, in scratch memory.
static Jump *jumps_of(Rewriter *rw, const Op *op) {
  Jump *jumps = SCRATCH_ARRAY(rw, Jump, op->successor_count);
  ValueRange operands = operands_of(rw, op);
  for (uint32_t i = 0; i < op->successor_count; i++) {
    Span span = op->info->def->successor_operands(op, i);
    jumps[i] = (Jump){op_successor(op, i), slice_values(operands, span).items, span.count};
  }
  return jumps;
}

static bool same_jump(Jump a, Jump b) {
  return a.block == b.block &&
         same_bytes(a.operands, b.operands, a.operand_count * sizeof *a.operands);
}

static bool replace_with_br(Rewriter *rw, Op *op, Jump jump) {
  replace_op_with_op(rw, op, build_br(rw, jump));
  return true;
}

// The one edge into `block`, if that comes from an op of this kind on this condition or flag.
static const Use *only_edge(const Block *block, OpKind kind, const Value *selector) {
  const Use *edge = has_one_use(&block->label) ? block->label.uses : NULL;
  return edge && edge->owner->kind == kind && op_operand(edge->owner, 0) == selector ? edge : NULL;
}

static bool erase_true_assertion(Rewriter *rw, Op *op, Value **operands) {
  int64_t holds = 0;
  if (!constant_integer(operands[0], &holds) || !holds)
    return match_failure(rw, op, "the condition is not the constant true");
  erase_op(rw, op);
  return true;
}

// Merging a chain of blocks from its end would move the same ops again for each link.
static bool is_better_merged_later(const Block *block, const Block *successor) {
  enum { FEW_OPS = 32 };
  const Op *branch = has_one_use(&block->label) ? block->label.uses->owner : NULL;
  if (!branch || branch->kind != CF_BR)
    return false;
  const Op *op = successor->first;
  for (uint32_t count = 0; op && count < FEW_OPS; count++)
    op = op->next;
  return op;
}

static bool merge_successor(Rewriter *rw, Op *op, Value **operands) {
  Block *block = op->block;
  Block *successor = op_successor(op, 0);
  if (successor == block || !has_one_use(&successor->label))
    return match_failure(rw, op, "the successor has another predecessor");
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (operands[i]->block == successor)
      return match_failure(rw, op, "it passes the successor its own argument");
  if (is_better_merged_later(block, successor))
    return match_failure(rw, op, "this block joins its own predecessor first");
  ValueRange arguments = operands_of(rw, op);
  erase_op(rw, op);
  merge_blocks(rw, successor, block, arguments);
  return true;
}

// The block only branches on to another, and only that branch uses its arguments.
static bool only_forwards(const Block *block) {
  const Op *branch = block->first;
  if (!branch || branch->kind != CF_BR || op_successor(branch, 0) == block)
    return false;
  for (uint32_t i = 0; i < block->argument_count; i++)
    FOR_EACH_USE (use, block->arguments[i])
      if (use->owner != branch)
        return false;
  return true;
}

// Where a jump to a forwarding block leads.
static Jump forwarded(Rewriter *rw, Jump jump) {
  const Op *branch = jump.block->first;
  Value **operands = SCRATCH_ARRAY(rw, Value *, branch->operand_count);
  for (uint32_t i = 0; i < branch->operand_count; i++) {
    Value *value = op_operand(branch, i);
    operands[i] = value->block == jump.block ? jump.operands[value->index] : value;
  }
  return (Jump){op_successor(branch, 0), operands, branch->operand_count};
}

static void retarget(Rewriter *rw, Op *op, uint32_t successor, Jump jump) {
  set_successor(rw, op, successor, jump.block);
  set_successor_operands(rw, op, successor, (ValueRange){jump.operands, jump.operand_count});
}

// Points every block of a forwarding chain at the chain's end, last first. Many branches into one
// chain then cost linear time, and a cycle shrinks to one block, where forwarding stops.
static void compress_chain(Rewriter *rw, Block *first) {
  OpList branches = {0};
  Map seen = {0};
  for (Block *block = first; only_forwards(block) && !map_get(&seen, block);
       block = op_successor(block->first, 0)) {
    map_put(&seen, block, block);
    VEC_PUSH(&branches, block->first);
  }
  for (uint32_t i = branches.count; i > 1; i--) {
    Op *branch = branches.items[i - 2];
    retarget(rw, branch, 0, forwarded(rw, jumps_of(rw, branch)[0]));
  }
  map_free(&seen);
  VEC_FREE(&branches);
}

static void replace_switch(Rewriter *rw, Op *op, const Jump *jumps, const bool *dropped) {
  int64_t *values = SCRATCH_ARRAY(rw, int64_t, op->successor_count);
  Jump *cases = SCRATCH_ARRAY(rw, Jump, op->successor_count);
  uint32_t count = 0;
  for (uint32_t i = 1; i < op->successor_count; i++)
    if (!dropped || !dropped[i]) {
      values[count] = cf_case_value(op, i - 1);
      cases[count++] = jumps[i];
    }
  replace_op_with_op(rw, op, build_switch(rw, op_operand(op, 0), jumps[0], values, cases, count));
}

static bool skip_forwarding_blocks(Rewriter *rw, Op *op, Value **operands) {
  bool found = false;
  for (uint32_t i = 0; i < op->successor_count; i++)
    if (only_forwards(op_successor(op, i))) {
      found = true;
      compress_chain(rw, op_successor(op, i));
    }
  if (!found)
    return match_failure(rw, op, "no successor just branches on");
  Jump *jumps = jumps_of(rw, op);
  for (uint32_t i = 0; i < op->successor_count; i++)
    if (only_forwards(jumps[i].block)) {
      jumps[i] = forwarded(rw, jumps[i]);
      if (op->kind != CF_SWITCH)
        retarget(rw, op, i, jumps[i]);
    }
  if (op->kind == CF_SWITCH) // rebuilt once, since each change in place costs its whole size
    replace_switch(rw, op, jumps, NULL);
  return true;
}

static bool branch_on_constant(Rewriter *rw, Op *op, Value **operands) {
  int64_t value = 0;
  if (!constant_integer(operands[0], &value))
    return match_failure(rw, op, "it does not branch on a constant");
  uint32_t taken = op->kind == CF_SWITCH ? cf_switch_successor(op, value) : !value;
  return replace_with_br(rw, op, jumps_of(rw, op)[taken]);
}

static bool select_arguments(Rewriter *rw, Op *op, Value **operands) {
  Block *target = op_successor(op, 0);
  if (target != op_successor(op, 1))
    return match_failure(rw, op, "the successors differ");
  const Jump *jumps = jumps_of(rw, op);
  if (same_jump(jumps[0], jumps[1]))
    return replace_with_br(rw, op, jumps[0]);
  FOR_EACH_USE (edge, &target->label)
    if (edge->owner != op)
      return match_failure(rw, op, "the successor has another predecessor");
  Value **selected = SCRATCH_ARRAY(rw, Value *, target->argument_count);
  for (uint32_t i = 0; i < target->argument_count; i++)
    selected[i] = build_select(rw, operands[0], jumps[0].operands[i], jumps[1].operands[i]);
  return replace_with_br(rw, op, (Jump){target, selected, target->argument_count});
}

static bool repeat_decision(Rewriter *rw, Op *op, Value **operands) {
  const Use *edge = only_edge(op->block, op->kind, operands[0]);
  uint32_t taken = edge ? successor_index(edge) : 0;
  if (!edge || (op->kind == CF_SWITCH && !taken))
    return match_failure(rw, op, "the edge into this block does not decide its operand");
  if (op->kind == CF_SWITCH)
    taken = cf_switch_successor(op, cf_case_value(edge->owner, taken - 1));
  return replace_with_br(rw, op, jumps_of(rw, op)[taken]);
}

// Scans the block and not the uses, which many branches may share.
static bool assume_in_block(Rewriter *rw, Block *block, Value *condition, bool holds) {
  Value *constant = NULL;
  FOR_EACH_OP (user, block)
    for (uint32_t i = 0; i < user->operand_count; i++) {
      if (op_operand(user, i) != condition)
        continue;
      constant = constant ? constant : build_integer(rw, condition->type, holds);
      set_operand(rw, user, i, constant);
    }
  return constant;
}

static bool propagate_condition(Rewriter *rw, Op *op, Value **operands) {
  bool changed = false;
  for (uint32_t i = 0; i < 2 && !has_one_use(operands[0]); i++)
    if (has_one_use(&op_successor(op, i)->label))
      changed |= assume_in_block(rw, op_successor(op, i), operands[0], i == 0);
  return changed || match_failure(rw, op, "no block that only it reaches uses the condition");
}

static bool switch_without_cases(Rewriter *rw, Op *op, Value **operands) {
  if (op->successor_count > 1)
    return match_failure(rw, op, "it has cases");
  return replace_with_br(rw, op, jumps_of(rw, op)[0]);
}

static Attr *case_key(Context *context, const Op *op, uint32_t successor) {
  return integer_attr(context, context->i64, cf_case_value(op, successor - 1));
}

static bool drop_needless_cases(Rewriter *rw, Op *op, Value **operands) {
  Map taken = {0}; // flags that cannot reach the case at hand
  const Use *edge = only_edge(op->block, CF_SWITCH, operands[0]);
  if (edge && successor_index(edge) == 0)
    for (uint32_t i = 1; i < edge->owner->successor_count; i++)
      map_put(&taken, case_key(rw->context, edge->owner, i), op);
  const Jump *jumps = jumps_of(rw, op);
  bool *dropped = SCRATCH_ARRAY(rw, bool, op->successor_count);
  bool found = false;
  for (uint32_t i = 1; i < op->successor_count; i++) {
    void **earlier = map_entry(&taken, case_key(rw->context, op, i));
    found |= dropped[i] = *earlier || same_jump(jumps[i], jumps[0]);
    *earlier = op;
  }
  map_free(&taken);
  if (!found)
    return match_failure(rw, op, "every case can be taken and differs from the default");
  replace_switch(rw, op, jumps, dropped);
  return true;
}

const Pattern cf_assert_patterns[] = {
    PATTERN(CF_ASSERT, erase_true_assertion, "An assertion of true is erased."),
    {0},
};
const Pattern cf_br_patterns[] = {
    PATTERN(CF_BR, merge_successor, "A block joins its only predecessor."),
    PATTERN(CF_BR, skip_forwarding_blocks, "A jump skips a block that only jumps on."),
    {0},
};
const Pattern cf_cond_br_patterns[] = {
    PATTERN(CF_COND_BR, branch_on_constant, "A constant condition leaves one jump."),
    PATTERN(CF_COND_BR, skip_forwarding_blocks, "A jump skips a block that only jumps on."),
    PATTERN(CF_COND_BR, select_arguments, "Two jumps to one block become one, with selects."),
    PATTERN(CF_COND_BR, repeat_decision, "A second branch on one condition goes the same way."),
    PATTERN(CF_COND_BR, propagate_condition, "In each successor the condition is a constant."),
    {0},
};
const Pattern cf_switch_patterns[] = {
    PATTERN(CF_SWITCH, switch_without_cases, "A switch with only a default is a jump."),
    PATTERN(CF_SWITCH, branch_on_constant, "A constant flag leaves one jump."),
    PATTERN(CF_SWITCH, drop_needless_cases, "Drops cases that equal the default or are ruled out."),
    PATTERN(CF_SWITCH, skip_forwarding_blocks, "A jump skips a block that only jumps on."),
    PATTERN(CF_SWITCH, repeat_decision, "Under a case of a switch, its flag is known."),
    {0},
};
