#include "tfhe/refinement.h"

#include <math.h>

// The mean products of a move, if words go to the nearest point of a grid with this many
// accumulators: half of them take all accumulators, a quarter take half, and so on.
static double whole_grid_work(double accumulators) {
  return (2 * accumulators + 1 / accumulators) / 3;
}

// A pair takes one product if neither of its words is far, and otherwise two.
static double near_share_of_pairs(uint32_t refinement) { return sqrt(1 - refinement / 100.0); }

// A word with a near partner has the variance of an unpaired one, and any other a quarter. For the
// share g of near words, that is g (1 - 3g (1 - g)) + (1 - g)/4.
static double paired_variance(uint32_t refinement) {
  double near = near_share_of_pairs(refinement);
  return 0.25 + 3 * near * (near - 0.5) * (near - 0.5);
}

static uint32_t least_paired_refinement(double variance) {
  uint32_t low = 0, high = TFHE_MAX_PAIRED_REFINEMENT + 1;
  while (variance >= 0.25 && low < high) {
    uint32_t middle = (low + high) / 2;
    if (paired_variance(middle) <= variance)
      high = middle;
    else
      low = middle + 1;
  }
  return high;
}

TfheGrid tfhe_refined_grid(const TfheKeySpec *key, uint32_t refinement) {
  if (tfhe_is_paired(key))
    return (TfheGrid){refinement > 0, 1 - near_share_of_pairs(refinement)};
  double work = tfhe_refined_work(refinement);
  TfheGrid grid = {0};
  for (uint32_t accumulators = 1; whole_grid_work(accumulators) < work; accumulators *= 2) {
    double coarser = whole_grid_work(accumulators);
    grid = (TfheGrid){grid.doublings + 1, (work - coarser) / (2 * accumulators - coarser)};
  }
  return grid;
}

// Each point of the coarser grid keeps a cell of width 1 - f, and each new point gets one of width
// f. The error is uniform in its cell, which gives (1 - f)^3 + f^3.
double tfhe_refined_variance(const TfheKeySpec *key, uint32_t refinement) {
  if (tfhe_is_paired(key))
    return paired_variance(refinement);
  TfheGrid grid = tfhe_refined_grid(key, refinement);
  double share = grid.fine_share, coarser = grid.doublings ? 1 << (grid.doublings - 1) : 1;
  return (1 - 3 * share * (1 - share)) / (coarser * coarser);
}

uint32_t tfhe_least_refinement(const TfheKeySpec *key, double variance) {
  if (variance >= 1)
    return 0;
  if (tfhe_is_paired(key))
    return least_paired_refinement(variance);
  for (uint32_t coarser = 1; whole_grid_work(coarser) < tfhe_refined_work(TFHE_MAX_REFINEMENT);
       coarser *= 2) {
    double relative = variance * coarser * coarser;
    if (!(relative >= 0.25))
      continue;
    double share = 0.5 - sqrt((relative - 0.25) / 3);
    return (uint32_t)ceil(100 * ((1 - share) * whole_grid_work(coarser) + share * 2 * coarser - 1));
  }
  return TFHE_MAX_REFINEMENT + 1;
}
