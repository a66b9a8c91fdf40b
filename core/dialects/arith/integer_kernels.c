#include "dialects/arith/kernel.h"

static int64_t as_signed(const Computation *c, uint64_t bits) {
  return sign_extend(bits, c->from->width);
}

static uint64_t addi(Computation *c, uint64_t a, uint64_t b) { return a + b; }
static uint64_t subi(Computation *c, uint64_t a, uint64_t b) { return a - b; }
static uint64_t muli(Computation *c, uint64_t a, uint64_t b) { return a * b; }
static uint64_t andi(Computation *c, uint64_t a, uint64_t b) { return a & b; }
static uint64_t ori(Computation *c, uint64_t a, uint64_t b) { return a | b; }
static uint64_t xori(Computation *c, uint64_t a, uint64_t b) { return a ^ b; }
static uint64_t maxui(Computation *c, uint64_t a, uint64_t b) { return MAX(a, b); }
static uint64_t minui(Computation *c, uint64_t a, uint64_t b) { return MIN(a, b); }
static uint64_t keep_bits(Computation *c, uint64_t a, uint64_t b) { return a; }

static uint64_t extsi(Computation *c, uint64_t a, uint64_t b) { return (uint64_t)as_signed(c, a); }

static uint64_t maxsi(Computation *c, uint64_t a, uint64_t b) {
  return as_signed(c, a) > as_signed(c, b) ? a : b;
}

static uint64_t minsi(Computation *c, uint64_t a, uint64_t b) {
  return as_signed(c, a) < as_signed(c, b) ? a : b;
}

static uint64_t divui(Computation *c, uint64_t a, uint64_t b) {
  return b ? a / b : with_outcome(c, OUTCOME_DIVISION_BY_ZERO, 0);
}

static uint64_t remui(Computation *c, uint64_t a, uint64_t b) {
  return b ? a % b : with_outcome(c, OUTCOME_DIVISION_BY_ZERO, 0);
}

static uint64_t ceildivui(Computation *c, uint64_t a, uint64_t b) {
  return divui(c, a, b) + (remui(c, a, b) != 0);
}

static uint64_t divsi(Computation *c, uint64_t a, uint64_t b) {
  if (!b)
    return with_outcome(c, OUTCOME_DIVISION_BY_ZERO, 0);
  if (as_signed(c, b) == -1 && a == UINT64_C(1) << (c->from->width - 1))
    return with_outcome(c, OUTCOME_OVERFLOW, 0);
  return (uint64_t)(as_signed(c, a) / as_signed(c, b));
}

static uint64_t remsi(Computation *c, uint64_t a, uint64_t b) {
  if (!b)
    return with_outcome(c, OUTCOME_DIVISION_BY_ZERO, 0);
  return as_signed(c, b) == -1 ? 0 : (uint64_t)(as_signed(c, a) % as_signed(c, b));
}

static bool signs_differ(const Computation *c, uint64_t a, uint64_t b) {
  return as_signed(c, a ^ b) < 0;
}

static uint64_t ceildivsi(Computation *c, uint64_t a, uint64_t b) {
  return divsi(c, a, b) + (remsi(c, a, b) && !signs_differ(c, a, b));
}

static uint64_t floordivsi(Computation *c, uint64_t a, uint64_t b) {
  return divsi(c, a, b) - (remsi(c, a, b) && signs_differ(c, a, b));
}

// A shift by the width or more is poison. It gives what shifting bit by bit would.
static uint64_t shli(Computation *c, uint64_t a, uint64_t b) {
  return b < c->from->width ? a << b : with_outcome(c, OUTCOME_UNFOLDABLE, 0);
}

static uint64_t shrui(Computation *c, uint64_t a, uint64_t b) {
  return b < c->from->width ? a >> b : with_outcome(c, OUTCOME_UNFOLDABLE, 0);
}

static uint64_t shrsi(Computation *c, uint64_t a, uint64_t b) {
  uint64_t amount = b < c->from->width ? b : with_outcome(c, OUTCOME_UNFOLDABLE, 63);
  return (uint64_t)(as_signed(c, a) >> amount);
}

static uint64_t carry(Computation *c, uint64_t a, uint64_t b) {
  return low_bits(a + b, c->from->width) < a;
}

