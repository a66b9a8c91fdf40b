// Canonicalization of casts, and of the bitwise ops and comparisons that can look through them.
#include "dialects/arith/hooks.h"
#include "ir/floats.h"

#include <math.h>

static Value *source_of(const Value *cast) { return op_operand(cast->op, 0); }

// Both are extended in the same way, from the same type.
static bool extended_alike(const Value *a, const Value *b) {
  return extension_of(a) && defined_by(b, a->op->kind) && source_of(a)->type == source_of(b)->type;
}

static bool narrow_bitwise(Rewriter *rw, Op *op, Value **operands) {
  if (!extended_alike(operands[0], operands[1]))
    return match_failure(rw, op, "the operands are not extended alike from one type");
  Value *lhs = source_of(operands[0]);
  Value *narrow = BUILD(rw, op->kind, lhs->type, lhs, source_of(operands[1]));
  return rewrite_as(rw, op, operands[0]->op->kind, NULL, VALUES(narrow));
}

static bool narrow_equality(Rewriter *rw, Op *op, Value **operands) {
  if (!extended_alike(operands[0], operands[1]))
    return match_failure(rw, op, "the operands are not extended alike from one type");
  IntegerPredicate predicate = cmpi_predicate(op);
  if (predicate != CMPI_EQ && predicate != CMPI_NE)
    return match_failure(rw, op, "the predicate is neither eq nor ne");
  if (!same_shape(source_of(operands[0])->type, operands[0]->type))
    return match_failure(rw, op, "the extensions also cast the shape");
  return rewrite_as(rw, op, ARITH_CMPI, attrs_with_predicate(rw, predicate),
                    VALUES(source_of(operands[0]), source_of(operands[1])));
}

enum { ORDERED = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER };

static bool negate_comparison(Rewriter *rw, Op *op, Value **operands) {
  const Op *comparison = defined_by(operands[0], ARITH_CMPI);
  if (!comparison || is_shaped(operands[0]->type) || !complement_of(op_result(op, 0)))
    return match_failure(rw, op, "it does not negate a scalar comparison");
  IntegerPredicate predicate = cmpi_predicate(comparison);
  predicate = cmpi_with_orders(cmpi_orders(predicate) ^ ORDERED, cmpi_is_signed(predicate));
  return rewrite_as(rw, op, ARITH_CMPI, attrs_with_predicate(rw, predicate),
                    operands_of(rw, comparison));
}

// The row's `data` points at the kind of the inner cast.
static Op *inner_cast(const Rewriter *rw, const Value *operand) {
  return defined_by(operand, *(const OpKind *)rw->pattern->data);
}

static bool skip_inner_cast(Rewriter *rw, Op *op, Value **operands) {
  const Op *inner = inner_cast(rw, operands[0]);
  if (!inner || inner == op)
    return match_failure(rw, op, "the operand is not a cast that can be skipped");
  return rewrite_as(rw, op, op->kind, NULL, VALUES(source_of(operands[0])));
}

static bool extend_once(Rewriter *rw, Op *op, Value **operands) {
  if (!defined_by(operands[0], ARITH_EXTUI))
    return match_failure(rw, op, "the operand is not an arith.extui");
  return rewrite_as(rw, op, ARITH_EXTUI, NULL, VALUES(source_of(operands[0])));
}

static bool extend_less(Rewriter *rw, Op *op, Value **operands) {
  const Op *inner = extension_of(operands[0]);
  if (!inner || element_width(op_operand(inner, 0)) >= element_width(op_result(op, 0)))
    return match_failure(rw, op,
                         "the operand is not extended from a type narrower than the result");
  return rewrite_as(rw, op, inner->kind, NULL, VALUES(op_operand(inner, 0)));
}

static bool shift_without_sign(Rewriter *rw, Op *op, Value **operands) {
  const Op *shift = defined_by(operands[0], ARITH_SHRSI);
  uint64_t amount = 0;
  if (!shift || !arith_uniform_bits(constant_of(op_operand(shift, 1)), &amount) ||
      amount != element_width(operands[0]) - element_width(op_result(op, 0)))
    return match_failure(rw, op, "it does not drop exactly the bits that an arith.shrsi filled");
  Value *shifted =
      build_value(rw, ARITH_SHRUI, operands[0]->type,
                  ATTRS(rw, {"isExact", op_attr(shift, "isExact")}), operands_of(rw, shift));
  return rewrite_as(rw, op, ARITH_TRUNCI, attrs_with_overflow(rw->context, overflow_flags(op)),
                    VALUES(shifted));
}

static bool undo_index_cast(Rewriter *rw, Op *op, Value **operands) {
  if (!defined_by(operands[0], op->kind) || source_of(operands[0])->type != result_type(op, 0))
    return match_failure(rw, op, "the operand is not cast from the result's type");
  if (element_width(operands[0]) < element_width(op_result(op, 0)))
    return match_failure(rw, op, "the first cast drops bits");
  replace_op(rw, op, source_of(operands[0]));
  return true;
}

static Op *conversion_from_integer(const Value *value) {
  return defined_by(value, ARITH_SITOFP) ? value->op : defined_by(value, ARITH_UITOFP);
}

static int precision_of(const Value *value) {
  return (int)element_type(value->type)->format->fraction_bits + 1;
}

static int magnitude_bits(const Op *conversion) {
  return (int)element_width(op_operand(conversion, 0)) - (conversion->kind == ARITH_SITOFP);
}

static bool convert_once(Rewriter *rw, Op *op, Value **operands) {
  const Op *inner = conversion_from_integer(operands[0]);
  if (!inner || op_attr(op, "roundingmode"))
    return match_failure(rw, op, "it does not round a converted integer in the default way");
  if (magnitude_bits(inner) > precision_of(operands[0]))
    return match_failure(rw, op, "the conversion rounds too, and rounding once can differ");
  return rewrite_as(rw, op, inner->kind, NULL, VALUES(op_operand(inner, 0)));
}

