// The negacyclic Fourier transform: products of spectra are products modulo X^N + 1.
//
// A polynomial is first *folded* into N/2 complex numbers, c[j] + i c[j + N/2], which is its
// remainder modulo X^(N/2) - i. The transform then splits that modulus into linear factors, so the
// twist lies in the twiddles. Spectra stay in the order that this leaves.
#pragma once

#include "tfhe/simd.h"

// Two neighbouring complex numbers.
typedef struct {
  F64x2 re, im;
} Complex2;

typedef struct Fft Fft;

// Prepares the transform of one size, to be released with `free`. NULL if memory runs out.
Fft *fft_create(uint32_t log_size);

// Both transform N/4 pairs in place. The inverse gives N/2 times what the forward one was given.
void fft_forward(const Fft *fft, Complex2 *data);
void fft_inverse(const Fft *fft, Complex2 *data);

// The e for which this place of a spectrum holds the value at exp(2 pi i e / 2N).
uint32_t fft_root_exponent(uint32_t log_size, uint32_t pair, uint32_t lane);

// Where coefficient `index` lies, counted in doubles, in a folded polynomial of this size.
static inline uint32_t fft_folded_index(uint32_t index, uint32_t size) {
  uint32_t position = index % (size / 2);
  return position / 2 * 4 + (index >= size / 2 ? 2 : 0) + position % 2;
}

ALWAYS_INLINE Complex2 complex_add(Complex2 a, Complex2 b) {
  return (Complex2){a.re + b.re, a.im + b.im};
}

ALWAYS_INLINE Complex2 complex_subtract(Complex2 a, Complex2 b) {
  return (Complex2){a.re - b.re, a.im - b.im};
}

ALWAYS_INLINE Complex2 complex_scale(Complex2 a, double factor) {
  return (Complex2){a.re * factor, a.im * factor};
}

// a times the conjugate of b
ALWAYS_INLINE Complex2 complex_multiply_conjugate(Complex2 a, Complex2 b) {
  return (Complex2){f64x2_multiply_add(a.im, b.im, a.re * b.re),
                    f64x2_multiply_subtract(a.re, b.im, a.im * b.re)};
}

ALWAYS_INLINE Complex2 complex_multiply(Complex2 a, Complex2 b) {
  return (Complex2){f64x2_multiply_subtract(a.im, b.im, a.re * b.re),
                    f64x2_multiply_add(a.im, b.re, a.re * b.im)};
}

// a * b + c
ALWAYS_INLINE Complex2 complex_multiply_add(Complex2 a, Complex2 b, Complex2 c) {
  return (Complex2){f64x2_multiply_subtract(a.im, b.im, f64x2_multiply_add(a.re, b.re, c.re)),
                    f64x2_multiply_add(a.im, b.re, f64x2_multiply_add(a.re, b.im, c.im))};
}
