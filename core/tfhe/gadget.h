// External products: cut polynomials into digits, and multiply them into a *gadget*, a matrix of
// spectra with a row for each polynomial and level.
//
// Here a torus element is a double in [-1/2, 1/2], and a GLWE ciphertext is its k + 1 polynomials,
// the body last, `gadget_stride` doubles apart. A gadget holds all its entries for one frequency
// together, so a product reads it once from end to end.
#pragma once

#include "tfhe/fft.h"
#include "tfhe/parameters.h"

// A cache line more than N, so that polynomials do not compete for the same cache sets, and a
// rotation can read one coefficient past the end.
static inline size_t gadget_stride(TfheRing ring) { return tfhe_polynomial_size(ring) + 8; }
static inline size_t gadget_glwe_doubles(TfheRing ring) {
  return (ring.glwe_dimension + 1) * gadget_stride(ring);
}

static inline size_t spectrum_pairs(TfheRing ring) { return tfhe_polynomial_size(ring) / 4; }

static inline double torus_from_word(uint64_t word) { return (double)(int64_t)word * 0x1p-64; }
static inline uint64_t torus_to_word(double value) {
  return (uint64_t)(int64_t)(value * 0x1p63) << 1;
}

typedef struct {
  const Fft *fft;
  TfheRing ring;
  uint32_t rows, columns;
} GadgetShape;

static inline size_t gadget_pairs(const GadgetShape *shape) {
  return (size_t)shape->rows * shape->columns << (shape->ring.log_size - 2);
}

// Returns memory aligned to a cache line, to be released with `free`, or NULL if there is none.
void *gadget_allocate(uint64_t doubles);

// Folded polynomials and spectra lie `gadget_stride` doubles apart too.
static inline Complex2 *gadget_spectrum(Complex2 *spectra, TfheRing ring, size_t index) {
  return spectra + index * (gadget_stride(ring) / 4);
}

// Writes the spectrum of a polynomial times `scale`.
void gadget_transform(Complex2 *spectrum, const double *polynomial, const GadgetShape *shape,
                      double scale);

// Sets one entry, scaled so that products come out of `fft_inverse` as they are.
void gadget_set(Complex2 *gadget, const GadgetShape *shape, uint32_t row, uint32_t column,
                const Complex2 *spectrum);
// Sets a whole row from a GLWE ciphertext. It needs one spectrum of scratch memory.
void gadget_set_row(Complex2 *gadget, const GadgetShape *shape, uint32_t row, const double *glwe,
                    Complex2 *scratch);

// Reads a row back as a GLWE ciphertext. It needs a spectrum of scratch memory for each column.
void gadget_get_row(double *glwe, const Complex2 *gadget, const GadgetShape *shape, uint32_t row,
                    Complex2 *scratch);

// Writes the spectra of the digits of plus * X^rotation - minus, one for each level. `rotation` is
// below 2N. It overwrites the spare coefficient of `plus`.
void gadget_decompose(Complex2 *digits, const GadgetShape *shape, TfheDecomposition decomposition,
                      double *plus, uint32_t rotation, const double *minus);

// The same for the polynomial of which `digits` holds the spectrum, as a product leaves it.
void gadget_decompose_product(Complex2 *digits, const GadgetShape *shape,
                              TfheDecomposition decomposition);

// products[c] = the sum over r of spectra[r] * gadget[r][c]. `products` may be `spectra`.
void gadget_multiply(Complex2 *products, const Complex2 *spectra, const Complex2 *gadget,
                     const GadgetShape *shape);
// The same in place, for one of `parts` even parts of the frequencies. Product c takes the place of
// spectrum c * spacing.
void gadget_multiply_part(Complex2 *spectra, uint32_t spacing, const Complex2 *gadget,
                          const GadgetShape *shape, uint32_t part, uint32_t parts);

// Rounds a folded polynomial to multiples of 2^-bits, modulo 1.
void gadget_round(Complex2 *folded, TfheRing ring, uint32_t bits);

// Transforms the products back, which destroys them, and adds them to a GLWE ciphertext. If they
// are known to be multiples of 2^-exact_bits, they are rounded to that; pass 0 if not.
void gadget_accumulate(double *glwe, Complex2 *products, const GadgetShape *shape,
                       uint32_t exact_bits);
void gadget_accumulate_column(double *polynomial, Complex2 *product, const GadgetShape *shape,
                              uint32_t exact_bits);

// glwe += ggsw * (other * X^rotation - glwe): the second choice if the GGSW's bit is set. `other`
// may be `glwe`, and `scratch` has a spectrum for each row.
void gadget_select(double *glwe, double *other, uint32_t rotation, const Complex2 *ggsw,
                   const GadgetShape *shape, TfheDecomposition decomposition, Complex2 *scratch);

// Writes the LWE ciphertext, under the big key, of one coefficient.
void gadget_extract(uint64_t *out, const double *glwe, TfheRing ring, uint32_t coefficient);
