// fhe-compose: lets a result be the argument of a later call, any number of times. Three things
// must then hold of it:
//
// - It is encoded as every argument that it fits. A word can be multiplied but not divided, so it
//   travels at the widest of their widths.
// - It is inside its type. Unless that is proven, only its low bits are kept.
// - Its noise does not build on an argument's, or that would grow from call to call.
#include "analysis/dataflow.h"
#include "passes/fhe/low_bits.h"
#include "passes/fhe/passes.h"
#include "passes/fhe/ranges.h"
#include "passes/fhe/travel.h"
#include "passes/fhe/words.h"
#include "passes/secret/arithmetic.h"

typedef enum { NOISE_OWN, NOISE_HANDED_ON, NOISE_BUILT_ON } NoiseLineage;

typedef struct {
  Ranges ranges;
  bool ranges_hold;
  uint8_t *lineages; // by value id
} Composition;

static bool describe_port(TravelPort *port) {
  if (!is_fhe_scalar(element_type(port->type)) || eint_width(port->type) > MAX_REWRITTEN_WIDTH)
    return false;
  port->own_width = eint_width(port->type);
  port->min = eint_min(port->type);
  port->max = (uint64_t)eint_max(port->type);
  return true;
}

//===--- What is known of results ---===//

static void assume_lineage(Solver *solver, const Value *value, bool is_input) {
  give_fact(solver, value, &(uint8_t){is_input ? NOISE_HANDED_ON : NOISE_BUILT_ON});
}

static bool is_encrypted_product(const Op *op) {
  return scalar_kind(op) == FHE_MUL_EINT || op->kind == FHELINALG_DOT_EINT_EINT ||
         op->kind == FHELINALG_MATMUL_EINT_EINT;
}

static void find_lineage(Solver *solver, Op *op) {
  const uint8_t *lineages = solver_analysis(solver)->facts;
  uint8_t lineage = op->region_count ? NOISE_BUILT_ON : NOISE_OWN;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (is_fhe_scalar(element_type(operand_type(op, i))))
      lineage = MAX(lineage, lineages[op_operand(op, i)->id]);
  if (is_lookup(op) || is_encrypted_product(op) || scalar_kind(op) == FHE_LSB)
    lineage = NOISE_OWN;
  else if (lineage == NOISE_HANDED_ON && !moves_elements(op))
    lineage = NOISE_BUILT_ON;
  for (uint32_t i = 0; i < op->result_count; i++)
    give_fact(solver, op_result(op, i), &lineage);
}

static bool join_lineages(const Value *value, void *fact, const void *other, bool widen) {
  uint8_t *lineage = fact, before = *lineage;
  *lineage = MAX(before, *(const uint8_t *)other);
  return *lineage != before;
}

// After an overflow a product or a maximum may give anything, which the ranges do not allow for.
static WalkResult stop_at_inexact(Op *op, void *ranges) {
  if (!needs_operands_in_type(op) || is_lookup(op) || !op->result_count)
    return WALK_ADVANCE;
  bool is_exact = proven_in_type(ranges, op_result(op, 0));
  for (uint32_t i = 0; i < op->operand_count; i++)
    is_exact &= !holds_eint(operand_type(op, i)) || proven_in_type(ranges, op_operand(op, i));
  return is_exact ? WALK_ADVANCE : WALK_STOP;
}

//===--- Conversions ---===//

static Value *cast_boolean(Rewriter *rw, Value *value, const void *element) {
  return build_fhe_unary(rw, is_ebool(element) ? FHE_TO_BOOL : FHE_FROM_BOOL, value,
                         (Type *)element);
}

// Between a boolean and the integer that it is stored as. Any other value stays as it is.
static Value *build_stored_as(Rewriter *rw, Value *value, Type *element) {
  return is_ebool(element_type(value->type)) == is_ebool(element)
             ? value
             : build_per_element(rw, value, element, cast_boolean, element);
}

static Type *stored_element(Context *context, const Type *type) {
  return eint_type(context, eint_width(type), eint_is_signed(type));
}

static Value *narrow_argument(Rewriter *rw, const TravelPort *port, Value *argument, void *data) {
  uint32_t spare_bits = port->width - port->own_width;
  Value *narrow = build_affine(rw, argument, word_with_bit(spare_bits), 0,
                               stored_element(rw->context, port->type));
  return build_stored_as(rw, narrow, element_type(port->type));
}

// The same number, which is inside its type, by one lookup. A lookup before it will absorb this
// one.
static Value *build_copy_by_lookup(Rewriter *rw, Value *value, Type *element) {
  uint32_t width = eint_width(value->type);
  uint64_t *entries = SCRATCH_ARRAY(rw, uint64_t, word_with_bit(width));
  for (uint64_t i = 0; i < word_with_bit(width); i++)
    entries[i] = eint_is_signed(value->type) ? (uint64_t)sign_extend(i, width) : i;
  return build_lookup(rw, value, entries, element);
}

static Value *build_wrapped(Rewriter *rw, Value *value, const TravelPort *port, Type *element) {
  int64_t least = eint_min(port->type);
  uint32_t bits = is_ebool(element_type(port->type)) ? 1 : eint_width(port->type);
  value = build_sign_cast(rw, build_fhe_with(rw, FHE_ADD_EINT_INT, value, -least), false);
  value = build_low_bits(rw, value, bits, eint_type(rw->context, eint_width(element), false));
  return build_affine(rw, value, 1, (uint64_t)least * unit_word(element), element);
}

static Value *prepare_result(Rewriter *rw, const TravelPort *port, Value *value, void *data) {
  Composition *self = data;
  uint32_t width = port->own_width;
  bool is_proven = self->ranges_hold && proven_in_type(&self->ranges, value);
  if (is_proven && width == port->width && self->lineages[value->id] != NOISE_BUILT_ON)
    return value;
  Type *travelling = travelling_element(rw->context, port),
       *element = stored_element(rw->context, travelling);
  bool by_lookup =
      is_proven && lookup_cost(width, port->width) <= extraction_cost(width, port->width);
  value = build_stored_as(rw, value, stored_element(rw->context, port->type));
  value = by_lookup ? build_copy_by_lookup(rw, value, element)
                    : build_wrapped(rw, value, port, element);
  return build_stored_as(rw, value, travelling);
}

static bool run(Pass *pass) {
  Context *context = pass->context;
  Composition self = {.ranges = {context, pass->root}};
  Travel travel;
  bool ok = plan_travel(&travel, pass->rewriter, pass->root, describe_port) &&
            convert_travelling_ports(&travel, FUNC_ARGUMENTS, narrow_argument, NULL);
  if (ok) {
    self.lineages = allocate_zeroed(context->value_count + UINT64_C(1), 1);
    solve(context, pass->root,
          &(Analysis){self.lineages, 1, NULL, assume_lineage, find_lineage, join_lineages});
    self.ranges_hold = walk_pre_order(pass->root, stop_at_inexact, &self.ranges);
    ok = convert_travelling_ports(&travel, FUNC_RESULTS, prepare_result, &self);
  }
  free(self.lineages);
  ranges_free(&self.ranges);
  VEC_FREE(&travel.ports);
  return ok;
}

const PassDef fhe_compose_pass = {
    .name = "fhe-compose",
    .doc = "Lets each result be any argument that it fits, in a later call: it keeps the result "
           "inside its type, resets its noise, and encodes all the ports of one shape alike.",
    .run = run,
    .whole_module = true,
};
