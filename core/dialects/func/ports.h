// Changes what a function takes and gives, and leaves the rest of its body as it is. The caller
// then sets the function's type.
#pragma once

#include "rewrite/rewriter.h"

typedef struct {
  Value *(*build)(Rewriter *rw, Value *value, const void *data);
  const void *data;
} PortAdapter;

// The argument gets the type `outer`, and its users get what the adapter builds from it at the
// insertion point.
void adapt_argument(Rewriter *rw, Op *function, uint32_t index, Type *outer, PortAdapter adapter);
// Every return gives what the adapter builds from its operand `index`.
void adapt_result(Rewriter *rw, Op *function, uint32_t index, PortAdapter adapter);
