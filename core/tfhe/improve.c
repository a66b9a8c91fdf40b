// The search for one set, the others being fixed. It tries every ring and number of levels that
// could still beat the best so far. The rest follows: each base is the one with the least noise,
// and n is the smallest that meets the bound.
#include "tfhe/assess.h"
#include "tfhe/layout.h"
#include "tfhe/noise.h"

#include <math.h>

// Beyond this the keyswitch key's noise is at its floor.
#define MAX_LWE_DIMENSION 2520
#define MAX_LEVELS 24
// Bases are chosen for a usual n, on which they hardly depend.
#define USUAL_LWE_DIMENSION 750
// Makes any plan within the key budget cheaper than any plan over it.
#define OVER_BUDGET_MS_PER_BYTE 1e30

typedef struct {
  TfhePlan *plan;
  TfheParameters *set; // the candidate, inside `plan`
  double bound;
  TfheParameters best;
  double best_cost;
} Search;

typedef double Variance(const TfheParameters *set);

static double cost(const Search *search) {
  TfhePrice price = tfhe_plan_price(search->plan);
  if (price.key_bytes > search->plan->problem->key_budget)
    return (double)price.key_bytes * OVER_BUDGET_MS_PER_BYTE;
  return MIN(price.keygen_ms + price.evaluation_ms, OVER_BUDGET_MS_PER_BYTE);
}

static double failure(const Search *search) { return tfhe_plan_failure(search->plan, NULL); }

static void consider(Search *search) {
  double candidate = cost(search);
  if (candidate < search->best_cost && failure(search) <= search->bound) {
    search->best = *search->set;
    search->best_cost = candidate;
  }
}

static double keyswitch_variance(const TfheParameters *set) {
  TfheKeySpec key = tfhe_keyswitch_spec(set, 1);
  return tfhe_keyswitch_variance(&key);
}

static double bootstrap_variance(const TfheParameters *set) {
  TfheKeySpec key = tfhe_bootstrap_spec(set);
  return tfhe_bootstrap_variance(&key);
}

static double wop_variance(const TfheParameters *set) { return tfhe_wop_variance(set, 1); }

// Walks the base of `decomposition`, which is in `set`, downhill from where it stands. Returns the
// least variance.
static double choose_base(TfheParameters *set, TfheDecomposition *decomposition, Variance *variance) {
  uint32_t widest = decomposition == &set->packing ? TFHE_MAX_PACKING_BASE_LOG : TFHE_MAX_BASE_LOG;
  widest = MIN(widest, 63 / decomposition->levels);
  uint32_t best = decomposition->base_log = MAX(MIN(decomposition->base_log, widest), 1);
  double least = variance(set);
  for (int step = -1; step <= 1; step += 2) {
    for (uint32_t base = best + (uint32_t)step; base >= 1 && base <= widest;
         base += (uint32_t)step) {
      decomposition->base_log = base;
      double next = variance(set);
      if (next >= least)
        break;
      least = next;
      best = base;
    }
  }
  decomposition->base_log = best;
  return least;
}

static double failure_at(Search *search, uint32_t lwe_dimension) {
  search->set->lwe_dimension = lwe_dimension;
  choose_base(search->set, &search->set->keyswitch, keyswitch_variance);
  return failure(search);
}

static bool affordable_at(Search *search, uint32_t lwe_dimension) {
  search->set->lwe_dimension = lwe_dimension;
  return cost(search) < search->best_cost;
}

// As n grows the keyswitch gets quieter and all else noisier, so failure falls and then rises.
// True if no n above this one is wanted.
static bool is_enough(Search *search, uint32_t lwe_dimension) {
  double here = failure_at(search, lwe_dimension);
  return here <= search->bound || failure_at(search, lwe_dimension + 1) > here;
}

static bool is_too_dear(Search *search, uint32_t lwe_dimension) {
  return !affordable_at(search, lwe_dimension);
}

// The first n from the minimum up to `last` at which `holds`, or else `last`.
static uint32_t bisect(Search *search, uint32_t last, bool (*holds)(Search *, uint32_t)) {
  uint32_t first = TFHE_MIN_DIMENSION;
  while (first < last) {
    uint32_t middle = (first + last) / 2;
    if (holds(search, middle))
      last = middle;
    else
      first = middle + 1;
  }
  return last;
}

