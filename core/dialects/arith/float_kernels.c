// Every format is computed in double and rounded. For + - * / the second rounding changes nothing,
// since a double has at least 2p + 2 bits for each narrower precision p.
#include "dialects/arith/kernel.h"

#include "ir/floats.h"

#include <math.h>

static double real(const Computation *c, uint64_t bits) {
  return float_to_double(c->from->format, bits);
}

static uint64_t rounded(const Computation *c, double value) {
  return float_from_double(c->to->format, value);
}

static uint64_t quieted(const Computation *c, uint64_t nan) {
  const FloatFormat *format = c->from->format;
  return format->non_finite == NON_FINITE_IEEE ? nan | UINT64_C(1) << (format->fraction_bits - 1)
                                               : nan;
}

// Processors differ in which NaN they give, so this chooses as LLVM's folder does: the first NaN
// operand, else a positive one.
static uint64_t binary(const Computation *c, uint64_t a, uint64_t b, double result) {
  if (!isnan(result))
    return rounded(c, result);
  if (isnan(real(c, a)))
    return quieted(c, a);
  return isnan(real(c, b)) ? quieted(c, b) : rounded(c, NAN);
}

static uint64_t addf(Computation *c, uint64_t a, uint64_t b) {
  return binary(c, a, b, real(c, a) + real(c, b));
}

static uint64_t subf(Computation *c, uint64_t a, uint64_t b) {
  return binary(c, a, b, real(c, a) - real(c, b));
}

static uint64_t mulf(Computation *c, uint64_t a, uint64_t b) {
  return binary(c, a, b, real(c, a) * real(c, b));
}

static uint64_t divf(Computation *c, uint64_t a, uint64_t b) {
  return binary(c, a, b, real(c, a) / real(c, b));
}

static uint64_t remf(Computation *c, uint64_t a, uint64_t b) {
  return binary(c, a, b, fmod(real(c, a), real(c, b)));
}

static uint64_t negf(Computation *c, uint64_t a, uint64_t b) {
  if (c->from->format->non_finite == NON_FINITE_IEEE)
    return a ^ UINT64_C(1) << (c->from->width - 1);
  return rounded(c, -real(c, a));
}

// Here -0 is below +0.
static bool below(double x, double y) { return x == y ? signbit(x) && !signbit(y) : x < y; }

static uint64_t maximumf(Computation *c, uint64_t a, uint64_t b) {
  if (isunordered(real(c, a), real(c, b)))
    return binary(c, a, b, NAN);
  return below(real(c, a), real(c, b)) ? b : a;
}

static uint64_t minimumf(Computation *c, uint64_t a, uint64_t b) {
  if (isunordered(real(c, a), real(c, b)))
    return binary(c, a, b, NAN);
  return below(real(c, b), real(c, a)) ? b : a;
}

static uint64_t unless_nan(const Computation *c, uint64_t bits, uint64_t instead) {
  return isnan(real(c, bits)) ? instead : bits;
}

static uint64_t maxnumf(Computation *c, uint64_t a, uint64_t b) {
  return maximumf(c, unless_nan(c, a, b), unless_nan(c, b, a));
}

static uint64_t minnumf(Computation *c, uint64_t a, uint64_t b) {
  return minimumf(c, unless_nan(c, a, b), unless_nan(c, b, a));
}

// The bit patterns of a format's magnitudes are in order, so neighbours differ by one.
static uint64_t rounded_by_mode(const Computation *c, double value) {
  const FloatFormat *format = c->to->format;
  double magnitude = fabs(value);
  uint64_t nearest = rounded(c, magnitude);
  double result = float_to_double(format, nearest);
  if (c->mode == ROUND_TO_NEAREST_EVEN || result == magnitude || isnan(result))
    return rounded(c, value);
  uint64_t lower_bits = nearest - (result > magnitude && nearest > 0);
  double lower = float_to_double(format, lower_bits);
  double upper = fabs(float_to_double(format, low_bits(lower_bits + 1, format->width)));
  if (c->mode != ROUND_TO_NEAREST_AWAY)
    result =
        c->mode == (value < 0 ? ROUND_DOWNWARD : ROUND_UPWARD) && upper > lower ? upper : lower;
  else if (magnitude - lower == upper - magnitude)
    result = upper;
  return rounded(c, copysign(result, value));
}

static uint64_t convertf(Computation *c, uint64_t a, uint64_t b) {
  uint64_t result = rounded_by_mode(c, real(c, a));
  bool exact = float_from_double(c->from->format, float_to_double(c->to->format, result)) == a;
  return exact ? result : with_outcome(c, OUTCOME_UNFOLDABLE, result);
}

