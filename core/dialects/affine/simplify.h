// The fold and the patterns of affine.apply.
#pragma once

#include "dialects/affine/affine.h"
#include "rewrite/pattern.h"

// As `affine_binary`, and a sum of multiples of distinct terms if the operands are.
AffineExpr *affine_flattened_binary(Context *context, AffineKind kind, AffineExpr *lhs,
                                    AffineExpr *rhs);

bool affine_fold_apply(Fold *fold, Op *op);
extern const Pattern affine_apply_patterns[];
