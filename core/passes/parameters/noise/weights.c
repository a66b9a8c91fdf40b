#include "passes/parameters/noise/weights.h"

#include "dialects/arith/arith.h"
#include "dialects/tensor/tensor.h"
#include "ir/dense.h"

#include <math.h>

// How many ops back a value is followed.
enum { MAX_TRACE = 12 };

typedef struct KnownNorms {
  uint32_t axes;
  double limit;
  Norms norms;
  struct KnownNorms *next;
} KnownNorms;

// Steps `position` to the next element along the chosen axes. Returns false once it is back at the
// start.
static bool advance(const Type *type, uint32_t axes, int64_t *indices, int64_t *position) {
  int64_t stride = 1;
  for (uint32_t axis = type->rank; axis--; stride *= type->shape[axis]) {
    if (!(axes >> axis & 1))
      continue;
    *position += stride;
    if (++indices[axis] < type->shape[axis])
      return true;
    *position -= stride * indices[axis];
    indices[axis] = 0;
  }
  return false;
}

static Norms measure(const Attr *dense, uint32_t axes, double limit) {
  Norms largest = {0};
  int64_t indices[MAX_RANK] = {0}, position = 0;
  if (dense->type->element_count == 0)
    return largest;
  do {
    double sum = 0, squares = 0;
    do {
      double entry = fabs((double)dense_integer(dense, (uint64_t)position));
      entry = MIN(entry, limit);
      sum += entry;
      squares += entry * entry;
    } while (advance(dense->type, axes, indices, &position));
    largest = (Norms){MAX(largest.l1, sum), MAX(largest.l2, squares)};
  } while (!dense->splat && advance(dense->type, ~axes, indices, &position));
  largest.l2 = sqrt(largest.l2);
  return largest;
}

// Returns the largest norms of any part of the tensor that extends along just `axes`. Entries count
// as at most `limit`.
static Norms norms_along(Weights *weights, const Attr *dense, uint32_t axes, double limit) {
  KnownNorms *first = map_get(&weights->context->weight_norms, dense);
  for (KnownNorms *known = first; known; known = known->next)
    if (known->axes == axes && known->limit == limit)
      return known->norms;
  KnownNorms *known = ARENA_NEW(&weights->context->arena, KnownNorms);
  *known = (KnownNorms){axes, limit, measure(dense, axes, limit), first};
  map_put(&weights->context->weight_norms, dense, known);
  return known->norms;
}

static const Attr *dense_constant(const Value *value) {
  const Attr *attr = constant_of(value);
  bool usable = attr && attr->kind == ATTR_DENSE && attr->type->element->width <= 64;
  return usable ? attr : NULL;
}

static double magnitude_within(Weights *weights, const Value *value, uint32_t trace);

static double bound_within(Weights *weights, Mixed bound, uint32_t trace) {
  return bound.value ? magnitude_within(weights, bound.value, trace) : fabs((double)bound.constant);
}

// Bounds an unsigned minimum, remainder or quotient whose right operand is a positive constant.
static double unsigned_magnitude(const Op *op) {
  int64_t constant;
  if (!constant_integer(op_operand(op, 1), &constant) || constant <= 0)
    return INFINITY;
  if (op->kind != ARITH_DIVUI)
    return (double)constant - (op->kind == ARITH_REMUI);
  // The dividend must be known not to be negative, which would make it huge.
  const Op *minimum = defined_by(op_operand(op, 0), ARITH_MINUI);
  return minimum ? floor(unsigned_magnitude(minimum) / (double)constant) : INFINITY;
}

static double result_magnitude(Weights *weights, const Op *op, uint32_t trace) {
  if (op_has_trait(op, VIEW | SPLATS) || reads_slice(op))
    return magnitude_within(weights, op_operand(op, 0), trace);
  switch (op->kind) {
  case ARITH_EXTSI:
  case ARITH_TRUNCI:
  case ARITH_INDEX_CAST:
    return magnitude_within(weights, op_operand(op, 0), trace);
  case ARITH_EXTUI:
  case ARITH_INDEX_CASTUI:
    return ldexp(1, (int)MIN(element_type(operand_type(op, 0))->width, 64)) - 1;
  case ARITH_ADDI:
  case ARITH_SUBI:
  case ARITH_MULI:
  case ARITH_REMSI: {
    double a = magnitude_within(weights, op_operand(op, 0), trace / 2);
    double b = magnitude_within(weights, op_operand(op, 1), trace / 2);
    if (op->kind == ARITH_REMSI)
      return fmin(a, fmax(b - 1, 0));
    return op->kind == ARITH_MULI ? a * b : a + b;
  }
  case ARITH_MINUI:
  case ARITH_REMUI:
  case ARITH_DIVUI:
    return unsigned_magnitude(op);
  default:
    return INFINITY;
  }
}

static double magnitude_within(Weights *weights, const Value *value, uint32_t trace) {
  int64_t constant;
  if (constant_integer(value, &constant))
    return fabs((double)constant);
  const Attr *dense = dense_constant(value);
  if (dense)
    return norms_along(weights, dense, 0, INFINITY).l1;
  double of_type = ldexp(1, (int)MIN(element_type(value->type)->width, 64) - 1);
  if (!trace)
    return of_type;
  if (value->op)
    return fmin(of_type, result_magnitude(weights, value->op, trace - 1));
  LoopBounds bounds;
  if (!bounds_of_index(&bounds, value) || bounds.unsigned_width)
    return of_type;
  return fmax(bound_within(weights, bounds.lower[value->index], trace / 2),
              bound_within(weights, bounds.upper[value->index], trace / 2));
}

double largest_magnitude(Weights *weights, const Value *value) {
  return magnitude_within(weights, value, MAX_TRACE);
}

