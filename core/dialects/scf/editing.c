#include "dialects/scf/editing.h"

#include "dialects/scf/scf.h"
#include "dialects/tensor/tensor.h"

ValueRange splice_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments) {
  Op *terminator = block->last;
  inline_block(rw, block, before_op(op), arguments);
  ValueRange yielded = operands_of(rw, terminator);
  erase_op(rw, terminator);
  return yielded;
}

void replace_with_body(Rewriter *rw, Op *op, Block *block, ValueRange arguments) {
  replace_op_with_values(rw, op, splice_body(rw, op, block, arguments));
}

ValueRange copy_iteration(Rewriter *rw, const Op *loop, Value *index, ValueRange carried,
                          OpShortcut *shortcut) {
  const Block *body = op_body(loop, 0);
  Map mapping = {0};
  if (index)
    map_put(&mapping, for_index(loop), index);
  for (uint32_t i = 0; i < carried.count; i++)
    map_put(&mapping, loop_carried(loop, i), carried.items[i]);
  for (Op *op = body->first; op != body->last; op = op->next)
    if (!shortcut || !shortcut(rw, op, &mapping))
      clone_op(rw, op, &mapping);
  Value **yielded = SCRATCH_ARRAY(rw, Value *, carried.count);
  for (uint32_t i = 0; i < carried.count; i++)
    yielded[i] = mapped_value(&mapping, loop_yielded(loop, i));
  map_free(&mapping);
  return (ValueRange){yielded, carried.count};
}

ValueRange inits_of(Rewriter *rw, const Op *loop) {
  return values_from(operands_of(rw, loop), loop->operand_count - loop->result_count);
}

static void build_inserts(Rewriter *rw, const Op *forall, Value **outputs) {
  uint32_t rank = op_body(forall, 0)->argument_count - forall->result_count;
  FOR_EACH_OP (write, forall_writes(forall)) {
    Value **output = &outputs[op_operand(write, 1)->index - rank];
    Slice slice;
    slice_of(&slice, write);
    *output = build_insert_slice(rw, op_operand(write, 0), *output, &slice);
  }
}

ValueRange splice_iteration(Rewriter *rw, Op *loop, ValueRange indices, ValueRange carried) {
  InsertPoint at = rw->at;
  Block *body = op_body(loop, 0);
  Op *terminator = body->last;
  Value **next = SCRATCH_ARRAY(rw, Value *, carried.count);
  for (uint32_t i = 0; i < carried.count; i++)
    next[i] = carried.items[i];
  if (loop->kind == SCF_FORALL) {
    rw->at = before_op(terminator);
    build_inserts(rw, loop, next);
    indices = join_values(rw, indices, inits_of(rw, loop));
  }
  inline_block(rw, body, at, indices);
  for (uint32_t i = 0; i < terminator->operand_count; i++) {
    ValueRange pair = VALUES(next[i], op_operand(terminator, i));
    next[i] = splice_body(rw, terminator, op_body(terminator, i), pair).items[0];
  }
  erase_op(rw, terminator);
  rw->at = at;
  return (ValueRange){next, carried.count};
}

uint32_t first_with_same_value(Map *seen, Op *op, uint32_t first, uint32_t i) {
  Use *use = &op->operands[first + i];
  if (op->operand_count == first + 1 || has_one_use(use->value))
    return i;
  void **earliest = map_entry(seen, use->value);
  if (!*earliest)
    *earliest = use;
  return use_index(*earliest) - first;
}

bool prune_carried(Rewriter *rw, Op *loop, CarriedList list) {
  uint32_t count = list.sender->operand_count - list.first_sent;
  uint32_t first_init = loop->operand_count - count;
  uint32_t first_argument = list.receiver->argument_count - count;
  const Use *starts =
      list.has_inits ? loop->operands + first_init : list.sender->operands + list.first_sent;
  bool *dropped = SCRATCH_ARRAY(rw, bool, count);
  Map seen = {0};
  for (uint32_t i = 0; i < count; i++) {
    Value *const *arguments = list.receiver->arguments + first_argument;
    Value *start = starts[i].value;
    uint32_t twin = first_with_same_value(&seen, list.sender, list.first_sent, i);
    bool is_used = arguments[i]->uses || (list.has_results && op_result(loop, i)->uses);
    bool needs_only_start = !is_used || list.is_fixed(loop, i);
    bool repeats = twin != i && !dropped[twin] && (!list.has_inits || starts[twin].value == start);
    dropped[i] = needs_only_start || repeats;
    if (!dropped[i])
      continue;
    replace_all_uses(rw, arguments[i], needs_only_start ? start : arguments[twin]);
    if (list.has_results)
      replace_all_uses(rw, op_result(loop, i), needs_only_start ? start : op_result(loop, twin));
  }
  map_free(&seen);
  if (!memchr(dropped, true, count))
    return false;
  drop_operands(rw, list.sender, list.first_sent, dropped);
  drop_arguments(rw, list.receiver, first_argument, dropped);
  if (list.has_inits)
    drop_operands(rw, loop, first_init, dropped);
  if (list.has_results)
    drop_results(rw, loop, dropped);
  return true;
}
