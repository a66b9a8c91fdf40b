// The shapes of keys and lookups.
//
// A torus element is a 64-bit word. A ciphertext of dimension d is d mask words and then the body,
// with phase body - <mask, key>. Secret keys are binary and are named by their dimension alone: a
// run has one key of each dimension that it uses.
#pragma once

#include "support/base.h"

// The security estimate holds from this dimension up.
#define TFHE_MIN_DIMENSION 450
#define TFHE_MAX_DIMENSION (1 << 20)
#define TFHE_MIN_LOG_SIZE 8
#define TFHE_MAX_LOG_SIZE 17
#define TFHE_MAX_GLWE_DIMENSION 6
// Results of one blind rotation.
#define TFHE_MAX_OUTPUTS 16
#define TFHE_MAX_RESIDUES 8
// Index bits of one WoP-PBS.
#define TFHE_MAX_WOP_BITS 22

// Signed digits of weight 2^-(base_log * j), for j from 1 to `levels`.
typedef struct {
  uint32_t levels, base_log;
} TfheDecomposition;

// k polynomials modulo X^N + 1. Flattened, their key is the "big" key, of dimension k * N.
typedef struct {
  uint32_t glwe_dimension; // k
  uint32_t log_size;       // log2 N
} TfheRing;

typedef struct {
  TfheRing ring;
  uint32_t lwe_dimension; // n, of the "small" key; 0 in a set that never bootstraps
  TfheDecomposition bootstrap, keyswitch;
  TfheDecomposition circuit, packing; // for WoP-PBS, else zero
  bool paired;                        // its rotations take two bits of the small key at a time
} TfheParameters;

// Files hold these numbers.
typedef enum {
  TFHE_KEYSWITCH_KEY,
  TFHE_BOOTSTRAP_KEY,
  TFHE_PACKING_KEY,
  TFHE_PAIRED_BOOTSTRAP_KEY,
  TFHE_KEY_KIND_COUNT
} TfheKeyKind;

// Names an evaluation key. It has no padding, so `memcmp` compares two.
typedef struct {
  TfheKeyKind kind;
  uint32_t input_dimension, output_dimension;
  TfheRing ring; // zero for a keyswitch key
  TfheDecomposition decomposition;
} TfheKeySpec;

// What a WoP-PBS reads: one ciphertext per modulus m, holding r / m with no padding bit. Each gives
// a field of ceil(log2 m) index bits, floor(r * 2^bits / m), and the first field is the lowest.
// A native ciphertext of p bits is the single modulus 2^(p + 1), so its table is T and then -T.
typedef struct {
  uint32_t count;
  uint32_t moduli[TFHE_MAX_RESIDUES];
} TfheResidues;

static inline bool tfhe_is_paired(const TfheKeySpec *spec) {
  return spec->kind == TFHE_PAIRED_BOOTSTRAP_KEY;
}
static inline bool tfhe_is_bootstrap_key(const TfheKeySpec *spec) {
  return spec->kind == TFHE_BOOTSTRAP_KEY || tfhe_is_paired(spec);
}

static inline uint32_t tfhe_polynomial_size(TfheRing ring) { return UINT32_C(1) << ring.log_size; }
static inline uint32_t tfhe_big_dimension(TfheRing ring) {
  return ring.glwe_dimension << ring.log_size;
}
static inline uint32_t tfhe_ceil_log2(uint32_t value) {
  return value <= 1 ? 0 : 32 - (uint32_t)__builtin_clz(value - 1);
}

// From the key of `input_dimension`, which may be another set's, to this set's small key.
TfheKeySpec tfhe_keyswitch_spec(const TfheParameters *parameters, uint32_t input_dimension);
TfheKeySpec tfhe_bootstrap_spec(const TfheParameters *parameters);
TfheKeySpec tfhe_packing_spec(const TfheParameters *parameters);

uint32_t tfhe_index_bits(const TfheResidues *residues);

// These return NULL, or a sentence without a full stop that says what is wrong. Everything else in
// this folder assumes shapes that passed.
const char *tfhe_check_dimension(uint64_t dimension);
const char *tfhe_check_key(const TfheKeySpec *spec);
const char *tfhe_check_parameters(const TfheParameters *parameters);
const char *tfhe_check_residues(const TfheResidues *residues);

uint64_t tfhe_key_bytes(const TfheKeySpec *spec);
