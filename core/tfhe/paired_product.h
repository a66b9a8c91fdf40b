// The product by which a paired key makes the moves of two of its bits at once.
//
// For bits s and t with the moves a and b, let p = (a + b)/2 and q = (a - b)/2. Then X^(sa + tb) is
// X^p times one of X^p, X^-p, X^q and X^-q. At a frequency, where X^p = cos p + i sin p, it is
//
//   X^p (cos p + (s xor t) (cos q - cos p) + (s + t - 1) i sin p + (s - t) i sin q).
//
// The key has a gadget for half of each of those three functions of the bits. Twice their factors,
// with X^p, are polynomials with whole coefficients, as the torus requires. And without X^p they
// are real or imaginary, so joining the three gadgets takes half the work that monomials would.
#pragma once

#include "tfhe/key.h"

typedef struct {
  uint32_t pair;                      // of the key's bits
  Monomial half_sum, half_difference; // X^p and X^q
} PairedMove;

// What the gadget with this number encrypts. The last bit of an odd key is paired with a 0.
static inline double paired_message(const uint32_t *bits, uint32_t count, uint32_t gadget) {
  uint32_t first = gadget / TFHE_GADGETS_PER_PAIR * 2;
  double s = bits[first], t = first + 1 < count ? bits[first + 1] : 0;
  return (double[]){s + t - 2 * s * t, s + t - 1, s - t}[gadget % TFHE_GADGETS_PER_PAIR] / 2;
}

// Takes the spectra of a ciphertext's digits, and leaves that of each polynomial of the moved
// ciphertext in the place of its first digit. It does one of `parts` parts of the frequencies.
void paired_multiply(Complex2 *spectra, const TfheKey *key, PairedMove move, uint32_t part,
                     uint32_t parts);
