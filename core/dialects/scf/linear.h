// Index values as sums of multiples of other values, found through arith ops and affine.apply.
#pragma once

#include "dialects/tensor/mixed.h"

// No number in a sum is larger, so that a product of two cannot overflow.
#define MAX_LINEAR_MAGNITUDE (INT64_C(1) << 31)
enum { MAX_LINEAR_TERMS = 8 };

typedef struct {
  Value *value;
  int64_t coefficient; // not 0
} LinearTerm;

typedef struct {
  uint32_t count;
  LinearTerm terms[MAX_LINEAR_TERMS]; // of distinct values
  int64_t constant;
} LinearSum;

static inline bool is_modest(int64_t number) {
  return number >= -MAX_LINEAR_MAGNITUDE && number <= MAX_LINEAR_MAGNITUDE;
}

// The terms are block arguments and values from outside `scope`. False if there is no such sum, or
// none that is short and modest.
bool linearize(LinearSum *sum, Mixed index, const Op *scope);
bool same_terms(const LinearSum *a, const LinearSum *b);
// `part` has some of the terms of `sum`, with the same coefficients.
void subtract_sum(LinearSum *sum, const LinearSum *part);
Mixed build_linear_sum(Rewriter *rw, const LinearSum *sum);
