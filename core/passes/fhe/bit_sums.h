// Reads a scalar as a weighted sum of the bits of one other. Bit extraction that clears only the
// last few bits leaves a fraction, and this shows that it is small.
#pragma once

#include "passes/fhe/grids.h"

// Set the first two fields and zero the rest.
typedef struct {
  Arena *arena;
  const Grids *grids;
  Map extracted; // from the result of an lsb to the bit that it is
} BitSums;

// Whether the operand of this FHE.lsb is within a quarter of an integer. Ask of each in order.
bool reads_nearly_whole(BitSums *sums, const Op *lsb);
