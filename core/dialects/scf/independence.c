#include "dialects/scf/independence.h"

#include "dialects/tensor/shapes.h"

void nest_of(Nest *nest, Op *loop) {
  nest->outermost = nest->innermost = loop;
  loop_bounds(&nest->bounds, loop);
  for (uint32_t i = 0; i < nest->bounds.rank; i++)
    nest->indices[i] = op_body(loop, 0)->arguments[i];
}

static bool passes_carried_through(const Op *outer, const Op *inner) {
  if (inner->result_count != outer->result_count)
    return false;
  for (uint32_t i = 0; i < outer->result_count; i++)
    if (for_init(inner, i) != for_carried(outer, i) || !has_one_use(for_carried(outer, i)) ||
        for_yielded(outer, i) != op_result(inner, i))
      return false;
  return true;
}

bool deepen_nest(Nest *nest) {
  const Block *body = nest_body(nest);
  Op *inner = body->first;
  while (op_has_trait(inner, CONSTANT))
    inner = inner->next;
  LoopBounds *bounds = &nest->bounds;
  if (!is_marked_parallel(inner) || inner->next != body->last || bounds->rank == MAX_RANK ||
      for_index(inner)->type != nest->indices[0]->type || op_attr(inner, "unsignedCmp") ||
      !passes_carried_through(nest->innermost, inner))
    return false;
  Mixed *lists[] = {bounds->lower, bounds->upper, bounds->step};
  for (uint32_t i = 0; i < LENGTH_OF(lists); i++) {
    Mixed *bound = &lists[i][bounds->rank];
    *bound = mixed_value(op_operand(inner, i));
    if (!fold_mixed(bound, 1, INT64_MIN) && defined_inside(bound->value, nest->outermost))
      return false;
  }
  nest->indices[bounds->rank++] = for_index(inner);
  nest->innermost = inner;
  return true;
}

void accessed_slice(Slice *slice, const Op *access) {
  if (access->kind != TENSOR_EXTRACT && access->kind != TENSOR_INSERT) {
    slice_of(slice, access);
    return;
  }
  uint32_t first = is_read(access) ? 1 : 2;
  slice->rank = access->operand_count - first;
  for (uint32_t axis = 0; axis < slice->rank; axis++) {
    slice->offsets[axis] = mixed_value(op_operand(access, first + axis));
    slice->sizes[axis] = slice->strides[axis] = mixed_constant(1);
  }
}

// --- Following a carried tensor through one iteration

typedef struct {
  const Nest *nest;
  uint32_t carried;
  Footprint *footprint;
  Map seen;
} Tracer;

static void add_version(Tracer *tracer, Value *value) {
  void **seen = map_entry(&tracer->seen, value);
  if (!*seen)
    VEC_PUSH(&tracer->footprint->versions, value);
  *seen = value;
}

// An scf.forall's shared output changes under its readers, so nothing may copy it whole.
static bool follow_use(Tracer *tracer, const Use *use) {
  Op *user = use->owner;
  uint32_t operand = use_index(use);
  bool in_forall = tracer->nest->innermost->kind == SCF_FORALL;
  bool writes = in_forall ? user->kind == TENSOR_PARALLEL_INSERT_SLICE
                          : user->kind == TENSOR_INSERT || user->kind == TENSOR_INSERT_SLICE;
  if (is_read(user) || (writes && operand == 1)) {
    VEC_PUSH(&tracer->footprint->accesses, user);
    tracer->footprint->write_count += writes;
    if (writes && !in_forall)
      add_version(tracer, user->results);
    return true;
  }
  if (in_forall)
    return false;
  if (user->kind == SCF_FOR) {
    add_version(tracer, for_carried(user, operand - FOR_FIRST_INIT));
    add_version(tracer, op_result(user, operand - FOR_FIRST_INIT));
    return true;
  }
  Op *parent = op_parent(user);
  if (user->kind != SCF_YIELD || (parent->kind != SCF_FOR && parent->kind != SCF_IF))
    return false;
  if (parent == tracer->nest->innermost)
    return operand == tracer->carried;
  add_version(tracer, op_result(parent, operand));
  return true;
}

// The result of a loop or conditional is a version whichever way control goes.
static bool has_only_versions_for_sources(const Tracer *tracer, const Value *version) {
  const Op *op = version->op;
  if (!op || !op->region_count)
    return true;
  if (op->kind == SCF_FOR && !map_get(&tracer->seen, for_init(op, version->index)))
    return false;
  for (uint32_t i = 0; i < op->region_count; i++)
    if (!map_get(&tracer->seen, op_operand(op_body(op, i)->last, version->index)))
      return false;
  return true;
}

