// 128-bit vectors on the compiler's vector extensions. The same source becomes WebAssembly SIMD,
// with or without fused multiply-add, native code, or scalar code where there are no vectors.
#pragma once

#include "support/base.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))

// They may lie at any address, and over memory of any type.
#define VECTOR_OF(T) T __attribute__((vector_size(16), aligned(1), may_alias))
typedef VECTOR_OF(double) F64x2;
typedef VECTOR_OF(uint64_t) U64x2;
typedef VECTOR_OF(uint32_t) U32x4;
typedef VECTOR_OF(uint8_t) U8x16;

ALWAYS_INLINE F64x2 f64x2_splat(double value) { return (F64x2){value, value}; }

// a * b + c
ALWAYS_INLINE F64x2 f64x2_multiply_add(F64x2 a, F64x2 b, F64x2 c) {
#ifdef __wasm_relaxed_simd__
  return __builtin_wasm_relaxed_madd_f64x2(a, b, c);
#else
  return a * b + c;
#endif
}

// c - a * b
ALWAYS_INLINE F64x2 f64x2_multiply_subtract(F64x2 a, F64x2 b, F64x2 c) {
#ifdef __wasm_relaxed_simd__
  return __builtin_wasm_relaxed_nmadd_f64x2(a, b, c);
#else
  return c - a * b;
#endif
}

// The nearest integers, ties to even, of values below 2^51.
ALWAYS_INLINE F64x2 f64x2_nearest(F64x2 x) {
#if defined(__wasm__) || defined(__SSE4_1__) || defined(__aarch64__)
  return (F64x2){__builtin_rint(x[0]), __builtin_rint(x[1])};
#else
  return (x + 0x1.8p52) - 0x1.8p52;
#endif
}

// x modulo 1, in [-1/2, 1/2].
ALWAYS_INLINE F64x2 f64x2_fraction(F64x2 x) { return x - f64x2_nearest(x); }

// Hides where a pointer came from. Otherwise LLVM rewrites a loop's addresses as sums that may
// wrap, and WebAssembly's loads cannot take their constant parts as offsets.
#define KEEP_AS_BASE(pointer) __asm__("" : "+r"(pointer))
