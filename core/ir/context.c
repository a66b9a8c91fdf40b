#include "ir/op.h"

void extend_dialects(Context *context, const Dialect *const *dialects) {
  context->dialects = dialects;
  uint32_t dialect_count = 0;
  while (dialects[dialect_count])
    dialect_count++;
  VEC_EXTEND_TO(&context->op_infos, dialect_count);
  context->next_unregistered_kind = FIRST_KIND(dialect_count);
}

Context *context_create(const Dialect *const *dialects) {
  Context *context = allocate_zeroed(1, sizeof(Context));
  extend_dialects(context, dialects);
  context->index = intern_type(context, &(Type){.kind = TYPE_INDEX, .width = 64});
  context->i1 = integer_type(context, 1);
  context->i32 = integer_type(context, 32);
  context->i64 = integer_type(context, 64);
  context->unit = intern_attr(context, &(Attr){.kind = ATTR_UNIT});
  return context;
}

void context_destroy(Context *context) {
  set_free(&context->names);
  set_free(&context->types);
  set_free(&context->attrs);
  set_free(&context->affine_exprs);
  VEC_FOR_EACH (rows, &context->op_infos)
    VEC_FREE(rows);
  VEC_FREE(&context->op_infos);
  VEC_FREE(&context->key_reasons);
  map_free(&context->parameter_infos);
  map_free(&context->stand_in_infos);
  VEC_FREE(&context->locations);
  map_free(&context->weight_norms);
  map_free(&context->weight_repeats);
  map_free(&context->resources);
  diagnostics_free(&context->diagnostics);
  arena_free(&context->arena);
  free(context);
}

static bool same_name(const void *name, const void *text) {
  return text_equal(((const Name *)name)->text, *(const Text *)text);
}

Name *intern_name(Context *context, Text text) {
  uint32_t hash = hash_bytes(0, text.data, text.length);
  Name *name = set_find(&context->names, hash, &text, same_name);
  if (!name) {
    name = ARENA_NEW(&context->arena, Name);
    name->text = text_copy(&context->arena, text);
    set_add(&context->names, hash, name);
  }
  return name;
}
