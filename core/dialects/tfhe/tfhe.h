// Concrete's TFHE dialect: ciphertexts under named keys, and arithmetic on them modulo 2^64.
#pragma once

#include "dialects/dialects.h"
#include "eval/encoding.h"

#define TFHE_OPS(OP)                                                                               \
  OP(TFHE_ZERO)                                                                                    \
  OP(TFHE_ZERO_TENSOR)                                                                             \
  OP(TFHE_ADD_GLWE)                                                                                \
  OP(TFHE_ADD_GLWE_INT)                                                                            \
  OP(TFHE_SUB_INT_GLWE)                                                                            \
  OP(TFHE_MUL_GLWE_INT)                                                                            \
  OP(TFHE_NEG_GLWE)                                                                                \
  OP(TFHE_KEYSWITCH_GLWE)                                                                          \
  OP(TFHE_BOOTSTRAP_GLWE)                                                                          \
  OP(TFHE_WOP_PBS_GLWE)                                                                            \
  OP(TFHE_ENCODE_EXPAND_LUT)                                                                       \
  OP(TFHE_ENCODE_LUT_FOR_CRT)                                                                      \
  OP(TFHE_ENCODE_PLAINTEXT_WITH_CRT)                                                               \
  OP(TFHE_BATCHED_ADD_GLWE)                                                                        \
  OP(TFHE_BATCHED_ADD_GLWE_INT)                                                                    \
  OP(TFHE_BATCHED_ADD_GLWE_INT_CST)                                                                \
  OP(TFHE_BATCHED_ADD_GLWE_CST_INT)                                                                \
  OP(TFHE_BATCHED_MUL_GLWE_INT)                                                                    \
  OP(TFHE_BATCHED_MUL_GLWE_INT_CST)                                                                \
  OP(TFHE_BATCHED_MUL_GLWE_CST_INT)                                                                \
  OP(TFHE_BATCHED_NEG_GLWE)                                                                        \
  OP(TFHE_BATCHED_KEYSWITCH_GLWE)                                                                  \
  OP(TFHE_BATCHED_BOOTSTRAP_GLWE)                                                                  \
  OP(TFHE_BATCHED_MAPPED_BOOTSTRAP_GLWE)                                                           \
  OP(TFHE_WIDE_LOOKUP_GLWE)                                                                        \
  OP(TFHE_BATCHED_WIDE_LOOKUP_GLWE)                                                                \
  OP(TFHE_BATCHED_WOP_PBS_GLWE)                                                                    \
  OP(TFHE_MULTI_BOOTSTRAP_GLWE)                                                                    \
  OP(TFHE_BATCHED_MULTI_BOOTSTRAP_GLWE)

DECLARE_OP_KINDS(DIALECT_TFHE, TFHE_OPS);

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

// On a bootstrap, the percentage of extra work that it spends on a finer modulus switch: see
// tfhe/refinement.h. On one with several tables, a flag that they are factored and not interleaved:
// see tfhe/factors.h.
#define TFHE_REFINEMENT "refinement"
#define TFHE_FACTORED "factored"
// On any op with a bootstrap key, a flag that the key is paired: see tfhe/paired_product.h.
#define TFHE_PAIRED "paired"
// A unit attribute on a keyswitch that takes a lookup's result to another big key.
#define TFHE_REKEY "TFHE.rekey"

// A unit attribute. On a function: it takes part in composition. On a result: it may be passed to
// the arguments that have this attribute, of any function, and the keys allow for that.
#define TFHE_COMPOSABLE "TFHE.composable"

// On an op with a `TFHE.encoding`, an i64: how many bits below the unit its result's word may have.
#define TFHE_FRACTION_BITS "TFHE.fraction_bits"

// On a function, an f64: the chance that a run of it gives any wrong output.
#define TFHE_FAILURE_PROBABILITY "TFHE.failure_probability"
// On a function, an i64: that chance allows for its results being rounded to a modulus of 2^this.
#define TFHE_RESULT_BITS "TFHE.result_bits"