// Only a scale's exponent counts.
static double scale_of(const Computation *c, uint64_t bits) {
  double scale = float_to_double(c->second->format, bits);
  return isfinite(scale) ? ldexp(1, MAX(ilogb(scale), -127)) : NAN;
}

static uint64_t scaling_extf(Computation *c, uint64_t a, uint64_t b) {
  return rounded(c, real(c, a) * scale_of(c, b));
}

static uint64_t scaling_truncf(Computation *c, uint64_t a, uint64_t b) {
  return rounded_by_mode(c, real(c, a) / scale_of(c, b));
}

static uint64_t uitofp(Computation *c, uint64_t a, uint64_t b) {
  return rounded(c, integer_for_format(c->to->format, a));
}

static uint64_t sitofp(Computation *c, uint64_t a, uint64_t b) {
  int64_t value = sign_extend(a, c->from->width);
  return value < 0 ? rounded(c, -integer_for_format(c->to->format, -(uint64_t)value))
                   : uitofp(c, a, b);
}

// Out of range the result is poison. It saturates, and a NaN gives 0.
static uint64_t fptoui(Computation *c, uint64_t a, uint64_t b) {
  double whole = trunc(real(c, a));
  if (whole >= 0 && whole < ldexp(1, (int)c->to->width))
    return (uint64_t)whole;
  return with_outcome(c, OUTCOME_UNFOLDABLE, whole > 0 ? UINT64_MAX : 0);
}

static uint64_t fptosi(Computation *c, uint64_t a, uint64_t b) {
  double whole = trunc(real(c, a));
  double limit = ldexp(1, (int)c->to->width - 1);
  if (whole >= -limit && whole < limit)
    return (uint64_t)(int64_t)whole;
  return with_outcome(c, OUTCOME_UNFOLDABLE, isnan(whole) ? 0 : (uint64_t)limit - (whole > 0));
}

unsigned cmpf_orders(FloatPredicate predicate) {
  static const unsigned char orders[] = {
      [CMPF_FALSE] = 0,
      [CMPF_OEQ] = ORDER_EQUAL,
      [CMPF_OGT] = ORDER_GREATER,
      [CMPF_OGE] = ORDER_GREATER | ORDER_EQUAL,
      [CMPF_OLT] = ORDER_LESS,
      [CMPF_OLE] = ORDER_LESS | ORDER_EQUAL,
      [CMPF_ONE] = ORDER_LESS | ORDER_GREATER,
      [CMPF_ORD] = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER,
  };
  if (predicate <= CMPF_ORD)
    return orders[predicate];
  if (predicate == CMPF_UNO)
    return ORDER_UNORDERED;
  return ORDER_UNORDERED |
         orders[predicate == CMPF_TRUE ? CMPF_ORD : predicate - CMPF_UEQ + CMPF_OEQ];
}

static uint64_t cmpf(Computation *c, uint64_t a, uint64_t b) {
  double x = real(c, a);
  double y = real(c, b);
  unsigned order = (x < y) * ORDER_LESS | (x == y) * ORDER_EQUAL | (x > y) * ORDER_GREATER;
  return (cmpf_orders(c->mode) & (order ? order : ORDER_UNORDERED)) != 0;
}

const Arithmetic arith_negf = {{negf}};
const Arithmetic arith_addf = {{addf}, SPECIAL_SIGNED_MIN};
const Arithmetic arith_subf = {{subf}, SPECIAL_ZERO};
const Arithmetic arith_mulf = {{mulf}, SPECIAL_ONE};
const Arithmetic arith_divf = {{divf}, SPECIAL_ONE};
const Arithmetic arith_remf = {{remf}};
const Arithmetic arith_maximumf = {{maximumf}, SPECIAL_MINUS_INFINITY};
const Arithmetic arith_minimumf = {{minimumf}, SPECIAL_INFINITY};
const Arithmetic arith_maxnumf = {{maxnumf}, SPECIAL_NAN};
const Arithmetic arith_minnumf = {{minnumf}, SPECIAL_NAN};
const Arithmetic arith_convertf = {{convertf}};
const Arithmetic arith_scaling_extf = {{scaling_extf}};
const Arithmetic arith_scaling_truncf = {{scaling_truncf}};
const Arithmetic arith_sitofp = {{sitofp}};
const Arithmetic arith_uitofp = {{uitofp}};
const Arithmetic arith_fptosi = {{fptosi}};
const Arithmetic arith_fptoui = {{fptoui}};
const Arithmetic arith_cmpf = {{cmpf}};
