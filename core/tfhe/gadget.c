#include "tfhe/gadget.h"

#define CACHE_LINE 64

void *gadget_allocate(uint64_t doubles) {
  if (doubles > (SIZE_MAX - CACHE_LINE) / sizeof(double))
    return NULL;
  size_t lines = ((size_t)doubles * sizeof(double) + CACHE_LINE - 1) / CACHE_LINE;
  return aligned_alloc(CACHE_LINE, lines * CACHE_LINE);
}

void gadget_transform(Complex2 *spectrum, const double *polynomial, const GadgetShape *shape,
                      double scale) {
  size_t pairs = spectrum_pairs(shape->ring);
  const F64x2 *halves = (const F64x2 *)polynomial;
  for (size_t i = 0; i < pairs; i++)
    spectrum[i] = complex_scale((Complex2){halves[i], halves[pairs + i]}, scale);
  fft_forward(shape->fft, spectrum);
}

void gadget_set(Complex2 *gadget, const GadgetShape *shape, uint32_t row, uint32_t column,
                const Complex2 *spectrum) {
  size_t pairs = spectrum_pairs(shape->ring), step = (size_t)shape->rows * shape->columns;
  double scale = 0.5 / (double)pairs;
  gadget += row * shape->columns + column;
  for (size_t i = 0; i < pairs; i++, gadget += step)
    *gadget = complex_scale(spectrum[i], scale);
}

void gadget_set_row(Complex2 *gadget, const GadgetShape *shape, uint32_t row, const double *glwe,
                    Complex2 *scratch) {
  for (uint32_t column = 0; column < shape->columns; column++) {
    gadget_transform(scratch, glwe + column * gadget_stride(shape->ring), shape, 1);
    gadget_set(gadget, shape, row, column, scratch);
  }
}

void gadget_get_row(double *glwe, const Complex2 *gadget, const GadgetShape *shape, uint32_t row,
                    Complex2 *scratch) {
  for (size_t i = 0; i < spectrum_pairs(shape->ring); i++)
    for (uint32_t column = 0; column < shape->columns; column++)
      gadget_spectrum(scratch, shape->ring, column)[i] =
          gadget[(i * shape->rows + row) * shape->columns + column];
  memset(glwe, 0, gadget_glwe_doubles(shape->ring) * sizeof *glwe);
  gadget_accumulate(glwe, scratch, shape, 0);
}

// A stretch of a rotated polynomial in which neither half wraps round.
typedef struct {
  const F64x2 *re, *im;
  double re_sign, im_sign;
} RotatedStretch;

static RotatedStretch stretch_at(const double *polynomial, uint32_t size, uint32_t source) {
  uint32_t upper = source + size / 2;
  return (RotatedStretch){(const F64x2 *)(polynomial + (source & (size - 1))),
                          (const F64x2 *)(polynomial + (upper & (size - 1))),
                          source & size ? -1 : 1, upper & size ? -1 : 1};
}

// Rounding to nearest, level by level, gives digits of mean zero. Any other mean would add up over
// the coefficients of a circuit-bootstrapped row, whose errors are nearly all equal.
ALWAYS_INLINE void write_digits(Complex2 *digits, Complex2 rest, TfheRing ring, uint32_t levels,
                                double base) {
  for (uint32_t level = 0; level < levels; level++) {
    Complex2 digit = {f64x2_nearest(rest.re), f64x2_nearest(rest.im)};
    *gadget_spectrum(digits, ring, level) = digit;
    rest = complex_scale(complex_subtract(rest, digit), base);
  }
}

ALWAYS_INLINE void decompose_pairs(Complex2 *digits, size_t count, const RotatedStretch *from,
                                   const F64x2 *minus, TfheRing ring, uint32_t levels,
                                   double base) {
  const F64x2 *re = from->re, *im = from->im;
  F64x2 re_sign = f64x2_splat(from->re_sign), im_sign = f64x2_splat(from->im_sign);
  size_t pairs = spectrum_pairs(ring);
#pragma GCC unroll 1
  for (Complex2 *end = digits + count; digits != end; digits++, re++, im++, minus++) {
    KEEP_AS_BASE(digits);
    // The fused multiply-subtract gives the negative of the difference, and the factor -base puts
    // the sign right.
    Complex2 rest = {f64x2_fraction(f64x2_multiply_subtract(*re, re_sign, minus[0])) * -base,
                     f64x2_fraction(f64x2_multiply_subtract(*im, im_sign, minus[pairs])) * -base};
    write_digits(digits, rest, ring, levels, base);
  }
}