double most_trips(Weights *weights, const Op *loop) {
  LoopBounds bounds;
  loop_bounds(&bounds, loop);
  if (!counts_in_order(loop) || bounds.unsigned_width)
    return INFINITY;
  return bound_within(weights, bounds.lower[0], MAX_TRACE) +
         bound_within(weights, bounds.upper[0], MAX_TRACE);
}

const Weight *weight_of(Weights *weights, const Value *multiplier) {
  if (!weights->iteration->varies[multiplier->id])
    return NULL;
  double limit = INFINITY;
  const Op *op = multiplier->op;
  for (uint32_t trace = 0; op && trace < MAX_TRACE; op = op_operand(op, 0)->op, trace++) {
    if (op->kind == ARITH_REMSI)
      limit = fmin(limit, fmax(largest_magnitude(weights, op_operand(op, 1)) - 1, 0));
    else if (op->kind != ARITH_EXTSI)
      break;
  }
  const Attr *dense = op && op->kind == TENSOR_EXTRACT ? dense_constant(op_operand(op, 0)) : NULL;
  if (!dense || dense->splat)
    return NULL;
  Weight *weight = ARENA_NEW(weights->arena, Weight);
  *weight =
      (Weight){dense, describe_access(weights->arena, weights->iteration, op, 0, op_operand(op, 0)),
               limit, fmin(limit, norms_along(weights, dense, 0, INFINITY).l1)};
  return weight;
}

static uint32_t axes_following(const Weight *weight, LoopSet loops) {
  uint32_t axes = 0;
  for (uint32_t axis = 0; axis < weight->access->rank; axis++)
    if (weight->access->subscripts[axis].loops & loops)
      axes |= UINT32_C(1) << axis;
  return axes;
}

Norms weight_norms(Weights *weights, const Weight *weight, LoopSet loops) {
  const Iteration *iteration = weights->iteration;
  double trips = trips_of(iteration, loops);
  Norms at_largest = {weight->largest * trips, weight->largest * sqrt(trips)};
  // An entry is visited again only by the loops whose iteration cannot be told from its position.
  LoopSet open = loops & ~access_determines(iteration, weight->access, loops, 0);
  double visits = trips_of(iteration, open);
  Norms line = norms_along(weights, weight->dense, axes_following(weight, loops), weight->limit);
  return (Norms){fmin(at_largest.l1, line.l1 * visits),
                 fmin(at_largest.l2, line.l2 * sqrt(visits))};
}

static int compare_words(const void *a, const void *b) {
  uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
  return (x > y) - (x < y);
}

static uint64_t mix(uint64_t hash, int64_t entry) {
  hash = (hash ^ (uint64_t)entry) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

// A line is the entries along the `summed` axes. This tells whether two lines may be equal whose
// positions differ only along the `compared` axes. A line of zeros gives a ciphertext without
// noise, so it does not count.
static bool find_repeat(const Attr *dense, uint32_t summed, uint32_t compared) {
  const Type *type = dense->type;
  VEC(uint64_t) hashes = {0};
  int64_t indices[MAX_RANK] = {0}, position = 0;
  bool repeats = false;
  do {
    hashes.count = 0;
    do {
      uint64_t hash = 1;
      bool is_zero = true;
      do {
        int64_t entry = dense_integer(dense, (uint64_t)position);
        hash = mix(hash, entry);
        is_zero &= !entry;
      } while (advance(type, summed, indices, &position));
      if (!is_zero)
        VEC_PUSH(&hashes, hash);
    } while (advance(type, compared, indices, &position));
    if (hashes.count)
      qsort(hashes.items, hashes.count, sizeof *hashes.items, compare_words);
    for (uint32_t i = 1; i < hashes.count; i++)
      repeats |= hashes.items[i] == hashes.items[i - 1];
  } while (!repeats && advance(type, ~(summed | compared), indices, &position));
  VEC_FREE(&hashes);
  return repeats;
}

typedef struct KnownRepeat {
  uint32_t summed, compared;
  bool repeats;
  struct KnownRepeat *next;
} KnownRepeat;

static bool has_repeat(Weights *weights, const Attr *dense, uint32_t summed, uint32_t compared) {
  KnownRepeat *first = map_get(&weights->context->weight_repeats, dense);
  for (KnownRepeat *known = first; known; known = known->next)
    if (known->summed == summed && known->compared == compared)
      return known->repeats;
  KnownRepeat *known = ARENA_NEW(&weights->context->arena, KnownRepeat);
  *known = (KnownRepeat){summed, compared, find_repeat(dense, summed, compared), first};
  map_put(&weights->context->weight_repeats, dense, known);
  return known->repeats;
}

// A loop that carries one ciphertext, and not a tensor, is taken to sum over its iterations.
static LoopSet summing_loops(const Iteration *iteration) {
  LoopSet loops = 0;
  VEC_FOR_EACH (loop, &iteration->open)
    if (loop->op->result_count && !is_shaped(result_type(loop->op, 0)))
      loops |= loop->bit;
  return loops;
}

LoopSet distinct_products(Weights *weights, const Weight *weight, LoopSet varying) {
  const Iteration *iteration = weights->iteration;
  LoopSet summing = summing_loops(iteration);
  LoopSet others = loops_from(iteration, 0) & ~varying & ~summing;
  LoopSet distinct = access_determines(iteration, weight->access, others, 0);
  if (!distinct || weight->dense->type->element_count == 0)
    return 0;
  uint32_t compared = axes_following(weight, distinct);
  uint32_t summed = axes_following(weight, summing) & ~compared;
  return has_repeat(weights, weight->dense, summed, compared) ? 0 : distinct;
}