static Dependence trace(Tracer *tracer) {
  const Op *loop = tracer->nest->innermost;
  Footprint *footprint = tracer->footprint;
  add_version(tracer, nest_carried(tracer->nest, tracer->carried));
  for (uint32_t i = 0; i < footprint->versions.count; i++)
    FOR_EACH_USE (use, footprint->versions.items[i])
      if (!follow_use(tracer, use))
        return (Dependence){"an iteration uses the whole of a tensor that others write",
                            use->owner};
  const char *replaced = "an iteration replaces a carried tensor instead of updating it";
  VEC_FOR_EACH (version, &footprint->versions)
    if (!has_only_versions_for_sources(tracer, *version))
      return (Dependence){replaced, (*version)->op};
  if (loop->kind == SCF_FOR && !map_get(&tracer->seen, for_yielded(loop, tracer->carried)))
    return (Dependence){replaced, op_body(loop, 0)->last};
  return (Dependence){0};
}

// --- The box

// Of an index whose bounds are modest constants.
typedef struct {
  int64_t first, last, step;
} Sweep;

static bool sweep_of(Sweep *sweep, const LoopBounds *bounds, uint32_t range) {
  uint64_t trips;
  if (!range_trip_count(bounds, range, &trips) || !trips || trips > MAX_LINEAR_MAGNITUDE ||
      !mixed_known(bounds->lower[range], &sweep->first) || !is_modest(sweep->first) ||
      !mixed_known(bounds->step[range], &sweep->step) || !is_modest(sweep->step))
    return false;
  sweep->last = sweep->first + (int64_t)(trips - 1) * sweep->step;
  return is_modest(sweep->last);
}

// Takes in `scale` times any number from `first` to `last`.
static bool widen(Extent *extent, int64_t first, int64_t last, int64_t scale) {
  extent->start.constant += MIN(first * scale, last * scale);
  if (!is_modest(last - first) || !is_modest(extent->start.constant))
    return false;
  extent->size += llabs((last - first) * scale);
  return is_modest(extent->size);
}

// The position of one of the nest's indices, or its rank for another value.
static uint32_t index_position(const Nest *nest, const Value *value) {
  uint32_t i = 0;
  while (i < nest->bounds.rank && nest->indices[i] != value)
    i++;
  return i;
}

static bool widen_over_inner_loop(Extent *extent, LinearTerm term) {
  const Op *loop = block_parent(term.value->block);
  if ((loop->kind != SCF_FOR && loop->kind != SCF_FORALL) || op_attr(loop, "unsignedCmp"))
    return false;
  LoopBounds bounds;
  loop_bounds(&bounds, loop);
  Sweep sweep;
  return term.value->index < bounds.rank && sweep_of(&sweep, &bounds, term.value->index) &&
         widen(extent, sweep.first, sweep.last, term.coefficient);
}

// All that one access touches along an axis during one iteration of the nest.
static bool extent_of(Extent *extent, const Nest *nest, const Slice *slice, uint32_t axis) {
  int64_t size;
  int64_t stride;
  LinearSum *start = &extent->start;
  extent->size = 1;
  if (!mixed_known(slice->sizes[axis], &size) || size < 1 || !is_modest(size) ||
      !mixed_known(slice->strides[axis], &stride) || !is_modest(stride) ||
      !linearize(start, slice->offsets[axis], nest->outermost) ||
      !widen(extent, 0, size - 1, stride))
    return false;
  for (uint32_t i = start->count; i-- > 0;) {
    LinearTerm term = start->terms[i];
    if (index_position(nest, term.value) < nest->bounds.rank ||
        !defined_inside(term.value, nest->outermost))
      continue;
    if (!widen_over_inner_loop(extent, term))
      return false;
    start->terms[i] = start->terms[--start->count];
  }
  return true;
}

static bool unite(Extent *extent, const Extent *other) {
  int64_t end = MAX(extent->start.constant + extent->size, other->start.constant + other->size);
  extent->start.constant = MIN(extent->start.constant, other->start.constant);
  extent->size = end - extent->start.constant;
  return same_terms(&extent->start, &other->start) && is_modest(extent->size);
}

// Then it checks its own part of the box against the tensor's size.
static bool always_runs(const Op *access, const Nest *nest) {
  for (const Op *op = op_parent(access); op != nest->innermost; op = op_parent(op)) {
    uint64_t trips;
    bool is_loop = op->kind == SCF_FOR || op->kind == SCF_FORALL;
    if (op->kind != SCF_FORALL_IN_PARALLEL && !(is_loop && loop_trip_count(op, &trips) && trips))
      return false;
  }
  return true;
}

static bool stays_within(Extent extent, const Nest *nest, int64_t size) {
  for (uint32_t i = 0; i < extent.start.count; i++) {
    LinearTerm term = extent.start.terms[i];
    uint32_t range = index_position(nest, term.value);
    Sweep sweep;
    if (range == nest->bounds.rank || !sweep_of(&sweep, &nest->bounds, range) ||
        !widen(&extent, sweep.first, sweep.last, term.coefficient))
      return false;
  }
  return range_fits(extent.start.constant, extent.size, 1, size);
}

