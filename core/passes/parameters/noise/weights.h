// Bounds on clear integers: on one multiplier, and on the sums of a constant tensor's entries as
// loops run over them.
#pragma once

#include "passes/parameters/noise/iteration.h"

typedef struct {
  double l1, l2;
} Norms;

// The context remembers what was computed from each constant, since a pipeline bounds the noise
// several times and a constant may have millions of entries.
typedef struct {
  Context *context;
  Arena *arena;
  const Iteration *iteration;
} Weights;

// A multiplier that is read from a constant tensor.
typedef struct Weight {
  const Attr *dense;
  const Access *access;
  double limit;   // a larger entry is reduced to at most this
  double largest; // of the magnitudes, after that
} Weight;

// A bound on the magnitude of a signed integer, or of any element of a tensor of them.
double largest_magnitude(Weights *weights, const Value *value);
// A bound on the iterations of a loop, from the magnitudes of its bounds. It may be infinite.
double most_trips(Weights *weights, const Op *loop);
// NULL unless the multiplier is an element of a constant tensor, read inside a loop.
const Weight *weight_of(Weights *weights, const Value *multiplier);
// Bounds on the norms of the values that the weight takes over these loops.
Norms weight_norms(Weights *weights, const Weight *weight, LoopSet loops);
// For a ciphertext that changes only over the `varying` loops: the other loops whose iterations
// make different ciphertexts of it, since no two of them use the same line of weights.
LoopSet distinct_products(Weights *weights, const Weight *weight, LoopSet varying);