NEVER_INLINE void decompose_stretch(Complex2 *digits, size_t count, const RotatedStretch *from,
                                    const F64x2 *minus, TfheRing ring,
                                    TfheDecomposition decomposition) {
  double base = (double)(UINT32_C(1) << decomposition.base_log);
  if (decomposition.levels == 1)
    decompose_pairs(digits, count, from, minus, ring, 1, base);
  else if (decomposition.levels == 2)
    decompose_pairs(digits, count, from, minus, ring, 2, base);
  else
    decompose_pairs(digits, count, from, minus, ring, decomposition.levels, base);
}

void gadget_decompose(Complex2 *digits, const GadgetShape *shape, TfheDecomposition decomposition,
                      double *plus, uint32_t rotation, const double *minus) {
  TfheRing ring = shape->ring;
  uint32_t size = tfhe_polynomial_size(ring);
  // After an odd rotation, one vector straddles the end.
  plus[size] = -plus[0];
  uint32_t wrap = (rotation % (size / 2) + 1) / 2;
  RotatedStretch before = stretch_at(plus, size, 2 * size - rotation);
  RotatedStretch after = stretch_at(plus, size, 2 * size - rotation + 2 * wrap);
  decompose_stretch(digits, wrap, &before, (const F64x2 *)minus, ring, decomposition);
  decompose_stretch(digits + wrap, spectrum_pairs(ring) - wrap, &after, (const F64x2 *)minus + wrap,
                    ring, decomposition);
  for (uint32_t level = 0; level < decomposition.levels; level++)
    fft_forward(shape->fft, gadget_spectrum(digits, ring, level));
}

ALWAYS_INLINE void decompose_in_place(Complex2 *digits, TfheRing ring, uint32_t levels,
                                      double base) {
#pragma GCC unroll 1
  for (Complex2 *end = digits + spectrum_pairs(ring); digits != end; digits += 2) {
    KEEP_AS_BASE(digits);
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
      Complex2 torus = {f64x2_fraction(digits[i].re), f64x2_fraction(digits[i].im)};
      write_digits(digits + i, complex_scale(torus, base), ring, levels, base);
    }
  }
}

void gadget_decompose_product(Complex2 *digits, const GadgetShape *shape,
                              TfheDecomposition decomposition) {
  double base = (double)(UINT32_C(1) << decomposition.base_log);
  fft_inverse(shape->fft, digits);
  if (decomposition.levels == 1)
    decompose_in_place(digits, shape->ring, 1, base);
  else if (decomposition.levels == 2)
    decompose_in_place(digits, shape->ring, 2, base);
  else
    decompose_in_place(digits, shape->ring, decomposition.levels, base);
  for (uint32_t level = 0; level < decomposition.levels; level++)
    fft_forward(shape->fft, gadget_spectrum(digits, shape->ring, level));
}

// Columns are summed this many at a time. With more, the sums and one row's entries would outnumber
// the registers.
#define COLUMNS_AT_ONCE 3

// Sums over the rows for one frequency of `count` neighbouring columns. `gadget` points at their
// first entry.
ALWAYS_INLINE void sum_rows(Complex2 *sums, uint32_t count, const Complex2 *factor, size_t stride,
                            const Complex2 *gadget, uint32_t rows, uint32_t columns) {
  KEEP_AS_BASE(factor);
  KEEP_AS_BASE(gadget);
#pragma GCC unroll 3
  for (uint32_t column = 0; column < count; column++)
    sums[column] = complex_multiply(*factor, gadget[column]);
#pragma GCC unroll 1
  for (uint32_t row = 1; row < rows; row++) {
    factor += stride;
    gadget += columns;
    KEEP_AS_BASE(factor);
    KEEP_AS_BASE(gadget);
#pragma GCC unroll 3
    for (uint32_t column = 0; column < count; column++)
      sums[column] = complex_multiply_add(*factor, gadget[column], sums[column]);
  }
}

// Some frequencies of a product.
typedef struct {
  Complex2 *products;
  const Complex2 *spectra, *gadget;
  size_t pairs;
  size_t stride, product_stride; // in pairs
} ProductPart;

// `columns` is a constant, so that the sums stay in registers.
ALWAYS_INLINE void multiply_columns(ProductPart part, uint32_t rows, uint32_t columns) {
  Complex2 *products = part.products;
  const Complex2 *spectra = part.spectra, *gadget = part.gadget;
#pragma GCC unroll 1
  for (const Complex2 *end = spectra + part.pairs; spectra != end; spectra++, products++) {
    Complex2 sums[TFHE_MAX_GLWE_DIMENSION + 1];
#pragma GCC unroll 3
    for (uint32_t first = 0; first < columns; first += COLUMNS_AT_ONCE)
      sum_rows(sums + first, MIN(columns - first, COLUMNS_AT_ONCE), spectra, part.stride,
               gadget + first, rows, columns);
    gadget += rows * columns;
    Complex2 *out = products;
#pragma GCC unroll 7
    for (uint32_t column = 0; column < columns; column++, out += part.product_stride) {
      KEEP_AS_BASE(out);
      *out = sums[column];
    }
  }
}

