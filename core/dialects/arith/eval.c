#include "eval/eval.h"

#include "dialects/arith/hooks.h"

// Dynamic sizes can differ where the types agree.
static bool check_shapes(Eval *eval, const Op *op, const Datum *operands) {
  const Tensor *first = operands[0].tensor;
  for (uint32_t i = 1; i < op->operand_count; i++) {
    const Tensor *other = operands[i].tensor;
    if (other && (other->rank != first->rank ||
                  !same_bytes(other->shape, first->shape, first->rank * sizeof *first->shape)))
      return eval_error(eval, "operands #0 and #%u have different shapes", i);
  }
  return true;
}

static bool compute_elements(Eval *eval, Computation *computation, Kernel kernel, Datum *lhs,
                             Datum *rhs, Tensor *result) {
  enum { ELEMENTS_PER_POLL = 1 << 16 };
  const uint64_t *lefts = datum_words(lhs);
  const uint64_t *rights = datum_words(rhs);
  size_t right_stride = rhs->tensor != NULL;
  for (size_t i = 0; i < result->count;) {
    size_t end = MIN(result->count, i + ELEMENTS_PER_POLL);
    if (!eval_work(eval, end - i))
      return false;
    for (; i < end; i++)
      result->words[i] = compute(computation, kernel, lefts[i], rights[i * right_stride]);
  }
  return true;
}

bool arith_eval(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Arithmetic *arithmetic = op->info->def->data;
  Datum *lhs = &operands[0];
  Datum *rhs = &operands[op->operand_count - 1];
  for (uint32_t i = 0; i < op->result_count; i++) {
    Computation computation;
    if (!begin_computation(&computation, op, i))
      return eval_error(eval, "cannot be evaluated on types wider than 64 bits");
    Kernel kernel = arithmetic->kernels[i];
    bool operands_are_spent = i + 1 == op->result_count;
    if (!lhs->tensor)
      results[i].bits = compute(&computation, kernel, lhs->bits, rhs->bits);
    else if (!check_shapes(eval, op, operands) ||
             !(operands_are_spent
                   ? eval_reuse(eval, lhs, &results[i])
                   : eval_allocate_like(eval, result_type(op, i), lhs, &results[i])) ||
             !compute_elements(eval, &computation, kernel, lhs, rhs, results[i].tensor))
      return false;
    if (computation.outcome == OUTCOME_DIVISION_BY_ZERO)
      return eval_error(eval, "division by zero");
    if (computation.outcome == OUTCOME_OVERFLOW)
      return eval_error(eval, "overflows: the lowest signed integer is divided by -1");
  }
  return true;
}

bool arith_eval_bitcast(Eval *eval, Op *op, Datum *operands, Datum *results) {
  results[0] = datum_take(&operands[0]);
  return true;
}

bool arith_eval_select(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Tensor *mask = operands[0].tensor;
  if (!mask) {
    results[0] = datum_take(&operands[operands[0].bits ? 1 : 2]);
    return true;
  }
  if (!check_shapes(eval, op, operands) || !eval_take_writable(eval, &operands[1], &results[0]))
    return false;
  Tensor *result = results[0].tensor;
  size_t words = result->element_words;
  for (size_t i = 0; i < mask->count; i++)
    if (!mask->words[i])
      memmove(result->words + i * words, operands[2].tensor->words + i * words,
              words * sizeof *result->words);
  return eval_work(eval, mask->count);
}
