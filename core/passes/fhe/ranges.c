#include "passes/fhe/ranges.h"
#include "analysis/dataflow.h"
#include "dialects/arith/arith.h"
#include "dialects/func/func.h"
#include "dialects/tensor/tensor.h"
#include "eval/encoding.h"
#include "ir/dense.h"
#include "passes/fhe/build.h"

// A bound of this size stands for infinity.
#define UNBOUNDED INT64_MAX
// An empty range, which stands for a value that the analysis has not seen.
#define NO_RANGE ((Range){UNBOUNDED, -UNBOUNDED})

enum { MAX_LISTED_VALUES = 1 << 10 };

static Range unbounded(bool fractional) { return (Range){-UNBOUNDED, UNBOUNDED, fractional}; }
static Range exactly(int64_t number) {
  return number == INT64_MIN ? unbounded(false) : (Range){number, number};
}

int64_t range_magnitude(Range range) { return MAX(-range.low, range.high); }

Range range_negate(Range a) { return (Range){-a.high, -a.low, a.fractional}; }

static Range range_join(Range a, Range b) {
  return (Range){MIN(a.low, b.low), MAX(a.high, b.high), a.fractional || b.fractional};
}

Range range_add(Range a, Range b) {
  bool fractional = a.fractional || b.fractional;
  if (range_magnitude(a) >= UNBOUNDED - range_magnitude(b))
    return unbounded(fractional);
  return (Range){a.low + b.low, a.high + b.high, fractional};
}

Range range_multiply(Range a, Range b) {
  bool fractional = a.fractional || b.fractional;
  if (range_magnitude(b) && range_magnitude(a) >= UNBOUNDED / range_magnitude(b))
    return unbounded(fractional);
  Range product = range_join(range_join(exactly(a.low * b.low), exactly(a.low * b.high)),
                             range_join(exactly(a.high * b.low), exactly(a.high * b.high)));
  product.fractional = fractional;
  return product;
}

Range range_clamp(Range range, int64_t low, int64_t high) {
  return (Range){MIN(MAX(range.low, low), high), MAX(MIN(range.high, high), low), range.fractional};
}

static Range type_range(const Type *type) {
  return eint_width(type) > MAX_EINT_WIDTH ? unbounded(false)
                                           : (Range){eint_min(type), eint_max(type)};
}

// The range of a clear integer, or of a tensor of them, read as signed.
static Range clear_range(const Value *value) {
  uint32_t width = bounded_width(value->type);
  if (!width)
    return unbounded(false);
  IntegerBounds bounds = constant_bounds(constant_of(unwrap_single_element(value)), width);
  return range_join(exactly(bounds.least), exactly(bounds.greatest));
}

static Range operand_range(Ranges *ranges, const Op *op, uint32_t i) {
  return range_of(ranges, op_operand(op, i));
}

Range lookup_input_range(Ranges *ranges, const Op *lookup) {
  Value *input = op_operand(lookup, 0);
  return op_assumes_headroom(lookup) ? range_if_in_type(ranges, input) : range_of(ranges, input);
}

// A lookup gives one of its entries, or minus one if its input may be outside its type.
static Range lookup_range(Ranges *ranges, const Op *op) {
  Range input = lookup_input_range(ranges, op), found = NO_RANGE;
  const Attr *table = tables_of(op);
  if (table && table->type->rank == 1 && range_is_listable(input)) {
    for (int64_t z = input.low; z <= input.high; z++)
      found = range_join(found, exactly((int64_t)constant_lookup(op, table, z)));
    return found;
  }
  Range entries = operand_range(ranges, op, 1);
  uint32_t entry_width = operand_type(op, 1)->element->width;
  if (entries.low < 0 && entry_width < 64 && !eint_is_signed(result_type(op, 0)))
    entries = (Range){0, (int64_t)low_bits(UINT64_MAX, entry_width)};
  return range_in_type(input, operand_type(op, 0)) ? entries
                                                   : range_join(entries, range_negate(entries));
}

// The range after `round` or `reinterpret_precision`, which scale by 2 for each bit of width
// gained.
static Range rescaled_range(Ranges *ranges, const Op *op) {
  Range range = operand_range(ranges, op, 0);
  uint32_t from = eint_width(operand_type(op, 0)), to = eint_width(result_type(op, 0));
  if (MAX(from, to) > MAX_EINT_WIDTH || range_magnitude(range) == UNBOUNDED)
    return unbounded(range.fractional);
  if (to >= from)
    return range_multiply(range, exactly(INT64_C(1) << (to - from)));
  if (scalar_kind(op) == FHE_ROUND && !range.fractional)
    return (Range){((range.low >> (from - to - 1)) + 1) >> 1,
                   ((range.high >> (from - to - 1)) + 1) >> 1};
  return (Range){range.low >> (from - to), -(-range.high >> (from - to)), range.fractional};
}

