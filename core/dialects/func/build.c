#include "dialects/func/hooks.h"
#include "ir/symbols.h"
#include "rewrite/builder.h"

Attr *func_attrs_at(const Op *func, FuncSide side, uint32_t index) {
  const Attr *list = op_attr(func, func_attrs_name(side));
  return list && index < list->count && list->items[index]->count ? list->items[index] : NULL;
}

Attr *with_func_attrs(Context *context, Attr *attrs, FuncSide side, Attr *const *dictionaries,
                      uint32_t count) {
  bool any = false;
  for (uint32_t i = 0; i < count; i++)
    any |= dictionaries[i] && dictionaries[i]->count;
  if (!any)
    return dictionary_set(context, attrs, func_attrs_name(side), NULL);
  Attr *empty = intern_attr(context, &(Attr){.kind = ATTR_DICTIONARY});
  Attr **items = allocate(count, sizeof *items);
  for (uint32_t i = 0; i < count; i++)
    items[i] = dictionaries[i] ? dictionaries[i] : empty;
  Attr *list = array_attr(context, items, count);
  free(items);
  return dictionary_set(context, attrs, func_attrs_name(side), list);
}

void func_set_attr_at(Rewriter *rewriter, Op *func, FuncSide side, uint32_t index, const char *name,
                      Attr *value) {
  Context *context = rewriter->context;
  uint32_t count = func_side_count(func_type(func), side);
  Attr **dictionaries = SCRATCH_ARRAY(rewriter, Attr *, count);
  for (uint32_t i = 0; i < count; i++)
    dictionaries[i] = func_attrs_at(func, side, i);
  dictionaries[index] = dictionary_set(context, dictionaries[index], name, value);
  set_attrs(rewriter, func, with_func_attrs(context, func->attrs, side, dictionaries, count));
}

Op *build_func(Rewriter *rewriter, Name *name, Type *type, bool is_public) {
  Context *context = rewriter->context;
  Attr *visibility = is_public ? NULL : string_attr(context, text_of("private"));
  Attr *attrs = ATTRS(rewriter, {"sym_name", string_attr(context, name->text)},
                      {"function_type", type_attr(context, type)}, {"sym_visibility", visibility});
  Op *func = BUILD_OP(rewriter, FUNC_FUNC, .attrs = attrs);
  InsertPoint after = rewriter->at;
  build_block(rewriter, &func->regions[0], NULL, (TypeRange){type->members, type->input_count});
  rewriter->at = after;
  return func;
}

Op *build_call(Rewriter *rewriter, const Op *callee, Value *const *arguments) {
  Context *context = rewriter->context;
  const Type *type = func_type(callee);
  Attr *reference = symbol_ref_attr(context, symbol_name(context, callee));
  return BUILD_OP(rewriter, FUNC_CALL, .operands = {arguments, type->input_count},
                  .types = {function_results(type), function_result_count(type)},
                  .attrs = ATTRS(rewriter, {"callee", reference}));
}

Op *build_return(Rewriter *rewriter, Value *const *values, uint32_t count) {
  return BUILD_OP(rewriter, FUNC_RETURN, .operands = {values, count});
}
