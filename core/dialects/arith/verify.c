#include "dialects/arith/hooks.h"
#include "ir/spelling.h"

// Why `arith.constant` cannot hold `value` as a `type`, or NULL if it can.
static const char *constant_fault(const Attr *value, const Type *type) {
  switch (value->kind) {
  case ATTR_INTEGER:
  case ATTR_FLOAT:
  case ATTR_DENSE:
  case ATTR_DENSE_STRINGS:
  case ATTR_DENSE_RESOURCE:
  case ATTR_SPARSE:
    break;
  default:
    return "value must be an integer, float, or elements attribute";
  }
  if (value->type != type)
    return "value and result must have the same type";
  if (type->kind == TYPE_INTEGER && !is_signless(type))
    return "integer return type must be signless";
  return type->scalable_axes && !value->splat ? "value of a scalable vector must be a splat" : NULL;
}

bool arith_verify_constant(Context *context, Op *op) {
  const char *fault = constant_fault(op_attr(op, "value"), result_type(op, 0));
  return !fault || op_error(context, op, "%s", fault);
}

Op *arith_make_constant(Context *context, Attr *value, Type *type, Loc loc) {
  return constant_fault(value, type) ? NULL
                                     : make_constant_op(context, ARITH_CONSTANT, value, type, loc);
}

static const char *element_fault(OpKind kind, const Type *from, const Type *to) {
  switch (kind) {
  case ARITH_EXTSI:
  case ARITH_EXTUI:
  case ARITH_EXTF:
  case ARITH_SCALING_EXTF:
    return to->width > from->width ? NULL : "the result must be wider";
  case ARITH_TRUNCI:
  case ARITH_TRUNCF:
  case ARITH_SCALING_TRUNCF:
    return to->width < from->width ? NULL : "the result must be narrower";
  case ARITH_INDEX_CAST:
  case ARITH_INDEX_CASTUI:
    return to->kind != from->kind ? NULL : "exactly one must be of index type";
  case ARITH_BITCAST:
    return to->width == from->width ? NULL : "their widths differ";
  default:
    return NULL;
  }
}

static const char *shape_fault(const Type *from, const Type *to) {
  if (!is_shaped(from) && !is_shaped(to))
    return NULL;
  if (from->kind != to->kind || from->scalable_axes != to->scalable_axes ||
      !(from->unranked || to->unranked || same_shape(from, to)))
    return "their shapes differ";
  bool same_encoding = !is_ranked_tensor(from) || to->unranked || from->layout == to->layout;
  return same_encoding ? NULL : "their encodings differ";
}

bool arith_verify_cast(Context *context, Op *op) {
  Type *to = result_type(op, 0);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Type *from = operand_type(op, i);
    bool is_scale = i > 0;
    const char *fault = is_scale && !is_shaped(from) ? NULL : shape_fault(from, to);
    if (!fault && !is_scale)
      fault = element_fault(op->kind, element_type(from), element_type(to));
    if (fault)
      return op_error(context, op,
                      "operand type '%s' and result type '%s' are cast incompatible: %s",
                      type_text(context, from), type_text(context, to), fault);
  }
  return true;
}

bool arith_verify_select(Context *context, Op *op) {
  Type *condition = operand_type(op, 0);
  Type *mask = with_element_type(context, result_type(op, 0), context->i1);
  return condition == context->i1 || condition == mask ||
         op_error(context, op, "condition '%s' is neither i1 nor of the shape of the result, '%s'",
                  type_text(context, condition), type_text(context, result_type(op, 0)));
}
