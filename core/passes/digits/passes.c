#include "passes/digits/passes.h"

#include "dialects/wide/wide.h"

#include <math.h>

double estimated_lookups(const Op *op) {
  if (!is_wide_op(op) || op->kind == WIDE_FROM_CLEAR)
    return 0;
  uint32_t last = op->operand_count - 1, width = operand_type(op, last)->width;
  double digits = ceil(width / 2.0);
  bool has_constant = constant_of(op_operand(op, last));
  if (is_wide_division(op->kind))
    return digits * digits * (has_constant ? 1 : 4);
  if (is_wide_shift(op->kind))
    return has_constant ? digits / 2 : digits * 6;
  switch (op->kind) {
  case WIDE_MULI:
    return digits * digits * (has_constant ? 0.3 : 1.5);
  case WIDE_EXTSI:
  case WIDE_EXTUI:
  case WIDE_TRUNCI:
    return 0.5;
  case WIDE_LOOKUP:
    return ceil(result_type(op, 0)->width / 2.0);
  default:
    return digits;
  }
}

const PassDef *const digits_passes[] = {&wide_compose_pass,          &wide_unroll_pass,
                                        &wide_forward_elements_pass, &wide_outline_pass,
                                        &wide_to_digits_pass,        NULL};
