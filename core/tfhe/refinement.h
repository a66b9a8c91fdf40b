// A rotation moves its table by whole coefficients, so it rounds each word of a mask to a grid of
// 2N points. That noise, and nothing else, is what makes a wide lookup need a large ring.
//
// A *refined* rotation has a finer grid under the same key. It deals the table out over 2^d
// accumulators, and a move between two points of the plain grid passes their contents round. Only
// the first accumulator is read in the end. So the finest moves are made first, and after each kind
// half of the accumulators are dropped: a move by an odd multiple of 2^-j points takes 2^j
// products.
//
// A word goes to a point of the finest grid only if it is far from all the others, since those few
// words cause most of the noise. The *refinement* is the percentage of products that this adds.
//
// Under a paired key, two words move together, so one that is far takes the other along. Such a key
// has at most two accumulators, since more would save nothing over a larger ring.
#pragma once

#include "tfhe/parameters.h"

// The refinement of a whole grid of 64 accumulators, and of one of two under a paired key.
#define TFHE_MAX_REFINEMENT 4167
#define TFHE_MAX_PAIRED_REFINEMENT 75

static inline uint32_t tfhe_max_refinement(const TfheKeySpec *key) {
  return tfhe_is_paired(key) ? TFHE_MAX_PAIRED_REFINEMENT : TFHE_MAX_REFINEMENT;
}

typedef struct {
  uint32_t doublings; // d
  double fine_share;  // of the words, those that are far from all but the last doubling's points
} TfheGrid;

TfheGrid tfhe_refined_grid(const TfheKeySpec *key, uint32_t refinement);
// The variance of rounding with this refinement, over that of rounding to the plain grid.
double tfhe_refined_variance(const TfheKeySpec *key, uint32_t refinement);
// The least refinement for which that is at most `variance`; above the key's most if none is.
uint32_t tfhe_least_refinement(const TfheKeySpec *key, double variance);

// The products of a refined rotation, over those of a plain one.
static inline double tfhe_refined_work(uint32_t refinement) { return 1 + refinement / 100.0; }