static void try_keyswitches(Search *search) {
  TfheParameters *set = search->set;
  uint32_t limit = MAX_LWE_DIMENSION;
  for (uint32_t levels = 1; levels <= MAX_LEVELS; levels++) {
    set->keyswitch = (TfheDecomposition){levels, MAX(14 / levels, 1)};
    limit = bisect(search, limit, is_too_dear);
    if (limit == TFHE_MIN_DIMENSION)
      return;
    if (!is_enough(search, limit))
      continue;
    failure_at(search, bisect(search, limit, is_enough));
    consider(search);
  }
}

// Whether the candidate could win with the cheapest keyswitch imaginable.
static bool could_be_cheaper(Search *search) {
  search->set->keyswitch = (TfheDecomposition){1, 1};
  return affordable_at(search, TFHE_MIN_DIMENSION);
}

// Whether it could meet the bound with a keyswitch free of noise.
static bool could_succeed(Search *search) {
  search->set->lwe_dimension = TFHE_MIN_DIMENSION;
  search->set->keyswitch = (TfheDecomposition){0};
  return failure(search) <= search->bound;
}

// The packing key is small and quick, so it gets levels until it adds little to the noise.
static void choose_circuit(TfheParameters *set, uint32_t levels) {
  set->lwe_dimension = USUAL_LWE_DIMENSION;
  set->packing = (TfheDecomposition){MAX_LEVELS, 2};
  set->circuit.levels = levels;
  double floor = choose_base(set, &set->circuit, wop_variance);
  set->packing = (TfheDecomposition){2, TFHE_MAX_PACKING_BASE_LOG};
  while (choose_base(set, &set->packing, wop_variance) > 1.25 * floor &&
         set->packing.levels < MAX_LEVELS)
    set->packing.levels++;
}

static void try_circuits(Search *search) {
  for (uint32_t levels = 1; levels < TFHE_MAX_OUTPUTS; levels++) {
    choose_circuit(search->set, levels);
    if (!could_be_cheaper(search))
      return;
    if (could_succeed(search))
      try_keyswitches(search);
  }
}

static void try_bootstraps(Search *search, bool by_wop) {
  TfheParameters *set = search->set;
  for (uint32_t levels = 1; levels <= MAX_LEVELS; levels++) {
    set->bootstrap = (TfheDecomposition){levels, 44 / (levels + 1)};
    set->lwe_dimension = USUAL_LWE_DIMENSION;
    choose_base(set, &set->bootstrap, bootstrap_variance);
    if (by_wop)
      set->circuit = set->packing = (TfheDecomposition){1, 8};
    if (!could_be_cheaper(search))
      return;
    if (by_wop)
      try_circuits(search);
    else if (could_succeed(search))
      try_keyswitches(search);
  }
}

double tfhe_improve_set(TfhePlan *plan, uint32_t set, double bound) {
  Search search = {plan, &plan->sets[set], bound, plan->sets[set], INFINITY};
  bool bootstraps = false, by_wop = false;
  for (uint32_t i = 0; i < plan->problem->demand_count; i++) {
    const TfheDemand *demand = &plan->problem->demands[i];
    if (demand->kind != TFHE_DEMAND_RESULT && plan->set_of_group[demand->to] == set) {
      bootstraps = true;
      by_wop |= plan->wide_by_wop && demand->to == TFHE_WOP_TIER;
    }
  }
  consider(&search);
  for (uint32_t log_size = TFHE_MIN_LOG_SIZE; log_size <= TFHE_MAX_LOG_SIZE; log_size++) {
    for (uint32_t k = TFHE_MAX_GLWE_DIMENSION; k >= 1; k--) {
      *search.set = (TfheParameters){{k, log_size}};
      uint32_t dimension = tfhe_big_dimension(search.set->ring);
      // Once the noise is at its floor, a further polynomial only adds to noise and cost.
      if (dimension < TFHE_MIN_DIMENSION ||
          dimension - (UINT32_C(1) << log_size) >= MAX_LWE_DIMENSION)
        continue;
      if (bootstraps)
        try_bootstraps(&search, by_wop);
      else
        consider(&search);
    }
  }
  *search.set = search.best;
  return search.best_cost;
}
