#include "dialects/linalg/hooks.h"
#include "dialects/tensor/casts.h"
#include "dialects/tensor/tensor.h"
#include "rewrite/fold.h"

bool linalg_fold_index(Fold *fold, Op *op) {
  Context *context = fold->context;
  const Op *parent = op_parent(op);
  return parent->kind == LINALG_GENERIC &&
         linalg_loop_size(context, parent, (uint32_t)op_integer(op, "dim", 0)) == 1 &&
         fold_to_attr(fold, integer_attr(context, context->index, 0));
}

static bool is_permutation(const Attr *map) {
  uint64_t seen = 0;
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i]->kind == AFFINE_DIM)
      seen |= UINT64_C(1) << map->exprs[i]->value;
  return map->count == map->dim_count && seen == low_bits(UINT64_MAX, map->count);
}

// The operand that a result is a copy of, or NULL.
static Value *copied_operand(Context *context, const Op *op, uint32_t result) {
  const Block *body = op_body(op, 0);
  const Value *yielded = op_operand(body->last, result);
  const Attr *map = linalg_map(context, op, linalg_input_count(op) + result);
  if (yielded->block != body || linalg_map(context, op, yielded->index) != map ||
      !is_permutation(map))
    return NULL;
  Value *operand = op_operand(op, yielded->index);
  return is_ranked_tensor(operand->type) &&
                 compatible_shapes(operand->type, result_type(op, result))
             ? operand
             : NULL;
}

static bool copies_buffer_to_itself(Context *context, const Op *op) {
  const Block *body = op_body(op, 0);
  return op->operand_count == 2 && body->last->operand_count == 1 &&
         op_operand(op, 0) == op_operand(op, 1) && op_operand(body->last, 0)->block == body &&
         linalg_map(context, op, 0) == linalg_map(context, op, 1);
}

static bool erase_copy(Rewriter *rw, Op *op, Value **operands) {
  const Block *body = op_body(op, 0);
  if (body->first != body->last)
    return match_failure(rw, op, "its body computes something");
  if (!op->result_count && !copies_buffer_to_itself(rw->context, op))
    return match_failure(rw, op, "it writes to a buffer");
  Value **copied = SCRATCH_ARRAY(rw, Value *, op->result_count);
  for (uint32_t i = 0; i < op->result_count; i++) {
    copied[i] = copied_operand(rw->context, op, i);
    if (!copied[i])
      return match_failure(rw, op, "result #%u is not an operand as it stands", i);
  }
  for (uint32_t i = 0; i < op->result_count; i++)
    copied[i] = cast_to(rw, copied[i], result_type(op, i));
  replace_op_with_values(rw, op, (ValueRange){copied, op->result_count});
  return true;
}

// More exact operand types must not turn a mismatch at run time into IR that does not verify.
static bool absorb_casts_if_consistent(Rewriter *rw, Op *op, Value **operands) {
  int64_t sizes[MAX_RANK];
  for (uint32_t loop = 0; loop < MAX_RANK; loop++)
    sizes[loop] = DYNAMIC_SIZE;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Value *exact = before_forgetting_cast(operands[i]);
    const Attr *map = linalg_map(rw->context, op, i);
    for (uint32_t axis = 0; axis < map->count; axis++) {
      int64_t size = (exact ? exact : operands[i])->type->shape[axis];
      const AffineExpr *subscript = map->exprs[axis];
      if (subscript->kind != AFFINE_DIM)
        return match_failure(rw, op, "a subscript is not a plain loop index");
      int64_t *known = &sizes[subscript->value];
      if (size != DYNAMIC_SIZE && *known != DYNAMIC_SIZE && size != *known)
        return match_failure(rw, op, "its operands' sizes disagree");
      *known = MAX(*known, size);
    }
  }
  return absorb_operand_casts(rw, op, operands);
}

#define ABSORB_CASTS                                                                               \
  PATTERN(ANY_OP, absorb_casts_if_consistent, "Works on the sources of casts that forget sizes.")

const Pattern linalg_generic_patterns[] = {
    PATTERN(LINALG_GENERIC, erase_copy, "An op that only copies its operands is those operands."),
    ABSORB_CASTS,
    {0},
};

static bool skip_overwritten_fill(Rewriter *rw, Op *op, Value **operands) {
  if (!defined_by(operands[1], LINALG_FILL))
    return match_failure(rw, op, "its output is not from another linalg.fill");
  set_operand(rw, op, 1, op_operand(operands[1]->op, 1));
  return true;
}

const Pattern linalg_fill_patterns[] = {
    PATTERN(LINALG_FILL, skip_overwritten_fill, "Of two fills in a row only the second matters."),
    ABSORB_CASTS,
    {0},
};
