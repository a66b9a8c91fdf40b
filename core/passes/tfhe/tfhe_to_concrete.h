// What the two files of tfhe-to-concrete share.
#pragma once

#include "passes/pass.h"
#include "rewrite/conversion.h"

extern const PassDef tfhe_to_concrete_pass;

// For the tensor ops that name elements or axes.
extern const Pattern ciphertext_tensor_patterns[];

// A tensor of `type` whose every row is `row`. `sizes` are its dynamic sizes.
Value *build_repeated_row(Rewriter *rw, Type *type, Value *const *sizes, Value *row);
