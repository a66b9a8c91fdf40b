#include "dialects/scf/editing.h"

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

ValueRange without_dropped(Rewriter *rw, ValueRange values, uint32_t first, const bool *dropped) {
  Value **kept = SCRATCH_ARRAY(rw, Value *, values.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < values.count; i++)
    if (i < first || !dropped[i - first])
      kept[count++] = values.items[i];
  return (ValueRange){kept, count};
}

void drop_operands(Rewriter *rw, Op *op, uint32_t first, const bool *dropped) {
  ValueRange tail = values_from(operands_of(rw, op), first);
  splice_operands(rw, op, (Span){first, tail.count}, without_dropped(rw, tail, 0, dropped));
}

void drop_arguments(Rewriter *rw, Block *block, uint32_t first, const bool *dropped) {
  for (uint32_t i = block->argument_count; i-- > first;)
    if (dropped[i - first])
      erase_argument(rw, block, i);
}

void drop_results(Rewriter *rw, Op *op, const bool *dropped) {
  ValueRange kept = without_dropped(rw, results_of(rw, op), 0, dropped);
  rw->at = before_op(op);
  Op *smaller = BUILD_OP(rw, op->kind, operands_of(rw, op), types_of(rw, kept), op->attrs,
                         .region_count = op->region_count);
  for (uint32_t i = 0; i < op->region_count; i++)
    inline_region(rw, &op->regions[i], &smaller->regions[i], NULL);
  for (uint32_t i = 0; i < kept.count; i++)
    replace_all_uses(rw, kept.items[i], op_result(smaller, i));
  erase_op(rw, op);
}

ValueRange splice_reductions(Rewriter *rw, Op *reduce, ValueRange totals) {
  Value **sums = SCRATCH_ARRAY(rw, Value *, totals.count);
  for (uint32_t i = 0; i < totals.count; i++)
    sums[i] = splice_body(rw, reduce, op_body(reduce, i), VALUES(totals.items[i], op_operand(reduce, i))).items[0];
  erase_op(rw, reduce);
  return (ValueRange){sums, totals.count};
}

ValueRange sequentialize_writes(Rewriter *rw, Op *forall, ValueRange outputs) {
  Block *body = op_body(forall, 0);
  Value **latest = SCRATCH_ARRAY(rw, Value *, outputs.count);
  for (uint32_t i = 0; i < outputs.count; i++)
    latest[i] = outputs.items[i];
  rw->at = before_op(body->last);
  FOR_EACH_OP (write, forall_writes(forall)) {
    Value **output = &latest[op_operand(write, 1)->index + outputs.count - body->argument_count];
    Slice slice;
    slice_of(&slice, write);
    *output = build_insert_slice(rw, op_operand(write, 0), *output, &slice);
  }
  erase_op(rw, body->last);
  return (ValueRange){latest, outputs.count};
}