static void find_box(Footprint *footprint, const Nest *nest, const Type *type) {
  bool may_stray = false;
  footprint->narrowed = (uint32_t)low_bits(UINT64_MAX, type->rank);
  VEC_FOR_EACH (access, &footprint->accesses) {
    Slice slice;
    accessed_slice(&slice, *access);
    may_stray |= !always_runs(*access, nest);
    for (uint32_t axis = 0; axis < type->rank; axis++) {
      Extent own;
      Extent *extent = &footprint->box[axis];
      bool is_first = access == footprint->accesses.items;
      if (footprint->narrowed >> axis & 1 &&
          !(extent_of(is_first ? extent : &own, nest, &slice, axis) &&
            (is_first || unite(extent, &own))))
        footprint->narrowed &= ~(1U << axis);
    }
  }
  for (uint32_t axis = 0; axis < type->rank; axis++) {
    const Extent *extent = &footprint->box[axis];
    if (footprint->narrowed >> axis & 1 && (may_stray || !extent->start.count) &&
        !stays_within(*extent, nest, type->shape[axis]))
      footprint->narrowed &= ~(1U << axis);
  }
}

// How far the box moves from one value of an index to the next, and from the first to the last.
typedef struct {
  int64_t distance, travel;
} Digit;

static int compare_digits(const void *a, const void *b) {
  int64_t x = ((const Digit *)a)->distance;
  int64_t y = ((const Digit *)b)->distance;
  return (x > y) - (x < y);
}

static bool digit_of(Digit *digit, const LoopBounds *bounds, uint32_t range, int64_t coefficient) {
  int64_t step;
  if (!mixed_known(bounds->step[range], &step)) {
    // Any multiple of a step that is not known might wrap around to 0.
    step = llabs(coefficient) == 1;
  }
  if (step < 1 || !is_modest(step))
    return false;
  Sweep sweep;
  digit->distance = llabs(coefficient) * step;
  digit->travel = sweep_of(&sweep, bounds, range) && is_modest(sweep.last - sweep.first)
                      ? llabs(coefficient) * (sweep.last - sweep.first)
                      : INT64_MAX;
  return is_modest(digit->distance);
}

// Those of the `varying` indices, one bit each, on which two boxes agree if they meet on this axis.
static uint32_t indices_told_by(const Extent *extent, const Nest *nest, uint32_t varying) {
  Digit digits[MAX_LINEAR_TERMS];
  uint32_t count = 0;
  uint32_t told = 0;
  for (uint32_t i = 0; i < extent->start.count; i++) {
    LinearTerm term = extent->start.terms[i];
    uint32_t range = index_position(nest, term.value);
    if (range == nest->bounds.rank || !(varying >> range & 1))
      continue;
    if (!digit_of(&digits[count++], &nest->bounds, range, term.coefficient))
      return 0;
    told |= 1U << range;
  }
  qsort(digits, count, sizeof *digits, compare_digits);
  int64_t covered = extent->size;
  for (uint32_t i = 0; i < count; i++) {
    if (digits[i].distance < covered)
      return 0;
    covered += MIN(digits[i].travel, MAX_LINEAR_MAGNITUDE);
  }
  return told;
}

static bool boxes_are_disjoint(const Footprint *footprint, const Nest *nest) {
  uint32_t varying = 0;
  for (uint32_t range = 0; range < nest->bounds.rank; range++) {
    uint64_t trips;
    if (!range_trip_count(&nest->bounds, range, &trips) || trips > 1)
      varying |= 1U << range;
  }
  uint32_t told = 0;
  for (uint32_t axis = 0; axis < MAX_RANK; axis++)
    if (footprint->narrowed >> axis & 1)
      told |= indices_told_by(&footprint->box[axis], nest, varying);
  return told == varying;
}

static bool is_written(const Nest *nest, uint32_t carried) {
  const Value *tensor = nest_carried(nest, carried);
  if (nest->innermost->kind == SCF_FOR)
    return for_yielded(nest->innermost, carried) != tensor;
  FOR_EACH_USE (use, tensor)
    if (use->owner->kind == TENSOR_PARALLEL_INSERT_SLICE && use_index(use) == 1)
      return true;
  return false;
}

Dependence find_footprint(Footprint *footprint, const Nest *nest, uint32_t carried) {
  memset(footprint, 0, offsetof(Footprint, box));
  const Type *type = nest_carried(nest, carried)->type;
  if (!is_ranked_tensor(type))
    return (Dependence){"it carries a value that is not a tensor from one iteration to the next"};
  if (!is_written(nest, carried))
    return (Dependence){0};
  Tracer tracer = {nest, carried, footprint};
  Dependence dependence = trace(&tracer);
  map_free(&tracer.seen);
  if (dependence.reason || !footprint->write_count)
    return dependence;
  find_box(footprint, nest, type);
  if (boxes_are_disjoint(footprint, nest))
    return dependence;
  return (Dependence){"one iteration may write an element that another reads or writes",
                      VEC_LAST(&footprint->accesses)};
}

void footprint_free(Footprint *footprint) {
  VEC_FREE(&footprint->versions);
  VEC_FREE(&footprint->accesses);
}

Dependence find_dependence(const Nest *nest) {
  Dependence dependence = {0};
  for (uint32_t i = 0; !dependence.reason && i < nest->innermost->result_count; i++) {
    Footprint footprint;
    dependence = find_footprint(&footprint, nest, i);
    footprint_free(&footprint);
  }
  return dependence;
}
