// Written on vectors, because a loop that the compiler vectorizes falls back to scalar code when
// its output is one of its operands, as it mostly is here.
#include "tfhe/evaluate.h"
#include "tfhe/simd.h"

// out = left * left_factor + right * right_factor. Constant factors cost nothing once inlined.
ALWAYS_INLINE void combine(uint64_t *out, const uint64_t *left, uint64_t left_factor,
                           const uint64_t *right, uint64_t right_factor, size_t words) {
#pragma GCC unroll 4
  for (size_t i = 0; i < words / 2; i++)
    ((U64x2 *)out)[i] =
        ((const U64x2 *)left)[i] * left_factor + ((const U64x2 *)right)[i] * right_factor;
  if (words % 2)
    out[words - 1] = left[words - 1] * left_factor + right[words - 1] * right_factor;
}

void tfhe_add(uint64_t *out, const uint64_t *left, const uint64_t *right, size_t words) {
  combine(out, left, 1, right, 1, words);
}

void tfhe_subtract(uint64_t *out, const uint64_t *left, const uint64_t *right, size_t words) {
  combine(out, left, 1, right, UINT64_MAX, words);
}

void tfhe_negate(uint64_t *out, const uint64_t *in, size_t words) {
  combine(out, in, 0, in, UINT64_MAX, words);
}

void tfhe_multiply(uint64_t *out, const uint64_t *in, uint64_t factor, size_t words) {
  combine(out, in, 0, in, factor, words);
}
