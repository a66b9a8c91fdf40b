// The fold and the patterns of affine.apply.
#pragma once

#include "dialects/affine/affine.h"
#include "rewrite/pattern.h"

bool affine_fold_apply(Fold *fold, Op *op);
extern const Pattern affine_apply_patterns[];