// How many terms each result element of a sum, dot product, matmul or convolution adds up.
static Range term_count(const Op *op) {
  const Type *counted = operand_type(op, op->kind == FHELINALG_CONV2D ? 1 : 0);
  uint32_t axes = op->kind == FHELINALG_SUM      ? fhelinalg_summed_axes(op)
                  : op->kind == FHELINALG_CONV2D ? ~UINT32_C(1)
                                                 : UINT32_C(1) << (counted->rank - 1);
  Range count = exactly(1);
  for (uint32_t i = 0; i < counted->rank; i++)
    if (axes >> i & 1)
      count = range_multiply(count, exactly(counted->shape[i]));
  return count;
}

static Range product_range(Ranges *ranges, const Op *op) {
  if (!holds_eint(operand_type(op, 0)) || !holds_eint(operand_type(op, 1)))
    return range_multiply(operand_range(ranges, op, 0), operand_range(ranges, op, 1));
  Range product = range_multiply(range_if_in_type(ranges, op_operand(op, 0)),
                                 range_if_in_type(ranges, op_operand(op, 1)));
  return (Range){product.low, product.high};
}

// The range of a dot product, matmul or convolution, without its bias. Constant weights are summed
// for each result apart.
static Range contraction_range(Ranges *ranges, const Op *op) {
  uint32_t clear = op->kind == FHELINALG_MATMUL_INT_EINT ? 0 : 1;
  const Attr *weights = constant_of(op_operand(op, clear));
  Range terms = term_count(op);
  if (!weights || weights->kind != ATTR_DENSE || weights->splat || !terms.low ||
      !weights->type->element_count || weights->type->element->width > 64)
    return range_multiply(product_range(ranges, op), terms);
  const Type *type = weights->type;
  int64_t stride = op->kind == FHELINALG_MATMUL_EINT_INT && type->rank > 1 ? last_size(type) : 1;
  Range input = operand_range(ranges, op, 1 - clear), all = NO_RANGE;
  for (int64_t result = 0; result < type->element_count / terms.low; result++) {
    int64_t first = result / stride * stride * terms.low + result % stride;
    // Weights of one sign reach their extremes at the same end of the input's range.
    Range by_sign[] = {exactly(0), exactly(0)};
    for (int64_t k = 0; k < terms.low; k++) {
      int64_t weight = dense_integer(weights, (uint64_t)(first + k * stride));
      by_sign[weight < 0] = range_add(by_sign[weight < 0], exactly(weight));
    }
    all = range_join(
        all, range_add(range_multiply(input, by_sign[0]), range_multiply(input, by_sign[1])));
  }
  return all;
}

static Range joined_operands(Ranges *ranges, const Op *op) {
  Range range = NO_RANGE;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (is_fhe_scalar(element_type(operand_type(op, i))))
      range = range_join(range, operand_range(ranges, op, i));
  return range.low <= range.high ? range : exactly(0);
}

static Range result_range(Ranges *ranges, const Op *op) {
  switch (scalar_kind(op)) {
  case FHE_ZERO:
  case FHE_ZERO_TENSOR:
    return exactly(0);
  case FHE_ADD_EINT_INT:
  case FHE_ADD_EINT:
    return range_add(operand_range(ranges, op, 0), operand_range(ranges, op, 1));
  case FHE_SUB_EINT_INT:
  case FHE_SUB_INT_EINT:
  case FHE_SUB_EINT:
    return range_add(operand_range(ranges, op, 0), range_negate(operand_range(ranges, op, 1)));
  case FHE_NEG_EINT:
    return range_negate(operand_range(ranges, op, 0));
  case FHE_MUL_EINT_INT:
  case FHE_MUL_EINT:
    return product_range(ranges, op);
  case FHELINALG_DOT_EINT_INT:
  case FHELINALG_DOT_EINT_EINT:
  case FHELINALG_MATMUL_EINT_INT:
  case FHELINALG_MATMUL_INT_EINT:
  case FHELINALG_MATMUL_EINT_EINT:
  case FHELINALG_CONV2D:
    return range_add(contraction_range(ranges, op),
                     op->operand_count == 3 ? operand_range(ranges, op, 2) : exactly(0));
  case FHELINALG_SUM:
    return range_multiply(operand_range(ranges, op, 0), term_count(op));
  case FHE_MAX_EINT:
  case FHELINALG_MAXPOOL2D: {
    Range a = range_if_in_type(ranges, op_operand(op, 0));
    Range b = range_if_in_type(ranges, op_operand(op, op->operand_count - 1));
    return (Range){MAX(a.low, b.low), MAX(a.high, b.high)};
  }
  case FHE_APPLY_LOOKUP_TABLE:
  case FHELINALG_APPLY_MULTI_LOOKUP_TABLE:
  case FHELINALG_APPLY_MAPPED_LOOKUP_TABLE:
    return lookup_range(ranges, op);
  case FHE_LSB:
    return (Range){0, 1};
  case FHE_ROUND:
  case FHE_REINTERPRET_PRECISION: {
    Range range = rescaled_range(ranges, op);
    range.fractional |= makes_fraction(op);
    return range;
  }
  case FHE_TO_BOOL:
  case FHE_FROM_BOOL:
    if (!proven_in_type(ranges, op_operand(op, 0)))
      break;
    return operand_range(ranges, op, 0);
  case FHE_TO_SIGNED:
  case FHE_TO_UNSIGNED:
  case ARITH_SELECT:
    return joined_operands(ranges, op);
  default:
    if (moves_elements(op))
      return joined_operands(ranges, op);
  }
  return unbounded(ranges->has_fractions);
}

