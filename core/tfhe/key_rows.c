#include "tfhe/key_rows.h"

#include "support/bit_packing.h"

#define KEYSWITCH_GROUPS_PER_TASK 32
#define GADGETS_PER_TASK 16
#define FRACTION_BITS 52

static uint32_t group_count(const TfheKeySpec *spec) {
  return spec->kind == TFHE_KEYSWITCH_KEY ? spec->input_dimension : tfhe_gadget_count(spec);
}

// Takes the key's `blank` from the last row of its first GGSW. That row encrypts next to nothing:
// at most the smallest weight, in one coefficient.
static bool make_blank(TfheKey *key) {
  size_t doubles = gadget_glwe_doubles(key->spec.ring);
  key->blank = gadget_allocate(2 * (uint64_t)doubles);
  if (key->blank)
    gadget_get_row(key->blank, key->data, &key->shape, key->shape.rows - 1,
                   (Complex2 *)(key->blank + doubles));
  return key->blank;
}

TfheKey *tfhe_fill_key(const TfheKeyFilling *filling, TfheBatchTask *task, void *data) {
  TfheKey *key = filling->key;
  const TfheKeySpec *spec = &key->spec;
  uint32_t batch = spec->kind == TFHE_KEYSWITCH_KEY ? KEYSWITCH_GROUPS_PER_TASK : GADGETS_PER_TASK;
  bool needs_blank = key->data && tfhe_is_bootstrap_key(spec);
  if (tfhe_for_batches(group_count(spec), batch, task, data, filling->pool, filling->control) &&
      !control_cancelled(filling->control) && (!needs_blank || make_blank(key)))
    return key;
  tfhe_key_free(key);
  return NULL;
}

void tfhe_advance_groups(const TfheKeyFilling *filling, uint32_t first, uint32_t count) {
  const TfheKeySpec *spec = &filling->key->spec;
  uint64_t steps = tfhe_key_bytes(spec) >> 10, total = group_count(spec);
  control_advance(filling->control,
                  (uint32_t)(steps * (first + count) / total - steps * first / total));
}

uint32_t tfhe_key_modulus_bits(const TfheKeySpec *spec) {
  return spec->kind == TFHE_KEYSWITCH_KEY ? tfhe_keyswitch_word_bits(spec)
                                          : tfhe_ring_modulus_bits(spec->ring);
}

static uint64_t row_body_bytes(const TfheKeySpec *spec) {
  uint32_t numbers = spec->kind == TFHE_KEYSWITCH_KEY ? 1 : tfhe_polynomial_size(spec->ring);
  return packed_bytes(numbers, tfhe_key_modulus_bits(spec));
}

uint64_t tfhe_key_body_bytes(const TfheKeySpec *spec) {
  return tfhe_key_rows(spec) * row_body_bytes(spec);
}

size_t tfhe_body_offset(const TfheKeySpec *spec, size_t row) {
  return row * (size_t)row_body_bytes(spec);
}

void *tfhe_draw_keyswitch_mask(void *row, const TfheKeySpec *spec, TfheStream *masks) {
  size_t mask_bytes = (size_t)spec->output_dimension * (tfhe_keyswitch_word_bits(spec) / 8);
  char *end = (char *)row + tfhe_keyswitch_row_bytes(spec);
  memset(end - TFHE_KEYSWITCH_ROW_ALIGNMENT, 0, TFHE_KEYSWITCH_ROW_ALIGNMENT);
  tfhe_stream_bytes(masks, row, mask_bytes);
  return (char *)row + mask_bytes;
}

// The doubles in [1, 2) have their fraction as an integer in their low bits, and 3/2 has only the
// top one of those set. So these two convert exactly between a word and a double in [-1/2, 1/2).
ALWAYS_INLINE F64x2 words_to_torus(U64x2 words) {
  return (F64x2)(words >> (64 - FRACTION_BITS) ^ (U64x2)f64x2_splat(1.5)) - 1.5;
}

ALWAYS_INLINE U64x2 torus_to_words(F64x2 values) {
  return ((U64x2)(values + 1.5) ^ (U64x2)f64x2_splat(1.5)) << (64 - FRACTION_BITS);
}

void tfhe_fold_words(Complex2 *folded, const uint64_t *words, TfheRing ring) {
  size_t pairs = spectrum_pairs(ring);
  uint64_t kept = UINT64_MAX << (64 - tfhe_ring_modulus_bits(ring));
  const U64x2 *first_half = (const U64x2 *)words, *second_half = first_half + pairs;
#pragma GCC unroll 2
  for (size_t i = 0; i < pairs; i++)
    folded[i] =
        (Complex2){words_to_torus(first_half[i] & kept), words_to_torus(second_half[i] & kept)};
}

void tfhe_unfold_words(uint64_t *words, const Complex2 *folded, TfheRing ring) {
  size_t pairs = spectrum_pairs(ring);
  U64x2 *first_half = (U64x2 *)words, *second_half = first_half + pairs;
  for (size_t i = 0; i < pairs; i++) {
    first_half[i] = torus_to_words(folded[i].re);
    second_half[i] = torus_to_words(folded[i].im);
  }
}

void tfhe_draw_ring_mask(Complex2 *folded, uint64_t *words, TfheRing ring, TfheStream *masks) {
  tfhe_stream_bytes(masks, words, tfhe_polynomial_size(ring) * sizeof *words);
  tfhe_fold_words(folded, words, ring);
}

void tfhe_transform_limbs(TfheLimbs limbs, const GadgetShape *shape) {
  if (limbs.count == 2) {
    const double scale = UINT32_C(1) << TFHE_LIMB_BITS;
    F64x2 *upper = (F64x2 *)limbs.upper, *lower = (F64x2 *)limbs.lower;
    size_t vectors = tfhe_polynomial_size(shape->ring) / 2;
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++) {
      F64x2 whole = upper[i], rounded = f64x2_nearest(whole * scale) * (1 / scale);
      upper[i] = rounded;
      lower[i] = whole - rounded;
    }
    fft_forward(shape->fft, limbs.lower);
  }
  fft_forward(shape->fft, limbs.upper);
}

void tfhe_join_limbs(TfheLimbs limbs, TfheRing ring) {
  size_t vectors = limbs.count == 2 ? tfhe_polynomial_size(ring) / 2 : 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < vectors; i++)
    ((F64x2 *)limbs.upper)[i] += ((const F64x2 *)limbs.lower)[i];
}

void tfhe_store_limbs(const TfheKey *key, uint32_t gadget, uint32_t row, uint32_t column,
                      TfheLimbs limbs) {
  if (tfhe_stored_limbs(&key->spec) == 2)
    gadget_set(tfhe_key_gadget(key, gadget, 1), &key->shape, row, column, limbs.lower);
  else
    tfhe_join_limbs(limbs, key->shape.ring);
  gadget_set(tfhe_key_gadget(key, gadget, 0), &key->shape, row, column, limbs.upper);
}