// Whether rounding the integer to a float could move it to or across `bound`.
static bool rounding_matters(const Op *conversion, double bound) {
  int precision = precision_of(op_result(conversion, 0));
  if ((int)element_width(op_operand(conversion, 0)) <= precision)
    return false;
  if (isinf(bound))
    return result_type(conversion, 0)->format->bias < magnitude_bits(conversion);
  return bound != 0 && precision <= ilogb(bound) && ilogb(bound) <= magnitude_bits(conversion);
}

// The orders of an integer against trunc(bound) that mean `orders` against `bound`. Past the
// integer's range they are none or all.
static unsigned integer_orders(const Op *conversion, unsigned orders, double bound) {
  bool if_less = orders & ORDER_LESS;
  bool if_greater = orders & ORDER_GREATER;
  double limit = ldexp(1, magnitude_bits(conversion));
  if (bound >= limit || bound > limit - 1)
    return if_less ? ORDERED : 0;
  if (bound < (conversion->kind == ARITH_SITOFP ? -limit : 0))
    return if_greater ? ORDERED : 0;
  if (bound == trunc(bound))
    return orders & ORDERED;
  bool if_equal = bound > 0 ? if_less : if_greater;
  return (orders & (ORDER_LESS | ORDER_GREATER)) | (if_equal ? ORDER_EQUAL : 0);
}

static bool compare_as_integers(Rewriter *rw, Op *op, Value **operands) {
  const Op *conversion = conversion_from_integer(operands[0]);
  const Type *type = operands[0]->type;
  uint64_t bits = 0;
  if (!conversion || is_shaped(type) || !arith_uniform_bits(constant_of(operands[1]), &bits))
    return match_failure(rw, op, "it does not compare a converted integer with a constant");
  Value *integer = op_operand(conversion, 0);
  double bound = float_to_double(type->format, bits);
  if (isnan(bound) || integer->type->width > 64 || type->format->non_finite != NON_FINITE_IEEE ||
      rounding_matters(conversion, bound))
    return match_failure(rw, op, "the conversion's rounding could change the outcome");
  FloatPredicate predicate = (FloatPredicate)op_integer(op, "predicate", 0);
  unsigned orders = integer_orders(conversion, cmpf_orders(predicate), bound);
  if (orders == 0 || orders == ORDERED) {
    replace_op(rw, op, build_integer(rw, rw->context->i1, orders != 0));
    return true;
  }
  int64_t whole = bound < 0 ? (int64_t)bound : (int64_t)(uint64_t)bound;
  Attr *attrs =
      attrs_with_predicate(rw, cmpi_with_orders(orders, conversion->kind == ARITH_SITOFP));
  return rewrite_as(rw, op, ARITH_CMPI, attrs,
                    VALUES(integer, build_integer(rw, integer->type, whole)));
}

static const OpKind extsi = ARITH_EXTSI, extui = ARITH_EXTUI, bitcast = ARITH_BITCAST;

const Pattern arith_andi_patterns[] = {
    PATTERN(ARITH_ANDI, narrow_bitwise, "ext(a) & ext(b) becomes ext(a & b)."),
    {0},
};
const Pattern arith_ori_patterns[] = {
    PATTERN(ARITH_ORI, narrow_bitwise, "ext(a) | ext(b) becomes ext(a | b)."),
    {0},
};
const Pattern arith_xori_patterns[] = {
    PATTERN(ARITH_XORI, negate_comparison, "!(a < b) becomes a >= b."),
    PATTERN(ARITH_XORI, narrow_bitwise, "ext(a) ^ ext(b) becomes ext(a ^ b)."),
    {0},
};
const Pattern arith_extsi_patterns[] = {
    PATTERN(ARITH_EXTSI, extend_once, "extsi(extui(x)) becomes extui(x)."),
    {0},
};
const Pattern arith_trunci_patterns[] = {
    PATTERN(ARITH_TRUNCI, extend_less, "trunci(ext(x)) becomes a shorter ext(x)."),
    PATTERN(ARITH_TRUNCI, shift_without_sign, "A shift whose fill is cut off needs no sign."),
    {0},
};
const Pattern arith_truncf_patterns[] = {
    PATTERN(ARITH_TRUNCF, convert_once, "truncf(sitofp(x)) becomes sitofp(x); so does uitofp."),
    {0},
};
const Pattern arith_index_cast_patterns[] = {
    PATTERN(ARITH_INDEX_CAST, undo_index_cast, "A cast there and back is no cast."),
    PATTERN(ARITH_INDEX_CAST, skip_inner_cast, "index_cast(extsi(x)) becomes index_cast(x).",
            .data = &extsi),
    {0},
};
const Pattern arith_index_castui_patterns[] = {
    PATTERN(ARITH_INDEX_CASTUI, undo_index_cast, "A cast there and back is no cast."),
    PATTERN(ARITH_INDEX_CASTUI, skip_inner_cast, "index_castui(extui(x)) becomes index_castui(x).",
            .data = &extui),
    {0},
};
const Pattern arith_bitcast_patterns[] = {
    PATTERN(ARITH_BITCAST, skip_inner_cast, "Two bitcasts become one.", .data = &bitcast),
    {0},
};
const Pattern arith_cmpi_patterns[] = {
    PATTERN(ARITH_CMPI, narrow_equality, "ext(a) == ext(b) becomes a == b."),
    {0},
};
const Pattern arith_cmpf_patterns[] = {
    PATTERN(ARITH_CMPF, compare_as_integers, "sitofp(x) < 4.5 becomes x <= 4."),
    {0},
};
