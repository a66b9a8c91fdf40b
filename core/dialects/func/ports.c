#include "dialects/func/ports.h"

#include "dialects/func/func.h"
#include "rewrite/builder.h"

void adapt_argument(Rewriter *rw, Op *function, uint32_t index, Type *outer, PortAdapter adapter) {
  Value *argument = op_body(function, 0)->arguments[index];
  uint32_t newest = rw->context->op_count;
  set_type(rw, argument, outer);
  rw->loc = value_loc(argument);
  replace_uses_if(rw, argument, adapter.build(rw, argument, adapter.data), is_older_use, &newest);
}

void adapt_result(Rewriter *rw, Op *function, uint32_t index, PortAdapter adapter) {
  FOR_EACH_BLOCK (block, function->regions) {
    Op *exit = block->last;
    if (exit->kind != FUNC_RETURN)
      continue;
    rw->at = before_op(exit);
    rw->loc = exit->loc;
    Value *value = op_operand(exit, index), *adapted = adapter.build(rw, value, adapter.data);
    if (adapted != value)
      set_operand(rw, exit, index, adapted);
  }
}
