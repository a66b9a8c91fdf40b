// What an op does to ciphertexts, as far as noise and keys are concerned.
#pragma once

#include "dialects/tfhe/lwe.h"

typedef enum {
  ROLE_MOVE,   // its results are made of its operands' elements; so is any op of another dialect
  ROLE_KEEP,   // negates, adds a plaintext, or is a rekey, whose noise counts as its bootstrap's
  ROLE_ADD,    // two ciphertexts
  ROLE_SCALE,  // a ciphertext times an integer
  ROLE_SWITCH, // to a small key
  ROLE_ROTATE, // bootstraps from a small key
  ROLE_WIDE,   // looks up a native ciphertext by WoP-PBS
  ROLE_CRT,    // looks up residues by WoP-PBS
} Role;

static inline Role role_of(const Op *op) {
  static const Role roles[] = {
      [LWE_ADD] = ROLE_ADD,
      [LWE_ADD_PLAINTEXT] = ROLE_KEEP,
      [LWE_SUBTRACT_FROM_PLAINTEXT] = ROLE_KEEP,
      [LWE_MULTIPLY] = ROLE_SCALE,
      [LWE_NEGATE] = ROLE_KEEP,
      [LWE_KEYSWITCH] = ROLE_SWITCH,
      [LWE_BOOTSTRAP] = ROLE_ROTATE,
      [LWE_MULTI_BOOTSTRAP] = ROLE_ROTATE,
      [LWE_CRT_LOOKUP] = ROLE_CRT,
      [LWE_WIDE_LOOKUP] = ROLE_WIDE,
  };
  bool computes = op->info->dialect == &tfhe_dialect && op->info->def->data;
  Role role = computes ? roles[lwe_operation(op)] : ROLE_MOVE;
  return role == ROLE_SWITCH && op_attr(op, TFHE_REKEY) ? ROLE_KEEP : role;
}

static inline bool changes_key(Role role) { return role >= ROLE_SWITCH; }
static inline bool is_ciphertext(const Value *value) { return is_glwe(element_type(value->type)); }
// For costs: the ciphertexts in a value; 1 if that is not known.
static inline double ciphertext_count(const Value *value) {
  return has_static_shape(value->type) ? (double)value->type->element_count : 1;
}
// For the failure probability, which must hold at any size: the most that a run's tensor can have.
static inline double most_ciphertexts(const Value *value) {
  return has_static_shape(value->type) ? ciphertext_count(value)
                                       : (double)MAX_TENSOR_BYTES / sizeof(uint64_t);
}