static uint64_t mulsi_high(Computation *c, uint64_t a, uint64_t b) {
  return (uint64_t)((__int128_t)as_signed(c, a) * as_signed(c, b) >> c->from->width);
}

static uint64_t mului_high(Computation *c, uint64_t a, uint64_t b) {
  return (uint64_t)((__uint128_t)a * b >> c->from->width);
}

unsigned cmpi_orders(IntegerPredicate predicate) {
  static const unsigned char orders[] = {
      [CMPI_EQ] = ORDER_EQUAL,    [CMPI_NE] = ORDER_LESS | ORDER_GREATER,
      [CMPI_SLT] = ORDER_LESS,    [CMPI_SLE] = ORDER_LESS | ORDER_EQUAL,
      [CMPI_SGT] = ORDER_GREATER, [CMPI_SGE] = ORDER_GREATER | ORDER_EQUAL,
  };
  return orders[cmpi_is_signed(predicate) ? predicate : predicate - CMPI_ULT + CMPI_SLT];
}

IntegerPredicate cmpi_with_orders(unsigned orders, bool is_signed) {
  IntegerPredicate predicate = CMPI_EQ;
  while (cmpi_orders(predicate) != orders)
    predicate++;
  return is_signed || predicate < CMPI_SLT ? predicate : predicate - CMPI_SLT + CMPI_ULT;
}

static uint64_t cmpi(Computation *c, uint64_t a, uint64_t b) {
  bool less = cmpi_is_signed(c->mode) ? as_signed(c, a) < as_signed(c, b) : a < b;
  unsigned order = less ? ORDER_LESS : ORDER_GREATER;
  return (cmpi_orders(c->mode) & (a == b ? ORDER_EQUAL : order)) != 0;
}

const Arithmetic arith_addi = {{addi}, SPECIAL_ZERO};
const Arithmetic arith_subi = {{subi}, SPECIAL_ZERO};
const Arithmetic arith_muli = {{muli}, SPECIAL_ONE, SPECIAL_ZERO};
const Arithmetic arith_divsi = {{divsi}, SPECIAL_ONE};
const Arithmetic arith_divui = {{divui}, SPECIAL_ONE};
const Arithmetic arith_ceildivsi = {{ceildivsi}, SPECIAL_ONE};
const Arithmetic arith_ceildivui = {{ceildivui}, SPECIAL_ONE};
const Arithmetic arith_floordivsi = {{floordivsi}, SPECIAL_ONE};
const Arithmetic arith_remsi = {{remsi}};
const Arithmetic arith_remui = {{remui}};
const Arithmetic arith_andi = {{andi}, SPECIAL_ALL_ONES, SPECIAL_ZERO};
const Arithmetic arith_ori = {{ori}, SPECIAL_ZERO, SPECIAL_ALL_ONES};
const Arithmetic arith_xori = {{xori}, SPECIAL_ZERO};
const Arithmetic arith_shli = {{shli}, SPECIAL_ZERO};
const Arithmetic arith_shrsi = {{shrsi}, SPECIAL_ZERO};
const Arithmetic arith_shrui = {{shrui}, SPECIAL_ZERO};
const Arithmetic arith_maxsi = {{maxsi}, SPECIAL_SIGNED_MIN, SPECIAL_SIGNED_MAX};
const Arithmetic arith_maxui = {{maxui}, SPECIAL_ZERO, SPECIAL_ALL_ONES};
const Arithmetic arith_minsi = {{minsi}, SPECIAL_SIGNED_MAX, SPECIAL_SIGNED_MIN};
const Arithmetic arith_minui = {{minui}, SPECIAL_ALL_ONES, SPECIAL_ZERO};
const Arithmetic arith_addui_extended = {{addi, carry}, SPECIAL_ZERO};
const Arithmetic arith_mulsi_extended = {{muli, mulsi_high}, SPECIAL_NONE, SPECIAL_ZERO};
const Arithmetic arith_mului_extended = {{muli, mului_high}, SPECIAL_ONE, SPECIAL_ZERO};
const Arithmetic arith_sign_extend = {{extsi}};
const Arithmetic arith_keep_bits = {{keep_bits}};
const Arithmetic arith_cmpi = {{cmpi}};
