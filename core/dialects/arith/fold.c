// The identities that particular ops fold by, beyond those of `arith_fold`.
#include "rewrite/fold.h"

#include "dialects/arith/hooks.h"
#include "ir/dense.h"
#include "ir/floats.h"

static Value *lhs_of(const Op *op) { return op_operand(op, 0); }
static Value *rhs_of(const Op *op) { return op_operand(op, 1); }

// Declines for a dynamic shape, which no constant has.
static bool fold_to_number(Fold *fold, const Op *op, int64_t number) {
  return fold_to_attr(fold, number_attr(fold->context, result_type(op, 0), number));
}

// If `value` is `kind(known, x)` or `kind(x, known)`, then x.
static Value *other_operand(const Value *value, OpKind kind, const Value *known) {
  const Op *op = defined_by(value, kind);
  if (!op)
    return NULL;
  if (rhs_of(op) == known)
    return lhs_of(op);
  return lhs_of(op) == known ? rhs_of(op) : NULL;
}

// If `value` is `x - subtrahend`, then x.
static Value *minuend(const Value *value, const Value *subtrahend) {
  const Op *op = defined_by(value, ARITH_SUBI);
  return op && rhs_of(op) == subtrahend ? lhs_of(op) : NULL;
}

// (a - b) + b = b + (a - b) = a
bool arith_fold_addi(Fold *fold, Op *op) {
  return arith_fold(fold, op) || fold_to_value(fold, minuend(lhs_of(op), rhs_of(op))) ||
         fold_to_value(fold, minuend(rhs_of(op), lhs_of(op)));
}

// a - a = 0; (a + b) - b = (b + a) - b = a
bool arith_fold_subi(Fold *fold, Op *op) {
  return (lhs_of(op) == rhs_of(op) && fold_to_number(fold, op, 0)) || arith_fold(fold, op) ||
         fold_to_value(fold, other_operand(lhs_of(op), ARITH_ADDI, rhs_of(op)));
}

// (a * b) / b = a, if the product is promised not to wrap
bool arith_fold_division(Fold *fold, Op *op) {
  if (arith_fold(fold, op))
    return true;
  Value *factor = other_operand(lhs_of(op), ARITH_MULI, rhs_of(op));
  unsigned promise = op->kind == ARITH_DIVSI ? OVERFLOW_NSW : OVERFLOW_NUW;
  return factor && overflow_flags(lhs_of(op)->op) & promise && fold_to_value(fold, factor);
}

bool arith_fold_remainder(Fold *fold, Op *op) {
  return arith_is(fold->constants[1], SPECIAL_ONE) ? fold_to_number(fold, op, 0)
                                                   : arith_fold(fold, op);
}

// a & ~a = 0; a & (a & b) = a & b
bool arith_fold_andi(Fold *fold, Op *op) {
  if (arith_fold(fold, op))
    return true;
  for (uint32_t i = 0; i < 2; i++) {
    Value *one = op_operand(op, i);
    Value *other = op_operand(op, 1 - i);
    if (complement_of(one) == other)
      return fold_to_number(fold, op, 0);
    if (other_operand(one, ARITH_ANDI, other))
      return fold_to_value(fold, one);
  }
  return false;
}

// a | ~a = all ones
bool arith_fold_ori(Fold *fold, Op *op) {
  for (uint32_t i = 0; i < 2; i++)
    if (complement_of(op_operand(op, i)) == op_operand(op, 1 - i))
      return fold_to_value(fold, rhs_of(op_operand(op, i)->op));
  return arith_fold(fold, op);
}

// a ^ a = 0; (a ^ b) ^ b = a, in any order
bool arith_fold_xori(Fold *fold, Op *op) {
  return (lhs_of(op) == rhs_of(op) && fold_to_number(fold, op, 0)) || arith_fold(fold, op) ||
         fold_to_value(fold, other_operand(lhs_of(op), ARITH_XORI, rhs_of(op))) ||
         fold_to_value(fold, other_operand(rhs_of(op), ARITH_XORI, lhs_of(op)));
}

// a * 0 = 0, if NaNs and the sign of zero may be ignored
bool arith_fold_mulf(Fold *fold, Op *op) {
  const unsigned needed = FASTMATH_NNAN | FASTMATH_NSZ;
  const Attr *rhs = fold->constants[1];
  if ((arith_is(rhs, SPECIAL_ZERO) || arith_is(rhs, SPECIAL_SIGNED_MIN)) &&
      (fastmath_flags(op) & needed) == needed)
    return fold_to_value(fold, rhs_of(op));
  return arith_fold(fold, op);
}

// Makes a cast read what the cast before it read.
static bool skip_inner_cast(Fold *fold, Op *op) {
  set_operand(fold->rw, op, 0, lhs_of(lhs_of(op)->op));
  return true;
}

bool arith_fold_extension(Fold *fold, Op *op) {
  return defined_by(lhs_of(op), op->kind) ? skip_inner_cast(fold, op) : arith_fold(fold, op);
}

// For a truncation of an extension that lost nothing.
static bool undo_extension(Fold *fold, Op *op) {
  Value *source = lhs_of(lhs_of(op)->op);
  if (element_width(source) > element_width(op_result(op, 0)))
    return skip_inner_cast(fold, op);
  return source->type == result_type(op, 0) && fold_to_value(fold, source);
}

bool arith_fold_trunci(Fold *fold, Op *op) {
  if (extension_of(lhs_of(op)))
    return undo_extension(fold, op);
  return defined_by(lhs_of(op), ARITH_TRUNCI) ? skip_inner_cast(fold, op) : arith_fold(fold, op);
}

