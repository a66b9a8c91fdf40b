// The search for one set, the others being fixed. It tries every ring and number of levels that
// could still beat the best so far. The rest follows: each base is the one with the least noise,
// and n is the one at which a quieter keyswitch stops saving more refinement than it costs.
#include "tfhe/layout.h"
#include "tfhe/model/assess.h"
#include "tfhe/model/noise.h"

#include <math.h>

// Beyond this the keyswitch key's noise is at its floor.
#define MAX_LWE_DIMENSION 2520
#define MAX_LEVELS 24
#define MAX_RINGS (TFHE_MAX_LOG_SIZE * TFHE_MAX_GLWE_DIMENSION)
// Bases are chosen for these usual values, on which they hardly depend.
#define USUAL_INDEX_BITS 10
#define USUAL_LWE_DIMENSION 750
// The cost is not smooth in the levels of the keyswitch, so so many worse ones in a row end the
// search.
#define WORSE_LEVELS 3
// Nor is it smooth in n, so the best n of a keyswitch may be this far below that of the quietest.
#define DIMENSION_SLACK 8

typedef struct {
  TfheCandidate *candidate;
  TfheParameters *set; // the one that is being varied, inside `candidate`
  uint32_t set_bit;
  TfheParameters best;
  double best_cost;
  uint32_t least_dimensions[2]; // no smaller n serves, without and with the keys for WoP-PBS
} SetSearch;

typedef double Variance(const TfheParameters *set);

