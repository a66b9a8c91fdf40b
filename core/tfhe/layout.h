// What the keys hold and how a WoP-PBS proceeds: the facts on which the kernels, the noise model
// and the cost model must agree.
#pragma once

#include "tfhe/parameters.h"

#define TFHE_MAX_BASE_LOG 30
// A limb is the upper or lower half of a key coefficient. A product with the upper limb is small
// enough to come out of the transform exactly, given digits of at most this many bits.
#define TFHE_LIMB_BITS 26
#define TFHE_MAX_PACKING_BASE_LOG 16
#define TFHE_KEYSWITCH_ROW_ALIGNMENT 32

// Ciphertexts that share one pass over a key. More no longer save memory traffic, and their
// accumulators would push the key out of the second-level cache.
#define TFHE_BATCH 16

// The least noise, as log2 of its deviation, that gives 128-bit security to a binary key: the line
// that TFHE-rs fits to the lattice estimator under its default cost model, with a floor of four
// units of the 64-bit modulus.
static inline double tfhe_secure_log_deviation(uint32_t dimension) {
  return MAX(2.65734593837534 - 0.024891456582633045 * dimension, -62.0);
}

// The fewest bits of modulus in which that noise still spans four units.
static inline uint32_t tfhe_secure_modulus_bits(uint32_t dimension) {
  return (uint32_t)__builtin_ceil(2 - tfhe_secure_log_deviation(dimension));
}

// Keys over a ring are doubles, so their modulus has at most 52 bits. Past that the noise is raised
// to fit, which costs nothing: the transform's own error is larger.
static inline uint32_t tfhe_ring_modulus_bits(TfheRing ring) {
  return MIN(tfhe_secure_modulus_bits(tfhe_big_dimension(ring)), 2 * TFHE_LIMB_BITS);
}

static inline double tfhe_ring_log_deviation(TfheRing ring) {
  return MAX(tfhe_secure_log_deviation(tfhe_big_dimension(ring)), 2.0 - 2 * TFHE_LIMB_BITS);
}

static inline uint32_t tfhe_stored_limbs(const TfheKeySpec *spec) {
  return spec->kind == TFHE_PACKING_KEY ? 2 : 1;
}

// The limbs in which a mask must be cut for its product with the secret key to be exact.
static inline uint32_t tfhe_mask_limbs(const TfheKeySpec *spec) {
  return tfhe_ring_modulus_bits(spec->ring) <= 42 ? tfhe_stored_limbs(spec) : 2;
}

static inline size_t tfhe_glwe_length(TfheRing ring) {
  return (size_t)(ring.glwe_dimension + 1) << ring.log_size;
}

static inline uint32_t tfhe_keyswitch_word_bits(const TfheKeySpec *spec) {
  TfheDecomposition decomposition = spec->decomposition;
  bool narrow = tfhe_secure_modulus_bits(spec->output_dimension) <= 32 &&
                decomposition.levels * decomposition.base_log <= 32;
  return narrow ? 32 : 64;
}

static inline size_t tfhe_keyswitch_row_bytes(const TfheKeySpec *spec) {
  size_t bytes = (size_t)(spec->output_dimension + 1) * (tfhe_keyswitch_word_bits(spec) / 8);
  return (bytes + TFHE_KEYSWITCH_ROW_ALIGNMENT - 1) & ~(size_t)(TFHE_KEYSWITCH_ROW_ALIGNMENT - 1);
}

#define TFHE_GADGETS_PER_PAIR 3

static inline uint32_t tfhe_bit_pairs(const TfheKeySpec *spec) {
  return (spec->input_dimension + 1) / 2;
}

// A ring key is a list of gadgets, each a matrix with a row per input polynomial and level. A
// bootstrap key has one per bit of the small key, or three per pair of bits. A packing key has one
// per automorphism of the trace, and then one per polynomial of the big key.
static inline uint32_t tfhe_gadget_count(const TfheKeySpec *spec) {
  if (tfhe_is_paired(spec))
    return TFHE_GADGETS_PER_PAIR * tfhe_bit_pairs(spec);
  return spec->kind == TFHE_PACKING_KEY ? spec->ring.log_size + spec->ring.glwe_dimension
                                        : spec->input_dimension;
}

static inline uint32_t tfhe_gadget_inputs(const TfheKeySpec *spec) {
  return spec->ring.glwe_dimension + tfhe_is_bootstrap_key(spec);
}

// The ciphertexts in a key.
static inline uint64_t tfhe_key_rows(const TfheKeySpec *spec) {
  uint64_t per_level = spec->kind == TFHE_KEYSWITCH_KEY
                           ? spec->input_dimension
                           : (uint64_t)tfhe_gadget_count(spec) * tfhe_gadget_inputs(spec);
  return per_level * spec->decomposition.levels;
}

// How far a residue r / m may stray and still give the right field: gcd(m, 2^bits) / 2m, in steps
// of the field. Subtracting the rest of half a step centres the residues on their fields.
static inline double tfhe_field_slack(uint32_t modulus) {
  return (double)(modulus & (0 - modulus)) / (2.0 * modulus);
}

static inline uint64_t tfhe_field_offset(uint32_t modulus) {
  return (uint64_t)((0.5 - tfhe_field_slack(modulus)) * 0x1p64) >> tfhe_ceil_log2(modulus);
}

// One blind rotation both extracts a bit and gives every level of its circuit bootstrap. But unless
// the modulus is a power of two, the lowest bit has too little slack for that rotation's coarse
// modulus switch, so it is first extracted by a rotation of its own.
static inline bool tfhe_field_is_tight(uint32_t modulus) { return modulus & (modulus - 1); }

static inline uint32_t tfhe_wop_outputs(TfheDecomposition circuit) { return circuit.levels + 1; }
