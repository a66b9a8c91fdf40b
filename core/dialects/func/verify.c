#include "dialects/func/hooks.h"
#include "ir/spelling.h"
#include "ir/symbols.h"
#include "ir/verifier.h"

static bool verify_attr_list(Context *context, Op *op, FuncSide side) {
  const Attr *list = op_attr(op, func_attrs_name(side));
  if (!list)
    return true;
  const char *what = side == FUNC_ARGUMENTS ? "arguments" : "results";
  uint32_t count = func_side_count(func_type(op), side);
  if (list->count != count)
    return op_error(context, op, "has %u %s, but '%s' has %u entries", count, what,
                    func_attrs_name(side), list->count);
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = 0; j < list->items[i]->count; j++) {
      Text name = list->items[i]->names[j]->text;
      if (!memchr(name.data, '.', name.length))
        return op_error(context, op, "%s may only have dialect attributes, but '%s' has no prefix",
                        what, name.data);
    }
  return true;
}

bool func_verify(Context *context, Op *op) {
  if (!verify_attr_list(context, op, FUNC_ARGUMENTS) ||
      !verify_attr_list(context, op, FUNC_RESULTS))
    return false;
  const Block *entry = op_body(op, 0);
  if (!entry)
    return !symbol_is_public(op) ||
           op_error(context, op, "symbol declaration cannot have public visibility");
  const Type *type = func_type(op);
  if (entry->argument_count != type->input_count)
    return op_error(context, op, "entry block must have %u arguments to match function signature",
                    type->input_count);
  for (uint32_t i = 0; i < type->input_count; i++)
    if (entry->arguments[i]->type != type->members[i])
      return op_error(context, op, "entry block argument #%u is '%s', but the signature has '%s'",
                      i, type_text(context, entry->arguments[i]->type),
                      type_text(context, type->members[i]));
  return true;
}

// A function may be looked at before it has been verified. NULL if it is not a sound one.
static Type *declared_type(const Op *func) {
  const Attr *type = func && func->kind == FUNC_FUNC ? op_attr(func, "function_type") : NULL;
  return type && type->kind == ATTR_TYPE && type->type->kind == TYPE_FUNCTION ? type->type : NULL;
}

bool func_verify_return(Context *context, Op *op) {
  const Type *type = declared_type(op_parent(op));
  if (!type)
    return op_error(context, op, "expects parent op 'func.func'");
  if (op->operand_count != function_result_count(type))
    return op_error(context, op, "has %u operands, but enclosing function (@%s) returns %u",
                    op->operand_count, func_name(op_parent(op)), function_result_count(type));
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (operand_type(op, i) != function_results(type)[i])
      return error_at(context, op->loc,
                      "type of return operand %u ('%s') doesn't match function result type ('%s') "
                      "in function @%s",
                      i, type_text(context, operand_type(op, i)),
                      type_text(context, function_results(type)[i]), func_name(op_parent(op)));
  return true;
}

// The call's arguments are its operands from `first` on.
static bool verify_call_types(Context *context, Op *op, uint32_t first, const Type *callee) {
  if (op->operand_count - first != callee->input_count)
    return op_error(context, op, "incorrect number of operands for callee: %u, not %u",
                    op->operand_count - first, callee->input_count);
  for (uint32_t i = 0; i < callee->input_count; i++)
    if (operand_type(op, first + i) != callee->members[i])
      return op_error(context, op,
                      "operand type mismatch: expected operand type '%s', but provided '%s' for "
                      "operand number %u",
                      type_text(context, callee->members[i]),
                      type_text(context, operand_type(op, first + i)), i);
  if (op->result_count != function_result_count(callee))
    return op_error(context, op, "incorrect number of results for callee: %u, not %u",
                    op->result_count, function_result_count(callee));
  for (uint32_t i = 0; i < op->result_count; i++)
    if (result_type(op, i) != function_results(callee)[i])
      return op_error(
          context, op, "result type mismatch at index %u: the callee gives '%s', not '%s'", i,
          type_text(context, function_results(callee)[i]), type_text(context, result_type(op, i)));
  return true;
}

// NULL after an error.
static Type *referenced_type(Context *context, Op *op, Verifier *verifier, const char *property) {
  const Attr *reference = op_attr(op, property);
  Type *type = declared_type(verifier_lookup(verifier, op, reference));
  if (!type)
    op_error(context, op, "'%s' does not reference a valid function",
             reference->names[0]->text.data);
  return type;
}

bool func_verify_call(Context *context, Op *op, Verifier *verifier) {
  const Type *callee = referenced_type(context, op, verifier, "callee");
  return callee && verify_call_types(context, op, 0, callee);
}

bool func_verify_indirect_call(Context *context, Op *op) {
  return verify_call_types(context, op, 1, operand_type(op, 0));
}

bool func_verify_constant(Context *context, Op *op, Verifier *verifier) {
  Type *type = referenced_type(context, op, verifier, "value");
  return type && (type == result_type(op, 0) ||
                  op_error(context, op, "has type '%s', but the function has type '%s'",
                           type_text(context, result_type(op, 0)), type_text(context, type)));
}
