// Concrete's lowest tensor-level dialect. A ciphertext of dimension d is a `tensor<(d+1)xi64>`, its
// mask and then its body, and a batch has one in each row.
#pragma once

#include "dialects/tfhe/hooks.h"

enum {
  CONCRETE_ADD_LWE = FIRST_KIND(DIALECT_CONCRETE),
  CONCRETE_BATCHED_ADD_LWE,
  CONCRETE_ADD_PLAINTEXT_LWE,
  CONCRETE_BATCHED_ADD_PLAINTEXT_LWE,
  CONCRETE_BATCHED_ADD_PLAINTEXT_CST_LWE,
  CONCRETE_MUL_CLEARTEXT_LWE,
  CONCRETE_BATCHED_MUL_CLEARTEXT_LWE,
  CONCRETE_BATCHED_MUL_CLEARTEXT_CST_LWE,
  CONCRETE_NEGATE_LWE,
  CONCRETE_BATCHED_NEGATE_LWE,
  CONCRETE_KEYSWITCH_LWE,
  CONCRETE_BATCHED_KEYSWITCH_LWE,
  CONCRETE_BOOTSTRAP_LWE,
  CONCRETE_BATCHED_BOOTSTRAP_LWE,
  CONCRETE_BATCHED_MAPPED_BOOTSTRAP_LWE,
  CONCRETE_WOP_PBS_CRT_LWE,
  CONCRETE_ENCODE_EXPAND_LUT,
  CONCRETE_ENCODE_LUT_FOR_CRT,
  CONCRETE_ENCODE_PLAINTEXT_WITH_CRT,
  // The twins of our own TFHE ops.
  CONCRETE_WIDE_LOOKUP_LWE,
  CONCRETE_BATCHED_WIDE_LOOKUP_LWE,
  CONCRETE_BATCHED_WOP_PBS_CRT_LWE,
  CONCRETE_MULTI_BOOTSTRAP_LWE,
  CONCRETE_BATCHED_MULTI_BOOTSTRAP_LWE,
};

// The attributes in which an op of this operation spells its keys, one i32 for each number.
Attr *concrete_key_attrs(Context *context, LweOperation operation, const KeyNumbers *numbers);
KeyNumbers concrete_key_numbers(const Op *op);