static bool is_encrypted(const Value *value) { return is_fhe_scalar(element_type(value->type)); }

static Range unknown_range(const Ranges *ranges, const Value *value) {
  return is_encrypted(value) ? unbounded(ranges->has_fractions) : clear_range(value);
}

static Range input_range(const Value *argument) {
  Range range = type_range(argument->type);
  const Op *function = block_parent(argument->block);
  int64_t min = range.low;
  uint64_t max = (uint64_t)range.high;
  const Attr *attrs = func_attrs_at(function, FUNC_ARGUMENTS, argument->index);
  // The range on a first digit is that of its whole integer.
  if (!dictionary_get(attrs, DIGITS_MARK))
    apply_declared_range(attrs, &min, &max);
  return range_clamp(range, MIN(min, (int64_t)max), (int64_t)max);
}

static void assume(Solver *solver, const Value *value, bool is_input) {
  Range range = is_input && is_encrypted(value)
                    ? input_range(value)
                    : unknown_range(solver_analysis(solver)->data, value);
  give_fact(solver, value, &range);
}

// The result of a tensor.generate gets its range from the yield in its body.
static void transfer(Solver *solver, Op *op) {
  Ranges *ranges = solver_analysis(solver)->data;
  if (op->kind == TENSOR_YIELD && op_parent(op)->kind == TENSOR_GENERATE)
    give_fact(solver, op_parent(op)->results, &ranges->by_value.items[op_operand(op, 0)->id]);
  for (uint32_t i = 0; op->kind != TENSOR_GENERATE && i < op->result_count; i++) {
    const Value *result = op_result(op, i);
    Range range = is_encrypted(result) ? result_range(ranges, op) : clear_range(result);
    give_fact(solver, result, &range);
  }
}

static bool join(const Value *value, void *into, const void *other, bool widen) {
  Range *range = into, both = range_join(*range, *(const Range *)other);
  bool grows = both.low != range->low || both.high != range->high;
  if (!grows && both.fractional == range->fractional)
    return false;
  *range = grows && widen ? unbounded(both.fractional) : both;
  return true;
}

static void analyze(Ranges *ranges) {
  ranges->has_fractions = may_make_fractions(ranges->module);
  VEC_EXTEND_TO(&ranges->by_value, ranges->context->value_count + 1);
  VEC_FOR_EACH (range, &ranges->by_value)
    *range = NO_RANGE;
  solve(ranges->context, ranges->module,
        &(Analysis){ranges->by_value.items, sizeof(Range), ranges, assume, transfer, join});
}

static Range *entry_of(Ranges *ranges, const Value *value) {
  if (!ranges->by_value.count)
    analyze(ranges);
  while (ranges->by_value.count <= value->id)
    VEC_PUSH(&ranges->by_value, NO_RANGE);
  return &ranges->by_value.items[value->id];
}

static bool is_known(Range range) { return range.low <= range.high; }

Range range_of(Ranges *ranges, Value *value) {
  Range *range = entry_of(ranges, value);
  if (!is_known(*range) && !is_encrypted(value))
    *range = clear_range(value);
  return is_known(*range) ? *range : unknown_range(ranges, value);
}

Range range_if_in_type(Ranges *ranges, Value *value) {
  Range range = range_of(ranges, value), type = type_range(value->type);
  type.fractional = range.fractional;
  if (eint_width(value->type) >= MAX_EINT_WIDTH - 1)
    return type;
  // Words repeat with this period, so a number that is a whole period away from one of the type's
  // has the same word, and the range says nothing of it.
  int64_t period = INT64_C(2) << eint_width(value->type);
  bool may_alias = range.low <= type.high - period || range.high >= type.low + period;
  return may_alias ? type : range_clamp(range, type.low, type.high);
}

bool range_in_type(Range range, const Type *type) {
  Range all = type_range(type);
  return range_magnitude(range) < UNBOUNDED && range.low >= all.low && range.high <= all.high;
}

bool range_is_listable(Range range) {
  return range_magnitude(range) < UNBOUNDED / 2 && range.high - range.low < MAX_LISTED_VALUES;
}

bool proven_in_type(Ranges *ranges, Value *value) {
  return range_in_type(range_of(ranges, value), value->type);
}

void inherit_range(Ranges *ranges, Value *value, Value *old) {
  Range range = range_of(ranges, old);
  if (!is_known(*entry_of(ranges, value)))
    *entry_of(ranges, value) = range;
}

void ranges_free(Ranges *ranges) { VEC_FREE(&ranges->by_value); }
