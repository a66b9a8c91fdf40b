// The search's view of a problem, and of one candidate: what it costs and whether it is quiet
// enough.
#pragma once

#include "tfhe/model/search.h"

// Groups that are alike form a *tier*, which has one key. The lookups that write into a tier fall
// into *classes* of like width and like need for a quiet result, and a class has one set. The tier
// that no lookup writes has one class without lookups. The class with the most results is its
// tier's *host*, whose big key is the tier's.
#define TFHE_MAX_CLASSES 32
// A class may be without a set while a candidate is built up. It then makes no noise, and its
// lookups ask only for half of their margins.
#define TFHE_NO_SET UINT8_MAX

// A demand between tiers. Its `parts` hold all its noise from lookups, with a bit for each class.
typedef struct {
  TfheDemand demand;
  uint32_t class;  // of a lookup; for a result, the host of its tier
  bool may_be_wop; // it is one if its set has the keys
  double chance;   // its share of the failure bound, for each time that it runs
  double limit;    // the variance that fails with that chance
  // For a lookup whose result no need reads, the inverse of the variance that the result may have.
  double unread_exposure;
} TfheNeed;

typedef struct {
  const TfheProblem *problem;
  TfheNeed *needs;
  uint32_t need_count, class_count, tier_count;
  uint8_t tier_of_class[TFHE_MAX_CLASSES];
  uint8_t index_bits[TFHE_MAX_CLASSES]; // of each class's widest lookup that may be a WoP-PBS, or 0
  // The variance that a rekey may add to each class's results, or 0 if they cannot have one.
  double rekey_variances[TFHE_MAX_CLASSES];
  uint8_t host_of_tier[TFHE_MAX_CLASSES];
  TfheGroup tiers[TFHE_MAX_CLASSES];
} TfheSummary;

// Gives each demand a need of its own, in order. The caller frees `needs`.
TfheSummary tfhe_summarize(const TfheProblem *problem, uint8_t *tier_of_group);
// Returns a copy with few needs, which are at least as hard as the many given.
TfheSummary tfhe_condense(const TfheSummary *summary);

static inline double tfhe_demand_margin(const TfheDemand *demand) {
  return demand->margin > 0 ? demand->margin : __builtin_ldexp(0.25, -(int)demand->bits);
}

static inline uint32_t tfhe_demand_interleaves(const TfheDemand *demand) {
  return demand->factored ? 1 : MAX(demand->outputs, 1);
}

static inline double tfhe_demand_results(const TfheDemand *demand) {
  return demand->count * MAX(demand->outputs, 1);
}

TfheResidues tfhe_demand_residues(const TfheProblem *problem, const TfheDemand *demand);

typedef struct {
  const TfheSummary *summary;
  uint32_t set_count;
  TfheParameters sets[TFHE_MAX_SETS];
  uint8_t set_of_class[TFHE_MAX_CLASSES];
  // For bounds from below: sets, one bit for each, whose keyswitches take no time and no memory,
  // and whose lookups give results without noise.
  uint32_t free_keyswitches, silent_results;
} TfheCandidate;

typedef struct {
  uint64_t key_bytes;
  double keygen_ms, evaluation_ms;
  // The greatest ratio of a need's noise to what it can bear, so at most 1 if all are met.
  double strain;
  bool impossible; // the shapes of the sets rule it out, whatever the noise
} TfheAssessment;

// `answers` may be NULL.
TfheAssessment tfhe_assess_candidate(const TfheCandidate *candidate, TfheAnswer *answers);
// For a summary that is not condensed.
TfheSolution tfhe_candidate_solution(const TfheCandidate *candidate, TfheAnswer *answers);

// The milliseconds of a run, with its share of making the keys. A candidate that is over the budget
// costs more than any within it, and one that is too noisy at least this much.
#define TFHE_TOO_NOISY_COST 1e60
double tfhe_candidate_cost(const TfheCandidate *candidate);
// The same if noise were no obstacle.
double tfhe_candidate_price(const TfheCandidate *candidate);

// Replaces one set of the candidate by the cheapest that meets all needs, if there is a cheaper
// one. Returns the new cost, which is infinite if none does.
double tfhe_improve_set(TfheCandidate *candidate, uint32_t set);
