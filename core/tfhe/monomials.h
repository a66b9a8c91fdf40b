// The spectra of powers of X, whole or not, without a transform.
//
// Each frequency of a spectrum is the value at a root exp(2 pi i e / 2N), for an odd e that follows
// from its place. So X^(m/4) is exp(2 pi i e m / 8N) there. The e of a place is the sum of a part
// for its *block* of neighbouring pairs and a part for its place in the block, which makes each
// value one product of two that are looked up.
#pragma once

#include "tfhe/fft.h"

#define MONOMIAL_BLOCK 16

typedef struct Monomials Monomials;

// Prepares those of one size, to be released with `free`. NULL if memory runs out.
Monomials *monomials_create(uint32_t log_size);

// X^(quarters / 4) * i^right_angles
typedef struct {
  uint32_t quarters, right_angles;
} Monomial;

// The value at pair p of block b is `monomial_of_block` for b times `within[p]`.
void monomial_within_block(Complex2 within[MONOMIAL_BLOCK], const Monomials *monomials,
                           Monomial monomial);
Complex2 monomial_of_block(const Monomials *monomials, Monomial monomial, size_t block);
// Writes all N/4 pairs.
void monomial_spectrum(Complex2 *spectrum, const Monomials *monomials, Monomial monomial);
