// Lists of values, types and blocks in scratch memory.
#include "rewrite/conversion.h"

static ValueRange copy_values(Rewriter *rw, ValueRange values) {
  return join_values(rw, values, NO_VALUES);
}

ValueRange operands_of(Rewriter *rw, const Op *op) {
  Value **items = SCRATCH_ARRAY(rw, Value *, op->operand_count);
  for (uint32_t i = 0; i < op->operand_count; i++)
    items[i] = op_operand(op, i);
  return (ValueRange){items, op->operand_count};
}

ValueRange results_of(Rewriter *rw, const Op *op) {
  Value **items = SCRATCH_ARRAY(rw, Value *, op->result_count);
  for (uint32_t i = 0; i < op->result_count; i++)
    items[i] = op_result(op, i);
  return (ValueRange){items, op->result_count};
}

ValueRange arguments_of(Rewriter *rw, const Block *block) {
  return copy_values(rw, (ValueRange){block->arguments, block->argument_count});
}

BlockRange successors_of(Rewriter *rw, const Op *op) {
  Block **items = SCRATCH_ARRAY(rw, Block *, op->successor_count);
  for (uint32_t i = 0; i < op->successor_count; i++)
    items[i] = op_successor(op, i);
  return (BlockRange){items, op->successor_count};
}

TypeRange types_of(Rewriter *rw, ValueRange values) {
  Type **items = SCRATCH_ARRAY(rw, Type *, values.count);
  for (uint32_t i = 0; i < values.count; i++)
    items[i] = values.items[i]->type;
  return (TypeRange){items, values.count};
}

TypeRange copy_types(Rewriter *rw, TypeRange types) {
  Type **items = SCRATCH_ARRAY(rw, Type *, types.count);
  for (uint32_t i = 0; i < types.count; i++)
    items[i] = types.items[i];
  return (TypeRange){items, types.count};
}

ValueRange join_values(Rewriter *rw, ValueRange first, ValueRange second) {
  return flatten_ranges(rw, (ValueRange[]){first, second}, 2);
}

ValueRange flatten_ranges(Rewriter *rw, const ValueRange *ranges, uint32_t count) {
  uint64_t total = 0;
  for (uint32_t i = 0; i < count; i++)
    total += ranges[i].count;
  Value **items = SCRATCH_ARRAY(rw, Value *, total), **next = items;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = 0; j < ranges[i].count; j++)
      *next++ = ranges[i].items[j];
  return (ValueRange){items, (uint32_t)total};
}
