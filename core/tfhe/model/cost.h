// The cost model: milliseconds on one core of the WebAssembly SIMD build.
#pragma once

#include "tfhe/parameters.h"

double tfhe_keygen_ms(const TfheKeySpec *key);
// The time to send the key to a server, in the form of seeded.h.
double tfhe_key_sending_ms(const TfheKeySpec *key);
double tfhe_encrypt_ms(uint32_t dimension);
double tfhe_leveled_ms(uint32_t dimension);
// The time of one keyswitch, one blind rotation, or one level of one bit through a packing key.
double tfhe_key_use_ms(const TfheKeySpec *key);

// That is the time in a full batch. A smaller one also waits for the key to come from memory.
typedef struct {
  double use_ms, read_ms;
} TfhePassPrice;

TfhePassPrice tfhe_pass_price(const TfheKeySpec *key);
// The time of one use with this many times the products, if so many can run at once; 0 for many.
double tfhe_pass_ms(TfhePassPrice price, double work, double together);
double tfhe_wop_ms(const TfheParameters *parameters, const TfheResidues *residues, uint32_t outputs,
                   double together);

// The blind rotations in one WoP-PBS.
uint32_t tfhe_wop_rotations(const TfheResidues *residues);

// Every time above is a count of these units, each at a price that tests/bench/kernels.c fits.
typedef enum {
  TFHE_UNIT_TRANSFORM,      // a coefficient through one of the log2 N stages of a transform
  TFHE_UNIT_PRODUCT,        // a key coefficient in an external product
  TFHE_UNIT_KEYSWITCH_BYTE, // a byte of key in a keyswitch
  TFHE_UNIT_WIDE_BYTE,      // the same in a key of 64-bit words
  TFHE_UNIT_LWE_BYTE,       // a byte of an LWE ciphertext that is encrypted
  TFHE_UNIT_GLWE_WORD,      // a coefficient of a GLWE ciphertext that is encrypted
  TFHE_UNIT_LEVELED_WORD,   // a word through a leveled op
  TFHE_UNIT_COUNT
} TfheUnit;

typedef struct {
  double units[TFHE_UNIT_COUNT];
} TfheWork;

TfheWork tfhe_keygen_work(const TfheKeySpec *key);
TfheWork tfhe_key_use_work(const TfheKeySpec *key);
double tfhe_work_ms(TfheWork work);
