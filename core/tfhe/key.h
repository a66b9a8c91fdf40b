// Evaluation keys, and the steps that the kernels share.
#pragma once

#include "tfhe/evaluate.h"
#include "tfhe/gadget.h"
#include "tfhe/layout.h"
#include "tfhe/monomials.h"

struct TfheKey {
  TfheKeySpec spec;
  GadgetShape shape; // of a ring key, which owns the transform
  void *data;
  // Of a bootstrap key: a GLWE ciphertext of next to nothing, to which a rotation adds its table.
  // The digits of a bare table have the same few large frequencies as the secret key, and would
  // multiply the transform's error by up to N/4.
  double *blank;
  Monomials *monomials; // of a paired key
};

// Allocates a key whose data is not initialized, or which has none. NULL if memory runs out.
TfheKey *tfhe_key_allocate(const TfheKeySpec *spec, bool with_data);

static inline Complex2 *tfhe_key_gadget(const TfheKey *key, size_t index, uint32_t limb) {
  return (Complex2 *)key->data +
         (index * tfhe_stored_limbs(&key->spec) + limb) * gadget_pairs(&key->shape);
}

// The automorphism X -> X^power that is this step of the trace.
static inline uint32_t tfhe_trace_power(uint32_t step) { return (UINT32_C(2) << step) + 1; }

// Returns false if memory runs out.
typedef bool TfheBatchTask(void *data, uint32_t first, uint32_t count);

// Cuts `count` items into even batches of at most `largest`, for all the workers that are free.
bool tfhe_for_batches(uint32_t count, uint32_t largest, TfheBatchTask *task, void *data, Pool *pool,
                      Control *control);

// These take at most TFHE_BATCH ciphertexts through one pass over the key, on the calling thread
// and on any workers that are idle. False if memory runs out or `control` is cancelled.
bool tfhe_keyswitch_batch(const TfheKeyUse *keyswitches, uint32_t count, const TfheKey *key,
                          Pool *pool, Control *control);
bool tfhe_bootstrap_batch(const TfheKeyUse *bootstraps, uint32_t count, const TfheKey *key,
                          Pool *pool, Control *control);

typedef struct {
  double *accumulator; // gets a GLWE ciphertext whose coefficient i is the result of table i
  const uint64_t *input;
  const uint64_t *tables;
  uint32_t outputs;
  uint64_t salt; // see TfheTables
  bool constant; // each table is one word, which stands for N equal ones
  uint32_t refinement;
} TfheRotation;

// The rotations of such a batch.
bool tfhe_blind_rotate(const TfheRotation *rotations, uint32_t count, const TfheKey *key,
                       Pool *pool, Control *control);
