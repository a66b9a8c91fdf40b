// How an argument or result carries an encrypted integer. The `encoding` hooks of its type and of
// its attributes each fill in what they know.
#pragma once

#include "ir/op.h"

enum { MAX_CRT_MODULI = 16 };

struct Encoding {
  uint32_t width; // 0 if unknown
  bool is_signed;
  bool is_boolean; // 0 or 1, stored with width 2
  // Without moduli a value is m << (63 - width). With them it is as many consecutive arguments or
  // results, of which this is number `residue`.
  uint32_t modulus_count, residue;
  int64_t moduli[MAX_CRT_MODULI];
  uint32_t dimension;  // of the secret key; 0 if none has been chosen
  bool words_axis;     // a ciphertext is the last axis of a tensor of i64
  const char *missing; // how to give the width, for a type that has none
};
