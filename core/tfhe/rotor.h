// A *rotor* is a blind rotation under way: its input's mask rounded to moves, and its accumulators.
//
// Slot m of accumulator j holds the tables' entries for the phase so far, plus m * 2^d + j points
// of the finest grid. A slot is one coefficient for each table, rounded up to a power of two.
#pragma once

#include "tfhe/key.h"

typedef struct {
  const TfheRotation *rotation;
  uint32_t doublings, slot_log;
  double *spares;  // the accumulators after the first
  uint32_t *moves; // for each bit of the key and one more, in points of the finest grid
} Rotor;

static inline double *accumulator_of(const Rotor *rotor, uint32_t index, TfheRing ring) {
  return index ? rotor->spares + (index - 1) * gadget_glwe_doubles(ring)
               : rotor->rotation->accumulator;
}

// These make all the moves, each for its kind of key. They return false if memory runs out.
bool rotate_by_bits(const Rotor *rotors, uint32_t count, const TfheKey *key, Pool *pool,
                    Control *control);
bool rotate_by_pairs(const Rotor *rotors, uint32_t count, const TfheKey *key, Pool *pool,
                     Control *control);
