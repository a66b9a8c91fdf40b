#include "passes/parameters/rekeys.h"

#include "dialects/tensor/tensor.h"
#include "dialects/tfhe/tfhe.h"
#include "rewrite/builder.h"

bool can_rekey(const Op *lookup) {
  if (lookup->kind != TFHE_MULTI_BOOTSTRAP_GLWE)
    return lookup->kind == TFHE_BOOTSTRAP_GLWE;
  for (const Use *use = op_result(lookup, 0)->uses; use; use = use->next)
    if (use->owner->kind != TENSOR_EXTRACT)
      return false;
  return true;
}

static void rekey_value(Rewriter *rw, Value *value, Type *own_type, Attr *key) {
  rw->at = after_op(value->op);
  rw->loc = value->op->loc;
  Attr *attrs = ATTRS(rw, {"key", key}, {TFHE_REKEY, rw->context->unit});
  Value *switched = BUILD_WITH(rw, TFHE_KEYSWITCH_GLWE, value->type, attrs, value);
  replace_uses_except(rw, value, switched, switched->op);
  set_type(rw, value, own_type);
}

void add_rekey(Rewriter *rw, Op *lookup, Attr *key) {
  Value *result = op_result(lookup, 0);
  Type *own_type = glwe_type(rw->context, key_attr_fields(key).input);
  if (lookup->kind == TFHE_BOOTSTRAP_GLWE) {
    rekey_value(rw, result, own_type, key);
    return;
  }
  set_type(rw, result, with_element_type(rw->context, result->type, own_type));
  for (Use *use = result->uses; use && !rw->failed; use = use->next)
    rekey_value(rw, op_result(use->owner, 0), own_type, key);
}

static WalkResult remove_rekey(Op *op, void *rewriter) {
  Rewriter *rw = rewriter;
  bool switches = op->kind == TFHE_KEYSWITCH_GLWE || op->kind == TFHE_BATCHED_KEYSWITCH_GLWE;
  if (!switches || !op_attr(op, TFHE_REKEY))
    return WALK_ADVANCE;
  begin_step(rw, "remove keyswitch between big keys", op);
  replace_op(rw, op, op_operand(op, 0));
  return end_step(rw) ? WALK_ADVANCE : WALK_STOP;
}

bool remove_rekeys(Rewriter *rw, Op *root) { return walk_post_order(root, remove_rekey, rw); }
