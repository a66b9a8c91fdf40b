// The func dialect: functions, calls and returns.
#pragma once

#include "dialects/dialects.h"

enum {
  FUNC_FUNC = FIRST_KIND(DIALECT_FUNC),
  FUNC_RETURN,
  FUNC_CALL,
  FUNC_CALL_INDIRECT,
  FUNC_CONSTANT,
};

// For a verified op with the FUNCTION trait.
static inline Type *func_type(const Op *func) { return op_attr(func, "function_type")->type; }
static inline const char *func_name(const Op *func) {
  return op_attr(func, "sym_name")->bytes.data;
}

// Which of a function's two lists of attribute dictionaries is meant.
typedef enum { FUNC_ARGUMENTS, FUNC_RESULTS } FuncSide;

// The dictionary of one argument or result, or NULL if it is empty. Read it with `dictionary_get`.
Attr *func_attrs_at(const Op *func, FuncSide side, uint32_t index);
// `attrs`, which are a function's, with one dictionary (or NULL) for each argument or result. The
// list is left out if all are empty. Hand the result to the rewriter, or to a new op.
Attr *with_func_attrs(Context *context, Attr *attrs, FuncSide side, Attr *const *dictionaries,
                      uint32_t count);