NEVER_INLINE void multiply_part(ProductPart part, uint32_t rows, uint32_t columns) {
  if (columns == 2 && rows == 2)
    multiply_columns(part, 2, 2);
  else if (columns == 1)
    multiply_columns(part, rows, 1);
  else if (columns == 2)
    multiply_columns(part, rows, 2);
  else if (columns == 3)
    multiply_columns(part, rows, 3);
  else if (columns == 4)
    multiply_columns(part, rows, 4);
  else if (columns == 5)
    multiply_columns(part, rows, 5);
  else if (columns == 6)
    multiply_columns(part, rows, 6);
  else
    multiply_columns(part, rows, 7);
}

void gadget_multiply(Complex2 *products, const Complex2 *spectra, const Complex2 *gadget,
                     const GadgetShape *shape) {
  size_t stride = gadget_stride(shape->ring) / 4;
  multiply_part(
      (ProductPart){products, spectra, gadget, spectrum_pairs(shape->ring), stride, stride},
      shape->rows, shape->columns);
}

// Two pairs fill a cache line, so no line belongs to two parts.
static size_t first_pair_of(TfheRing ring, uint32_t part, uint32_t parts) {
  return spectrum_pairs(ring) / 2 * part / parts * 2;
}

void gadget_multiply_part(Complex2 *spectra, uint32_t spacing, const Complex2 *gadget,
                          const GadgetShape *shape, uint32_t part, uint32_t parts) {
  size_t stride = gadget_stride(shape->ring) / 4, first = first_pair_of(shape->ring, part, parts);
  multiply_part(
      (ProductPart){spectra + first, spectra + first, gadget + first * shape->rows * shape->columns,
                    first_pair_of(shape->ring, part + 1, parts) - first, stride, spacing * stride},
      shape->rows, shape->columns);
}

NEVER_INLINE void add_folded(F64x2 *re, const Complex2 *folded, size_t pairs) {
#pragma GCC unroll 1
  for (const Complex2 *end = folded + pairs; folded != end; folded += 2, re += 2) {
    KEEP_AS_BASE(folded);
    KEEP_AS_BASE(re);
    F64x2 *im = re + pairs;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
      re[i] = f64x2_fraction(re[i] + folded[i].re);
      im[i] = f64x2_fraction(im[i] + folded[i].im);
    }
  }
}

void gadget_round(Complex2 *folded, TfheRing ring, uint32_t bits) {
  double scale = (double)(UINT64_C(1) << bits), unit = 1 / scale;
  F64x2 *values = (F64x2 *)folded;
  for (size_t i = 0; i < 2 * spectrum_pairs(ring); i++)
    values[i] = f64x2_fraction(f64x2_nearest(values[i] * scale) * unit);
}

void gadget_accumulate_column(double *polynomial, Complex2 *product, const GadgetShape *shape,
                              uint32_t exact_bits) {
  fft_inverse(shape->fft, product);
  if (exact_bits)
    gadget_round(product, shape->ring, exact_bits);
  add_folded((F64x2 *)polynomial, product, spectrum_pairs(shape->ring));
}

void gadget_accumulate(double *glwe, Complex2 *products, const GadgetShape *shape,
                       uint32_t exact_bits) {
  for (uint32_t column = 0; column < shape->columns; column++)
    gadget_accumulate_column(glwe + column * gadget_stride(shape->ring),
                             gadget_spectrum(products, shape->ring, column), shape, exact_bits);
}

void gadget_select(double *glwe, double *other, uint32_t rotation, const Complex2 *ggsw,
                   const GadgetShape *shape, TfheDecomposition decomposition, Complex2 *scratch) {
  size_t stride = gadget_stride(shape->ring);
  for (size_t i = 0; i < shape->columns; i++)
    gadget_decompose(gadget_spectrum(scratch, shape->ring, i * decomposition.levels), shape,
                     decomposition, other + i * stride, rotation, glwe + i * stride);
  gadget_multiply(scratch, scratch, ggsw, shape);
  gadget_accumulate(glwe, scratch, shape, 0);
}

void gadget_extract(uint64_t *out, const double *glwe, TfheRing ring, uint32_t coefficient) {
  uint32_t size = tfhe_polynomial_size(ring);
  for (uint32_t r = 0; r < ring.glwe_dimension; r++, glwe += gadget_stride(ring)) {
    for (uint32_t i = 0; i <= coefficient; i++)
      *out++ = torus_to_word(glwe[coefficient - i]);
    for (uint32_t i = coefficient + 1; i < size; i++)
      *out++ = torus_to_word(-glwe[size + coefficient - i]);
  }
  *out = torus_to_word(glwe[coefficient]);
}
