// Folds that follow from a row's Arithmetic: constant operands, neutral and absorbing elements.
#include "dialects/arith/hooks.h"
#include "ir/dense.h"
#include "ir/floats.h"
#include "rewrite/fold.h"

#include <math.h>

bool arith_uniform_bits(const Attr *constant, uint64_t *bits) {
  if (!constant || !(is_number_attr(constant) || (constant->kind == ATTR_DENSE && constant->splat)))
    return false;
  *bits = is_number_attr(constant) ? constant->bits : dense_word(constant, 0);
  const Type *scalar = element_type(constant->type);
  return scalar->kind != TYPE_COMPLEX && scalar->width <= 64;
}

static bool float_is(double value, Special special) {
  switch (special) {
  case SPECIAL_ZERO:
    return value == 0 && !signbit(value);
  case SPECIAL_SIGNED_MIN:
    return value == 0 && signbit(value);
  case SPECIAL_ONE:
    return value == 1;
  case SPECIAL_INFINITY:
    return value == INFINITY;
  case SPECIAL_MINUS_INFINITY:
    return value == -INFINITY;
  default:
    return special == SPECIAL_NAN && isnan(value);
  }
}

static bool integer_is(uint64_t bits, uint32_t width, Special special) {
  uint64_t ones = low_bits(UINT64_MAX, width);
  switch (special) {
  case SPECIAL_ZERO:
    return bits == 0;
  case SPECIAL_ONE:
    return bits == 1;
  case SPECIAL_ALL_ONES:
    return bits == ones;
  case SPECIAL_SIGNED_MIN:
    return bits == (ones ^ ones >> 1);
  default:
    return special == SPECIAL_SIGNED_MAX && bits == ones >> 1;
  }
}

bool arith_is(const Attr *constant, Special special) {
  uint64_t bits = 0;
  if (!arith_uniform_bits(constant, &bits))
    return false;
  const Type *scalar = element_type(constant->type);
  return scalar->kind == TYPE_FLOAT ? float_is(float_to_double(scalar->format, bits), special)
                                    : integer_is(bits, scalar->width, special);
}

// Two splats are computed once, whatever their shape.
static Attr *compute_dense(Context *context, Computation *computation, Kernel kernel,
                           const Attr *lhs, const Attr *rhs, Type *type) {
  uint64_t count = lhs->splat && rhs->splat ? 1 : (uint64_t)type->element_count;
  uint64_t *words = allocate(count, sizeof *words);
  for (uint64_t i = 0; i < count; i++)
    words[i] = compute(computation, kernel, dense_word(lhs, i), dense_word(rhs, i));
  Attr *dense = computation->outcome ? NULL : dense_from_words(context, type, words, count);
  free(words);
  return dense;
}

static Attr *compute_constant(Fold *fold, const Op *op, Kernel kernel, uint32_t result) {
  const Attr *lhs = fold->constants[0];
  const Attr *rhs = fold->constants[op->operand_count - 1];
  Type *type = result_type(op, result);
  Computation computation;
  if (!begin_computation(&computation, op, result))
    return NULL;
  if (is_number_attr(lhs) && is_number_attr(rhs)) {
    uint64_t bits = compute(&computation, kernel, lhs->bits, rhs->bits);
    return computation.outcome ? NULL : scalar_attr(fold->context, type, bits);
  }
  if (lhs->kind != ATTR_DENSE || rhs->kind != ATTR_DENSE || !same_shape(lhs->type, type))
    return NULL;
  return compute_dense(fold->context, &computation, kernel, lhs, rhs, type);
}

static bool fold_constants(Fold *fold, const Op *op, const Arithmetic *arithmetic) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (!fold_to_attr(fold, compute_constant(fold, op, arithmetic->kernels[i], i)))
      return false;
  return true;
}

// The second result of an extended op, its carry or high half, is zero for both special operands.
static bool fold_to_operand(Fold *fold, const Op *op, uint32_t operand) {
  return fold_to_value(fold, op_operand(op, operand)) &&
         (op->result_count == 1 ||
          fold_to_attr(fold, number_attr(fold->context, result_type(op, 1), 0)));
}

bool arith_fold(Fold *fold, Op *op) {
  const Arithmetic *arithmetic = op->info->def->data;
  const Attr *rhs = fold->constants[op->operand_count - 1];
  if (!rhs)
    return false;
  if (arithmetic->absorbing && arith_is(rhs, arithmetic->absorbing))
    return fold_to_operand(fold, op, 1);
  if (arithmetic->neutral && arith_is(rhs, arithmetic->neutral))
    return fold_to_operand(fold, op, 0);
  return fold->all_constant && fold_constants(fold, op, arithmetic);
}

bool arith_division_is_safe(const Op *op) {
  const Attr *divisor = constant_of(op_operand(op, 1));
  bool may_overflow =
      op->kind == ARITH_DIVSI || op->kind == ARITH_CEILDIVSI || op->kind == ARITH_FLOORDIVSI;
  uint64_t bits = 0;
  return arith_uniform_bits(divisor, &bits) && bits &&
         !(may_overflow && arith_is(divisor, SPECIAL_ALL_ONES));
}