static void consider(SetSearch *search) {
  double cost = tfhe_candidate_cost(search->candidate);
  if (cost < search->best_cost) {
    search->best = *search->set;
    search->best_cost = cost;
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

static double wop_variance(const TfheParameters *set) {
  return tfhe_wop_variance(set, USUAL_INDEX_BITS);
}

// Moves the base of `decomposition`, which is a part of `set`, for as long as that lowers the
// variance. Returns the least variance.
static double choose_base(TfheParameters *set, TfheDecomposition *decomposition,
                          Variance *variance) {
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

// Gives the set this n and a keyswitch of this many levels. 0 levels stands for the quietest
// keyswitch, which has one bit in each level down to the noise of the key.
static void choose_keyswitch(TfheParameters *set, uint32_t lwe_dimension, uint32_t levels) {
  uint32_t bits = tfhe_secure_modulus_bits(lwe_dimension) - 3;
  set->lwe_dimension = lwe_dimension;
  set->keyswitch =
      (TfheDecomposition){levels ? levels : bits, levels ? bits / (levels + 1) + 1 : 1};
  if (levels)
    choose_base(set, &set->keyswitch, keyswitch_variance);
}

// Returns the least n at which the quietest keyswitch, from the shortest key, adds no more than
// this variance.
static uint32_t least_dimension_for(double variance) {
  uint32_t low = TFHE_MIN_DIMENSION, high = MAX_LWE_DIMENSION;
  while (low < high) {
    TfheParameters set = {0};
    choose_keyswitch(&set, (low + high) / 2, 0);
    if (TFHE_MIN_DIMENSION * keyswitch_variance(&set) <= variance)
      high = set.lwe_dimension;
    else
      low = set.lwe_dimension + 1;
  }
  return low;
}

static uint32_t least_dimension(const SetSearch *search) {
  return search->least_dimensions[search->set->circuit.levels > 0];
}

// Returns the cost with such a keyswitch. The quietest is taken to be free.
static double cost_at(SetSearch *search, uint32_t lwe_dimension, uint32_t levels) {
  choose_keyswitch(search->set, lwe_dimension, levels);
  search->candidate->free_keyswitches = levels ? 0 : search->set_bit;
  double cost = tfhe_candidate_cost(search->candidate);
  search->candidate->free_keyswitches = 0;
  return cost;
}

typedef struct {
  uint32_t lwe_dimension;
  double cost;
} PricedDimension;

// Returns the cheapest n from `first` to `last`, by a golden-section search. As n grows the
// keyswitch gets quieter and all else noisier and slower, so the cost falls and then rises.
static PricedDimension cheapest_dimension(SetSearch *search, uint32_t first, uint32_t last,
                                          uint32_t levels) {
  uint32_t start = first + (last - first) * 3 / 8;
  PricedDimension best = {start, cost_at(search, start, levels)};
  while (first < last) {
    uint32_t below = best.lwe_dimension - first, above = last - best.lwe_dimension;
    uint32_t probe = below > above ? best.lwe_dimension - (below * 3 + 7) / 8
                                   : best.lwe_dimension + (above * 3 + 7) / 8;
    PricedDimension other = {probe, cost_at(search, probe, levels)};
    uint32_t loser = other.cost < best.cost ? best.lwe_dimension : probe;
    best = other.cost < best.cost ? other : best;
    if (loser < best.lwe_dimension)
      first = loser + 1;
    else
      last = loser - 1;
  }
  return best;
}

// With more levels the best n falls, towards that of the quietest keyswitch.
static void try_keyswitches(SetSearch *search) {
  PricedDimension bound = cheapest_dimension(search, least_dimension(search), MAX_LWE_DIMENSION, 0);
  PricedDimension best = {MAX_LWE_DIMENSION, TFHE_TOO_NOISY_COST};
  uint32_t first = MAX(bound.lwe_dimension - DIMENSION_SLACK, least_dimension(search));
  for (uint32_t levels = 1, worse = 0;
       levels <= MAX_LEVELS && worse < WORSE_LEVELS && bound.cost < search->best_cost; levels++) {
    PricedDimension found = cheapest_dimension(search, first, best.lwe_dimension, levels);
    if (found.cost >= best.cost) {
      worse += best.cost < TFHE_TOO_NOISY_COST;
      continue;
    }
    worse = 0;
    best = found;
    cost_at(search, found.lwe_dimension, levels);
    consider(search);
  }
}

// Gives the set the least n, and a keyswitch without noise or cost.
static void idealize(SetSearch *search) {
  search->set->lwe_dimension = least_dimension(search);
  search->set->keyswitch = (TfheDecomposition){0};
}

// No n, no keyswitch and no further level brings the cost below this.
static double least_cost(SetSearch *search) {
  idealize(search);
  search->candidate->silent_results = search->set_bit;
  double price = tfhe_candidate_price(search->candidate);
  search->candidate->silent_results = 0;
  return price;
}

static bool could_win(SetSearch *search) {
  idealize(search);
  return tfhe_candidate_cost(search->candidate) < search->best_cost;
}

// The packing key is small and quick to use, so it gets levels until it adds little to the
// bootstrap's noise. The circuit bootstrap is given the widest digits meanwhile, so that its own
// rounding does not hide that noise.
static void choose_packing(TfheParameters *set) {
  set->lwe_dimension = USUAL_LWE_DIMENSION;
  set->circuit = (TfheDecomposition){2, TFHE_MAX_BASE_LOG};
  set->packing = (TfheDecomposition){MAX_LEVELS, 2};
  double floor = wop_variance(set);
  set->packing = (TfheDecomposition){2, TFHE_MAX_PACKING_BASE_LOG};
  while (choose_base(set, &set->packing, wop_variance) > 1.25 * floor &&
         set->packing.levels < MAX_LEVELS)
    set->packing.levels++;
}

static void try_circuits(SetSearch *search) {
  TfheParameters *set = search->set;
  choose_packing(set);
  for (uint32_t levels = 1; levels < TFHE_MAX_OUTPUTS; levels++) {
    set->lwe_dimension = USUAL_LWE_DIMENSION;
    set->circuit = (TfheDecomposition){levels, MIN(set->circuit.base_log, 12)};
    choose_base(set, &set->circuit, wop_variance);
    if (least_cost(search) >= search->best_cost)
      return;
    if (could_win(search))
      try_keyswitches(search);
  }
}

// A lead is a ring, with the fewest bootstrap levels that are yet to be tried on it.
typedef struct {
  TfheParameters set;
  double variance, least_cost;
} Lead;

static void add_level(SetSearch *search, Lead *lead) {
  TfheParameters *set = search->set;
  *set = lead->set;
  set->lwe_dimension = USUAL_LWE_DIMENSION;
  set->bootstrap.levels++;
  set->bootstrap.base_log = tfhe_ring_modulus_bits(set->ring) / (set->bootstrap.levels + 1) - 1;
  double variance = choose_base(set, &set->bootstrap, bootstrap_variance);
  bool spent = set->bootstrap.levels > MAX_LEVELS || variance > 0.9 * lead->variance;
  *lead = (Lead){*set, variance, spent ? INFINITY : least_cost(search)};
}

// Tries the leads from the cheapest up, so that the first success rules out most of the rest.
static void follow_leads(SetSearch *search, Lead *leads, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    add_level(search, &leads[i]);
  for (;;) {
    Lead *cheapest = leads;
    for (Lead *lead = leads; lead < leads + count; lead++)
      cheapest = lead->least_cost < cheapest->least_cost ? lead : cheapest;
    if (cheapest->least_cost >= search->best_cost)
      return;
    *search->set = cheapest->set;
    if (search->set->circuit.levels)
      try_circuits(search);
    else if (could_win(search))
      try_keyswitches(search);
    add_level(search, cheapest);
  }
}

// Writes a set without levels for each ring worth trying, and returns their number.
static uint32_t list_rings(Lead *leads, bool by_wop, bool paired, uint32_t max_dimension) {
  uint32_t count = 0;
  TfheDecomposition wop = by_wop ? (TfheDecomposition){1, 1} : (TfheDecomposition){0};
  for (uint32_t log_size = TFHE_MIN_LOG_SIZE; log_size <= TFHE_MAX_LOG_SIZE; log_size++)
    // Once the noise is at its floor, a further polynomial only adds to noise and cost.
    for (uint32_t k = 1; k <= TFHE_MAX_GLWE_DIMENSION && (k - 1) << log_size < MAX_LWE_DIMENSION;
         k++)
      if (k << log_size >= TFHE_MIN_DIMENSION && (!max_dimension || k << log_size <= max_dimension))
        leads[count++] =
            (Lead){{{k, log_size}, .circuit = wop, .packing = wop, .paired = paired}, INFINITY};
  return count;
}

static void try_rings(SetSearch *search, bool may_be_wop, bool paired) {
  Lead leads[2 * MAX_RINGS];
  uint32_t count = 0, max_dimension = search->candidate->summary->problem->max_dimension;
  for (int by_wop = 0; by_wop <= may_be_wop; by_wop++)
    count += list_rings(leads + count, by_wop, paired, max_dimension);
  follow_leads(search, leads, count);
}

// A paired key is noisier. So if it would not pay for the best set so far even without that, it is
// taken to pay for none.
static bool could_pair(SetSearch *search) {
  *search->set = search->best;
  search->set->paired = true;
  return search->candidate->summary->problem->may_pair && search->best_cost < TFHE_TOO_NOISY_COST &&
         tfhe_candidate_price(search->candidate) <= search->best_cost;
}

static void try_rings_without_bootstraps(SetSearch *search) {
  Lead leads[MAX_RINGS];
  uint32_t count =
      list_rings(leads, false, false, search->candidate->summary->problem->max_dimension);
  for (uint32_t i = 0; i < count; i++) {
    *search->set = leads[i].set;
    consider(search);
  }
}

double tfhe_improve_set(TfheCandidate *candidate, uint32_t set) {
  const TfheSummary *summary = candidate->summary;
  SetSearch search = {candidate, &candidate->sets[set], UINT32_C(1) << set, candidate->sets[set],
                      TFHE_TOO_NOISY_COST};
  bool bootstraps = false, may_be_wop = false;
  double least_limit = INFINITY, least_wop_limit = INFINITY;
  for (const TfheNeed *need = summary->needs; need < summary->needs + summary->need_count; need++) {
    if (need->demand.kind != TFHE_DEMAND_RESULT && candidate->set_of_class[need->class] == set) {
      bootstraps = true;
      may_be_wop |= need->may_be_wop;
      // A WoP-PBS reads each bit with a margin of at most 1/4.
      double widening = need->may_be_wop ? 0.25 / tfhe_demand_margin(&need->demand) : 1;
      least_limit = MIN(least_limit, need->limit);
      least_wop_limit = MIN(least_wop_limit, need->limit * widening * widening);
    }
  }
  search.least_dimensions[0] = least_dimension_for(least_limit);
  search.least_dimensions[1] = least_dimension_for(least_wop_limit);
  if (bootstraps) {
    consider(&search);
    try_rings(&search, may_be_wop, false);
    if (could_pair(&search))
      try_rings(&search, may_be_wop, true);
  } else {
    try_rings_without_bootstraps(&search);
  }
  *search.set = search.best;
  return search.best_cost < TFHE_TOO_NOISY_COST ? search.best_cost : INFINITY;
}