// extf(truncf(a)) = a, if both allow contraction
bool arith_fold_extf(Fold *fold, Op *op) {
  const Op *inner = defined_by(lhs_of(op), ARITH_TRUNCF);
  if (inner && operand_type(inner, 0) == result_type(op, 0) &&
      fastmath_flags(op) & fastmath_flags(inner) & FASTMATH_CONTRACT)
    return fold_to_value(fold, lhs_of(inner));
  return arith_fold(fold, op);
}

bool arith_fold_truncf(Fold *fold, Op *op) {
  const Op *inner = defined_by(lhs_of(op), ARITH_EXTF);
  if (!inner)
    return arith_fold(fold, op);
  const FloatFormat *narrow = element_type(operand_type(inner, 0))->format;
  const FloatFormat *wide = element_type(result_type(inner, 0))->format;
  return wide->exponent_bits >= narrow->exponent_bits &&
         wide->fraction_bits >= narrow->fraction_bits && undo_extension(fold, op);
}

bool arith_fold_bitcast(Fold *fold, Op *op) {
  Type *type = result_type(op, 0);
  const Attr *in = fold->constants[0];
  if (operand_type(op, 0) == type)
    return fold_to_value(fold, lhs_of(op));
  if (!in)
    return false;
  if (in->kind == ATTR_DENSE)
    return same_shape(in->type, type) &&
           fold_to_attr(fold, dense_bitcast(fold->context, in, type->element));
  const void *bytes = in->bytes.length ? (const void *)in->bytes.data : &in->bits;
  return !is_shaped(type) && fold_to_attr(fold, scalar_attr_from_bytes(fold->context, type, bytes));
}

// The i1 that the comparison merely tests: `b != 0`, `b == 1` or `ext(b) != 0`.
static Value *tested_bit(const Op *op, const Attr *rhs) {
  Value *lhs = lhs_of(op);
  bool is_nonzero = cmpi_predicate(op) == CMPI_NE && arith_is(rhs, SPECIAL_ZERO);
  bool is_one = cmpi_predicate(op) == CMPI_EQ && arith_is(rhs, SPECIAL_ONE);
  if (is_nonzero && extension_of(lhs))
    lhs = lhs_of(lhs->op);
  return (is_nonzero || is_one) && lhs->type == result_type(op, 0) ? lhs : NULL;
}

static bool swap_comparison(Fold *fold, Op *op) {
  IntegerPredicate predicate = cmpi_predicate(op);
  unsigned orders = cmpi_orders(predicate);
  if (predicate != CMPI_EQ && predicate != CMPI_NE)
    predicate = cmpi_with_orders(orders ^ (ORDER_LESS | ORDER_GREATER), cmpi_is_signed(predicate));
  set_attr(fold->rw, op, "predicate", integer_attr(fold->context, fold->context->i64, predicate));
  set_operands(fold->rw, op, VALUES(rhs_of(op), lhs_of(op)));
  return true;
}

bool arith_fold_cmpi(Fold *fold, Op *op) {
  if (lhs_of(op) == rhs_of(op))
    return fold_to_number(fold, op, (cmpi_orders(cmpi_predicate(op)) & ORDER_EQUAL) != 0);
  if (!fold->constants[1])
    return fold->constants[0] && swap_comparison(fold, op);
  return fold_to_value(fold, tested_bit(op, fold->constants[1])) || arith_fold(fold, op);
}

// One NaN decides the comparison.
bool arith_fold_cmpf(Fold *fold, Op *op) {
  if (!arith_is(fold->constants[0], SPECIAL_NAN) && !arith_is(fold->constants[1], SPECIAL_NAN))
    return arith_fold(fold, op);
  unsigned orders = cmpf_orders((FloatPredicate)op_integer(op, "predicate", 0));
  return fold_to_number(fold, op, (orders & ORDER_UNORDERED) != 0);
}

// a == b ? a : b is b, and a != b ? a : b is a.
static Value *chosen_by_equality(const Value *condition, Value *if_true, Value *if_false) {
  if (other_operand(condition, ARITH_CMPI, if_true) != if_false)
    return NULL;
  IntegerPredicate predicate = cmpi_predicate(condition->op);
  if (predicate == CMPI_EQ)
    return if_false;
  return predicate == CMPI_NE ? if_true : NULL;
}

static Attr *select_elements(Context *context, Attr *const *constants) {
  for (uint32_t i = 0; i < 3; i++)
    if (constants[i]->kind != ATTR_DENSE)
      return NULL;
  Type *type = constants[1]->type;
  uint64_t count = (uint64_t)type->element_count;
  if (count * dense_element_bytes(type->element) > MAX_TENSOR_BYTES)
    return NULL;
  Buffer bytes = {0};
  for (uint64_t i = 0; i < count; i++)
    buffer_text(&bytes, dense_element(constants[dense_word(constants[0], i) ? 1 : 2], i));
  Attr *selected = dense_attr(context, type, buffer_view(&bytes));
  buffer_free(&bytes);
  return selected;
}

bool arith_fold_select(Fold *fold, Op *op) {
  Value *condition = op_operand(op, 0);
  Value *if_true = op_operand(op, 1);
  Value *if_false = op_operand(op, 2);
  Attr *const *constants = fold->constants;
  if (if_true == if_false || arith_is(constants[0], SPECIAL_ONE))
    return fold_to_value(fold, if_true);
  if (arith_is(constants[0], SPECIAL_ZERO))
    return fold_to_value(fold, if_false);
  if (if_true->type == fold->context->i1 && arith_is(constants[1], SPECIAL_ONE) &&
      arith_is(constants[2], SPECIAL_ZERO))
    return fold_to_value(fold, condition);
  return fold_to_value(fold, chosen_by_equality(condition, if_true, if_false)) ||
         (fold->all_constant && fold_to_attr(fold, select_elements(fold->context, constants)));
}
