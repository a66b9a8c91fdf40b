#include "tfhe/paired_product.h"

// Columns are summed this many at a time. With more, the sums and the factors would outnumber the
// registers.
#define COLUMNS_AT_ONCE 3

// A block of frequencies.
typedef struct {
  Complex2 *spectra;
  const Complex2 *gadgets;
  size_t stride, gadget_stride; // in pairs
  uint32_t levels;
  F64x2 first_weight, next_weight; // of a digit, and from one level to the next
  Complex2 half_sum, half_difference;
  Complex2 half_sums[MONOMIAL_BLOCK], half_differences[MONOMIAL_BLOCK];
} PairedBlock;

// Of the three gadgets, at one frequency.
typedef struct {
  F64x2 differ, sum, difference;
} Factors;

ALWAYS_INLINE Complex2 join_gadgets(const Complex2 *differ, const Complex2 *sum,
                                    const Complex2 *difference, Factors by) {
  return (Complex2){
      f64x2_multiply_subtract(difference->im, by.difference,
                              f64x2_multiply_subtract(sum->im, by.sum, differ->re * by.differ)),
      f64x2_multiply_add(difference->re, by.difference,
                         f64x2_multiply_add(sum->re, by.sum, differ->im * by.differ))};
}

// The term that needs no key: a polynomial, put together again from its digits, times `cosine`.
ALWAYS_INLINE Complex2 keyless_term(const Complex2 *digit, const PairedBlock *block, F64x2 cosine,
                                    uint32_t levels) {
  F64x2 weight = cosine * block->first_weight;
  Complex2 term = {digit->re * weight, digit->im * weight};
  for (uint32_t level = 1; level < levels; level++) {
    digit += block->stride;
    weight *= block->next_weight;
    term = (Complex2){f64x2_multiply_add(digit->re, weight, term.re),
                      f64x2_multiply_add(digit->im, weight, term.im)};
  }
  return term;
}

// Adds up the rows for one frequency of `count` neighbouring columns. `gadget` points at their
// first entry.
ALWAYS_INLINE void add_rows(Complex2 *sums, uint32_t count, const Complex2 *digit,
                            const Complex2 *gadget, const PairedBlock *block, Factors by,
                            uint32_t rows, uint32_t columns) {
  size_t stride = block->stride, gadget_stride = block->gadget_stride;
#pragma GCC unroll 1
  for (uint32_t row = 0; row < rows; row++, digit += stride, gadget += columns) {
    const Complex2 *second = gadget + gadget_stride, *third = second + gadget_stride;
    KEEP_AS_BASE(digit);
    KEEP_AS_BASE(gadget);
    KEEP_AS_BASE(second);
    KEEP_AS_BASE(third);
#pragma GCC unroll 3
    for (uint32_t i = 0; i < count; i++)
      sums[i] = complex_multiply_add(*digit, join_gadgets(gadget + i, second + i, third + i, by),
                                     sums[i]);
  }
}

// `columns` is a constant, so that the sums stay in registers.
ALWAYS_INLINE void multiply_columns(const PairedBlock *block, uint32_t columns, uint32_t levels) {
  Complex2 *spectra = block->spectra;
  const Complex2 *gadget = block->gadgets;
  size_t column_stride = levels * block->stride;
  uint32_t rows = columns * levels;
#pragma GCC unroll 1
  for (size_t i = 0; i < MONOMIAL_BLOCK; i++, spectra++, gadget += rows * columns) {
    Complex2 p = complex_multiply(block->half_sum, block->half_sums[i]);
    Complex2 q = complex_multiply(block->half_difference, block->half_differences[i]);
    Factors by = {q.re - p.re, p.im, q.im};
    Complex2 sums[TFHE_MAX_GLWE_DIMENSION + 1];
#pragma GCC unroll 3
    for (uint32_t first = 0; first < columns; first += COLUMNS_AT_ONCE) {
      uint32_t count = MIN(columns - first, COLUMNS_AT_ONCE);
#pragma GCC unroll 3
      for (uint32_t column = first; column < first + count; column++)
        sums[column] = keyless_term(spectra + column * column_stride, block, p.re, levels);
      add_rows(sums + first, count, spectra, gadget + first, block, by, rows, columns);
    }
    Complex2 twice = {p.re + p.re, p.im + p.im}, *out = spectra;
#pragma GCC unroll 7
    for (uint32_t column = 0; column < columns; column++, out += column_stride) {
      KEEP_AS_BASE(out);
      *out = complex_multiply(sums[column], twice);
    }
  }
}

NEVER_INLINE void multiply_block(const PairedBlock *block, uint32_t columns) {
  if (columns == 2 && block->levels == 1)
    multiply_columns(block, 2, 1);
  else if (columns == 2)
    multiply_columns(block, 2, block->levels);
  else if (columns == 3)
    multiply_columns(block, 3, block->levels);
  else if (columns == 4)
    multiply_columns(block, 4, block->levels);
  else if (columns == 5)
    multiply_columns(block, 5, block->levels);
  else if (columns == 6)
    multiply_columns(block, 6, block->levels);
  else
    multiply_columns(block, 7, block->levels);
}

void paired_multiply(Complex2 *spectra, const TfheKey *key, PairedMove move, uint32_t part,
                     uint32_t parts) {
  const GadgetShape *shape = &key->shape;
  size_t size = tfhe_polynomial_size(shape->ring), blocks = size / 4 / MONOMIAL_BLOCK;
  double weight = 1.0 / (UINT32_C(1) << key->spec.decomposition.base_log);
  const Complex2 *gadgets = tfhe_key_gadget(key, (size_t)move.pair * TFHE_GADGETS_PER_PAIR, 0);
  PairedBlock block;
  block.stride = gadget_stride(shape->ring) / 4;
  block.gadget_stride = gadget_pairs(shape);
  block.levels = key->spec.decomposition.levels;
  // Like the gadgets, this is halved, and scaled for the inverse transform.
  block.first_weight = f64x2_splat(weight / (double)size);
  block.next_weight = f64x2_splat(weight);
  monomial_within_block(block.half_sums, key->monomials, move.half_sum);
  monomial_within_block(block.half_differences, key->monomials, move.half_difference);
  for (size_t i = blocks * part / parts; i < blocks * (part + 1) / parts; i++) {
    block.spectra = spectra + i * MONOMIAL_BLOCK;
    block.gadgets = gadgets + i * MONOMIAL_BLOCK * shape->rows * shape->columns;
    block.half_sum = monomial_of_block(key->monomials, move.half_sum, i);
    block.half_difference = monomial_of_block(key->monomials, move.half_difference, i);
    multiply_block(&block, shape->columns);
  }
}
