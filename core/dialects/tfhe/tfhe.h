// Concrete's TFHE dialect: ciphertexts under named keys, and arithmetic on them modulo 2^64.
// G is `!TFHE.glwe<KEY>` and G[] a tensor of them of rank 1.
#pragma once

#include "dialects/dialects.h"
#include "eval/encoding.h"

enum {
  TFHE_ZERO = FIRST_KIND(DIALECT_TFHE),
  TFHE_ZERO_TENSOR,
  TFHE_ADD_GLWE,
  TFHE_ADD_GLWE_INT,
  TFHE_SUB_INT_GLWE,
  TFHE_MUL_GLWE_INT,
  TFHE_NEG_GLWE,
  TFHE_KEYSWITCH_GLWE, // (G) {key}
  TFHE_BOOTSTRAP_GLWE, // (G, polynomial) {key}
  TFHE_WOP_PBS_GLWE, // (G[] of residues, tables) {WOP, crtDecomposition} -> G[], one for each table
  // (table) {polySize, outputBits, isSigned}. A table may have one entry, and outputBits be 63.
  // While polySize is -1 the result is `tensor<?xi64>`. Tables in rows give polynomials in rows.
  TFHE_ENCODE_EXPAND_LUT,
  TFHE_ENCODE_LUT_FOR_CRT,        // (table) {crtDecomposition, crtBits, modulusProduct, isSigned}
  TFHE_ENCODE_PLAINTEXT_WITH_CRT, // (i64) {mods, modsProd}
  TFHE_BATCHED_ADD_GLWE,
  TFHE_BATCHED_ADD_GLWE_INT,
  TFHE_BATCHED_ADD_GLWE_INT_CST,
  TFHE_BATCHED_ADD_GLWE_CST_INT,
  TFHE_BATCHED_MUL_GLWE_INT,
  TFHE_BATCHED_MUL_GLWE_INT_CST,
  TFHE_BATCHED_MUL_GLWE_CST_INT,
  TFHE_BATCHED_NEG_GLWE,
  TFHE_BATCHED_KEYSWITCH_GLWE,
  TFHE_BATCHED_BOOTSTRAP_GLWE,
  TFHE_BATCHED_MAPPED_BOOTSTRAP_GLWE,

  // The rest are ours. WOP stands for ksk, bsk, pksk, cbsLevels and cbsBaseLog.

  // (G, raw table) {WOP, outputBits, isSigned} -> G. By WoP-PBS, what a keyswitch and a bootstrap
  // of the expanded table give; so a signed input has had 2^62 added.
  TFHE_WIDE_LOOKUP_GLWE,
  // (G[], one raw table or a row for each element) -> G[]
  TFHE_BATCHED_WIDE_LOOKUP_GLWE,
  // (tensor<BxRxG>, tensor<OxLxi64> or tensor<BxOxLxi64>) -> tensor<BxOxG>
  TFHE_BATCHED_WOP_PBS_GLWE,
  // (G, M polynomials in rows) {key} -> tensor<MxG>: M bootstraps from one blind rotation, with the
  // noisier modulus switch that `tfhe_bootstrap` describes.
  TFHE_MULTI_BOOTSTRAP_GLWE,
  // (tensor<BxG>, M polynomials in rows) -> tensor<BxMxG>
  TFHE_BATCHED_MULTI_BOOTSTRAP_GLWE,
};

// A number that has not been chosen yet.
enum { UNCHOSEN = -1 };

typedef enum {
  KEY_UNCHOSEN,     // sk?
  KEY_PARAMETRIZED, // sk<id,polySize,dim>
  KEY_NORMALIZED,   // sk[id]<polySize,dim>
} KeyState;

// A zeroed one is `sk?`. In a run, keys of equal LWE dimension are one key, whatever their ids.
typedef struct {
  int64_t state, id, poly_size, dimension;
} KeyName;

static inline KeyName normalized_key(int64_t id, int64_t lwe_dimension) {
  return (KeyName){KEY_NORMALIZED, id, 1, lwe_dimension};
}
// 0 for `sk?`.
static inline uint32_t key_lwe_dimension(KeyName key) {
  return (uint32_t)(key.poly_size * key.dimension);
}

extern const TypeDef tfhe_glwe_def;
Type *glwe_type(Context *context, KeyName key);
static inline bool is_glwe(const Type *type) { return type->def == &tfhe_glwe_def; }
// Of a ciphertext type or a tensor of them.
KeyName glwe_key(const Type *type);

// What the three key attributes hold. Each ignores the fields that it does not spell.
typedef struct {
  int64_t index; // UNCHOSEN if it has none
  KeyName input, output;
  int64_t poly_size, glwe_dimension; // bsk and pksk
  int64_t inner_dimension;           // pksk: that of the small key
  int64_t levels, base_log;
} KeyAttr;

#define UNCHOSEN_KEY_ATTR                                                                          \
  ((KeyAttr){UNCHOSEN, {0}, {0}, UNCHOSEN, UNCHOSEN, UNCHOSEN, UNCHOSEN, UNCHOSEN})

extern const AttrDef tfhe_ksk_def, tfhe_bsk_def, tfhe_pksk_def;
// `def` is one of those three.
Attr *key_attr(Context *context, const AttrDef *def, KeyAttr key);
KeyAttr key_attr_fields(const Attr *attr);

// The attribute of each encrypted argument and result:
//
//   TFHE.encoding = #TFHE.encoding<eint<4>>
//                   #TFHE.encoding<ebool>
//                   #TFHE.encoding<esint<16>, crt [7, 8, 9, 11, 13], residue 0>
//                   #TFHE.encoding<esint<16>, crt [7, 8, 9, 11, 13]>
//
// The residues of a value are consecutive arguments or results, or without `residue` its last axis,
// as in Concrete. On a tensor of i64 the attribute says that each row is a ciphertext. On an op, it
// describes the first result, and lets a run's probes decode it and measure its noise.
#define TFHE_ENCODING "TFHE.encoding"
extern const AttrDef tfhe_encoding_def;
Attr *encoding_attr(Context *context, const Encoding *encoding);

// On a function, an f64: the chance that a run of it gives any wrong output.
#define TFHE_FAILURE_PROBABILITY "TFHE.failure_probability"
