// The second half of a WoP-PBS: from encrypted bits to the table entry that they select.
#pragma once

#include "tfhe/key.h"

// Half of the weight of one level, from 0, of a circuit bootstrap.
static inline uint64_t tfhe_half_weight(TfheDecomposition circuit, uint32_t level) {
  return UINT64_C(1) << (63 - (level + 1) * circuit.base_log);
}

// `bits` has a GLWE ciphertext for each index bit, the lowest first. Its coefficient j is half the
// weight of level j if the bit is set, else minus that. Writes a ciphertext for each of the tables.
bool tfhe_select_entries(uint64_t *out, const double *bits, uint32_t bit_count,
                         const uint64_t *tables, uint32_t outputs, const TfheWopKeys *keys,
                         Pool *pool, Control *control);
