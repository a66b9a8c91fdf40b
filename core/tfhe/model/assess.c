#include "tfhe/model/assess.h"

#include "tfhe/model/cost.h"
#include "tfhe/model/noise.h"
#include "tfhe/model/rekey.h"
#include "tfhe/refinement.h"

#include <math.h>

// This price makes any candidate within the key budget cheaper than any that is over it.
#define OVER_BUDGET_MS_PER_BYTE 1e30

// What all lookups of one set have in common.
typedef struct {
  TfheKeySpec bootstrap;
  double result_variance, switch_variance; // of a plain rotation of one table
  // Those of a keyswitch are for each word of its input.
  double keyswitch_variance;
  TfhePassPrice keyswitch, rotation;
  uint32_t tiers_read; // one bit for each
} SetFacts;

typedef struct {
  const TfheCandidate *candidate;
  const TfheSummary *summary;
  TfheAssessment total;
  SetFacts sets[TFHE_MAX_SETS];
  uint32_t dimensions[TFHE_MAX_CLASSES];     // by tier; 0 if its host has no set
  double fresh_variances[TFHE_MAX_CLASSES];  // by tier
  double result_variances[TFHE_MAX_CLASSES]; // by class
  TfheKeySpec rekeys[TFHE_MAX_CLASSES];      // by class; without levels where it has none
} Assessor;

TfheResidues tfhe_demand_residues(const TfheProblem *problem, const TfheDemand *demand) {
  if (demand->kind == TFHE_DEMAND_CRT_LOOKUP)
    return problem->residues;
  return (TfheResidues){1, {UINT32_C(2) << MIN(demand->bits, TFHE_MAX_WOP_BITS)}};
}

static SetFacts facts_of(const TfheParameters *set, bool has_free_keyswitch) {
  if (!set->lwe_dimension)
    return (SetFacts){0};
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(set), keyswitch = tfhe_keyswitch_spec(set, 1);
  return (SetFacts){bootstrap,
                    tfhe_bootstrap_variance(&bootstrap),
                    tfhe_modulus_switch_variance(&bootstrap, 1),
                    tfhe_keyswitch_variance(&keyswitch),
                    has_free_keyswitch ? (TfhePassPrice){0} : tfhe_pass_price(&keyswitch),
                    tfhe_pass_price(&bootstrap)};
}

static double result_variance(const Assessor *self, uint32_t class, uint32_t set) {
  const TfheParameters *parameters = &self->candidate->sets[set];
  uint32_t index_bits = self->summary->index_bits[class];
  if (self->candidate->silent_results >> set & 1)
    return 0;
  if (!parameters->circuit.levels || !index_bits)
    return self->sets[set].result_variance;
  double by_wop = tfhe_wop_variance(parameters, index_bits) *
                  tfhe_wop_tail_factor(index_bits, self->summary->problem->failure_bound);
  return MAX(by_wop, self->sets[set].result_variance);
}

static void describe_tiers(Assessor *self) {
  for (uint32_t tier = 0; tier < self->summary->tier_count; tier++) {
    uint32_t set = self->candidate->set_of_class[self->summary->host_of_tier[tier]];
    if (set == TFHE_NO_SET)
      continue;
    self->dimensions[tier] = tfhe_big_dimension(self->candidate->sets[set].ring);
    self->fresh_variances[tier] = tfhe_fresh_variance(self->dimensions[tier]);
  }
}

// A WoP-PBS has the same big key on both sides, and so no use for a rekey.
static void choose_rekey(Assessor *self, uint32_t class, const TfheParameters *set, uint32_t to) {
  double allowed = self->summary->rekey_variances[class];
  self->total.impossible |= !allowed || set->circuit.levels;
  if (self->total.impossible)
    return;
  self->rekeys[class] = tfhe_cheapest_rekey(tfhe_big_dimension(set->ring), to, allowed);
  self->result_variances[class] += tfhe_keyswitch_variance(&self->rekeys[class]);
}

static void describe_classes(Assessor *self) {
  const TfheCandidate *candidate = self->candidate;
  for (uint32_t set = 0; set < candidate->set_count; set++)
    self->sets[set] = facts_of(&candidate->sets[set], candidate->free_keyswitches >> set & 1);
  for (uint32_t class = 0; class < self->summary->class_count; class++) {
    uint32_t set = candidate->set_of_class[class], tier = self->summary->tier_of_class[class];
    if (set == TFHE_NO_SET)
      continue;
    self->result_variances[class] = result_variance(self, class, set);
    if (self->dimensions[tier] != tfhe_big_dimension(candidate->sets[set].ring))
      choose_rekey(self, class, &candidate->sets[set], self->dimensions[tier]);
  }
}

static double variance_read(const Assessor *self, const TfheDemand *demand) {
  double variance = demand->noise.fresh * self->fresh_variances[demand->from];
  for (const TfheNoisePart *part = demand->parts; part < demand->parts + TFHE_NOISE_PARTS; part++) {
    double largest = 0;
    for (uint64_t classes = part->writers; classes; classes &= classes - 1)
      largest = MAX(largest, self->result_variances[__builtin_ctzll(classes)]);
    variance += part->weight * largest;
  }
  return isnan(variance) ? INFINITY : variance; // an unbounded weight on an absent source
}

// A lookup with all that its answer depends on.
typedef struct {
  const TfheNeed *need;
  const TfheParameters *set;
  const SetFacts *facts;
  uint32_t input_dimension;
} PlacedLookup;

static PlacedLookup place_lookup(const Assessor *self, const TfheNeed *need, uint32_t set) {
  const TfheParameters *parameters = &self->candidate->sets[set];
  uint32_t dimension = self->dimensions[need->demand.from];
  return (PlacedLookup){need, parameters, &self->sets[set],
                        dimension ? dimension : tfhe_big_dimension(parameters->ring)};
}

static bool is_possible(const Assessor *self, PlacedLookup lookup, bool by_wop) {
  const TfheDemand *demand = &lookup.need->demand;
  if (!lookup.set->lwe_dimension)
    return false;
  if (by_wop) {
    TfheResidues residues = tfhe_demand_residues(self->summary->problem, demand);
    return lookup.input_dimension == tfhe_big_dimension(lookup.set->ring) &&
           !tfhe_check_residues(&residues);
  }
  // Half an entry of the table must be a whole number of coefficients.
  return demand->kind == TFHE_DEMAND_LOOKUP && !demand->only_by_wop &&
         demand->outputs <= TFHE_MAX_OUTPUTS && demand->bits < lookup.set->ring.log_size;
}

static double wop_failure(const Assessor *self, PlacedLookup lookup, double variance) {
  TfheResidues residues = tfhe_demand_residues(self->summary->problem, &lookup.need->demand);
  return tfhe_wop_failure_probability(lookup.set, &residues, variance);
}

static double keyswitch_variance(PlacedLookup lookup) {
  return lookup.input_dimension * lookup.facts->keyswitch_variance;
}

static double plain_switch_variance(PlacedLookup lookup) {
  uint32_t slot_log = tfhe_ceil_log2(tfhe_demand_interleaves(&lookup.need->demand));
  return lookup.facts->switch_variance * (double)(UINT64_C(1) << 2 * slot_log);
}

// These two fill in the answer for one lookup, and return its strain.
static double answer_by_wop(const Assessor *self, PlacedLookup lookup, TfheAnswer *answer) {
  const TfheDemand *demand = &lookup.need->demand;
  TfheResidues residues = tfhe_demand_residues(self->summary->problem, demand);
  TfheParameters priced = *lookup.set;
  if (self->candidate->free_keyswitches >> answer->set & 1)
    priced.keyswitch.levels = 0;
  answer->ms = tfhe_wop_ms(&priced, &residues, residues.count, demand->together);
  return wop_failure(self, lookup, answer->variance) / lookup.need->chance;
}

static double answer_by_rotation(const Assessor *self, PlacedLookup lookup, TfheAnswer *answer) {
  const TfheNeed *need = lookup.need;
  double before = answer->variance + keyswitch_variance(lookup);
  double plain = plain_switch_variance(lookup);
  const TfheKeySpec *key = &lookup.facts->bootstrap;
  uint32_t most = self->summary->problem->plain_rotations ? 0 : tfhe_max_refinement(key);
  uint32_t least = tfhe_least_refinement(key, (need->limit - before) / plain);
  answer->refinement = MIN(least, most);
  answer->ms =
      lookup.input_dimension * tfhe_pass_ms(lookup.facts->keyswitch, 1, need->demand.together) +
      tfhe_pass_ms(lookup.facts->rotation, tfhe_refined_work(answer->refinement),
                   need->demand.together);
  answer->rekey = self->rekeys[need->class];
  if (answer->rekey.decomposition.levels)
    answer->ms += MAX(need->demand.outputs, 1) *
                  tfhe_pass_ms(tfhe_pass_price(&answer->rekey), 1, need->demand.together);
  return least <= most ? 0 : (before + plain * tfhe_refined_variance(key, most)) / need->limit;
}

static TfheAnswer answer_need(Assessor *self, const TfheNeed *need) {
  const TfheDemand *demand = &need->demand;
  TfheAnswer answer = {self->candidate->set_of_class[need->class],
                       .variance = variance_read(self, demand)};
  double strain = answer.variance / need->limit;
  if (demand->kind != TFHE_DEMAND_RESULT && answer.set == TFHE_NO_SET) {
    strain *= 4;
  } else if (demand->kind != TFHE_DEMAND_RESULT) {
    PlacedLookup lookup = place_lookup(self, need, answer.set);
    answer.by_wop = need->may_be_wop && lookup.set->circuit.levels;
    self->sets[answer.set].tiers_read |= UINT32_C(1) << demand->from;
    if (is_possible(self, lookup, answer.by_wop))
      strain = (answer.by_wop ? answer_by_wop : answer_by_rotation)(self, lookup, &answer);
    else
      self->total.impossible = true;
  }
  answer.ms *= demand->count;
  self->total.evaluation_ms += answer.ms;
  strain = MAX(strain, need->unread_exposure * self->result_variances[need->class]);
  self->total.strain = MAX(self->total.strain, strain);
  return answer;
}

static void add_key(Assessor *self, TfheKeySpec key) {
  self->total.key_bytes += tfhe_key_bytes(&key);
  self->total.keygen_ms += tfhe_keygen_ms(&key);
  if (self->summary->problem->keys_travel)
    self->total.keygen_ms += tfhe_key_sending_ms(&key);
}

// Tiers with one dimension share a keyswitch key.
static void add_keys_of_set(Assessor *self, uint32_t set) {
  const TfheParameters *parameters = &self->candidate->sets[set];
  uint32_t tiers = self->sets[set].tiers_read;
  if (!tiers || !parameters->lwe_dimension)
    return;
  add_key(self, tfhe_bootstrap_spec(parameters));
  if (parameters->circuit.levels)
    add_key(self, tfhe_packing_spec(parameters));
  while (tiers && !(self->candidate->free_keyswitches >> set & 1)) {
    uint32_t dimension = self->dimensions[__builtin_ctz(tiers)];
    add_key(self, tfhe_keyswitch_spec(parameters, dimension));
    for (uint32_t tier = 0; tier < self->summary->tier_count; tier++)
      tiers &= ~((uint32_t)(self->dimensions[tier] == dimension) << tier);
  }
}

static void add_keys_of_rekeys(Assessor *self) {
  for (const TfheKeySpec *key = self->rekeys; key < self->rekeys + self->summary->class_count;
       key++) {
    bool is_new = key->decomposition.levels;
    for (const TfheKeySpec *earlier = self->rekeys; is_new && earlier < key; earlier++)
      is_new = memcmp(earlier, key, sizeof *key) != 0;
    if (is_new)
      add_key(self, *key);
  }
}

static bool shares_a_secret(const Assessor *self) {
  const TfheCandidate *candidate = self->candidate;
  for (uint32_t i = 0; i < candidate->set_count; i++) {
    for (uint32_t j = 0; j < candidate->set_count; j++) {
      TfheRing ring = candidate->sets[i].ring, other = candidate->sets[j].ring;
      bool other_shape =
          tfhe_big_dimension(ring) == tfhe_big_dimension(other) && ring.log_size != other.log_size;
      if (self->sets[i].tiers_read && self->sets[j].tiers_read &&
          (other_shape || tfhe_big_dimension(ring) == candidate->sets[j].lwe_dimension))
        return true;
    }
  }
  return false;
}

static void assess(Assessor *self, TfheAnswer *answers) {
  const TfheSummary *summary = self->summary;
  describe_tiers(self);
  describe_classes(self);
  for (uint32_t i = 0; i < summary->need_count; i++) {
    TfheAnswer answer = answer_need(self, &summary->needs[i]);
    if (answers)
      answers[i] = answer;
  }
  for (uint32_t set = 0; set < self->candidate->set_count; set++)
    add_keys_of_set(self, set);
  add_keys_of_rekeys(self);
  self->total.impossible |= summary->problem->own_secrets && shares_a_secret(self);
  double encrypt_ms = tfhe_encrypt_ms(1), leveled_ms = tfhe_leveled_ms(1);
  for (uint32_t tier = 0; tier < summary->tier_count; tier++)
    self->total.evaluation_ms +=
        self->dimensions[tier] * (summary->tiers[tier].encryptions * encrypt_ms +
                                  summary->tiers[tier].leveled_ops * leveled_ms);
}

TfheAssessment tfhe_assess_candidate(const TfheCandidate *candidate, TfheAnswer *answers) {
  Assessor self = {candidate, candidate->summary};
  assess(&self, answers);
  return self.total;
}

static double price_of(const TfheCandidate *candidate, TfheAssessment total) {
  const TfheProblem *problem = candidate->summary->problem;
  if (total.impossible)
    return INFINITY;
  if (total.key_bytes > problem->key_budget)
    return (double)total.key_bytes * OVER_BUDGET_MS_PER_BYTE;
  return MIN(tfhe_ms_per_run(total.keygen_ms, total.evaluation_ms, problem->runs),
             OVER_BUDGET_MS_PER_BYTE);
}

double tfhe_candidate_price(const TfheCandidate *candidate) {
  return price_of(candidate, tfhe_assess_candidate(candidate, NULL));
}

// The cost of a noisy candidate grows with its strain, which shows a search the way out.
double tfhe_candidate_cost(const TfheCandidate *candidate) {
  TfheAssessment total = tfhe_assess_candidate(candidate, NULL);
  return total.strain > 1 && !total.impossible ? TFHE_TOO_NOISY_COST * total.strain
                                               : price_of(candidate, total);
}

// The chance that a need fails once, given its answer.
static double failure_of(const Assessor *self, const TfheNeed *need, const TfheAnswer *answer) {
  double variance = answer->variance;
  if (need->demand.kind != TFHE_DEMAND_RESULT) {
    PlacedLookup lookup = place_lookup(self, need, answer->set);
    if (!is_possible(self, lookup, answer->by_wop))
      return 1;
    if (answer->by_wop)
      return wop_failure(self, lookup, variance);
    variance += keyswitch_variance(lookup) +
                plain_switch_variance(lookup) *
                    tfhe_refined_variance(&lookup.facts->bootstrap, answer->refinement);
  }
  return tfhe_failure_probability(tfhe_demand_margin(&need->demand), variance);
}

TfheSolution tfhe_candidate_solution(const TfheCandidate *candidate, TfheAnswer *answers) {
  const TfheSummary *summary = candidate->summary;
  TfheAnswer *own = answers ? answers : allocate(summary->need_count, sizeof *own);
  Assessor self = {candidate, summary};
  assess(&self, own);
  TfheSolution solution = {.set_count = candidate->set_count,
                           .key_bytes = self.total.key_bytes,
                           .keygen_ms = self.total.keygen_ms,
                           .evaluation_ms = self.total.evaluation_ms};
  memcpy(solution.sets, candidate->sets, sizeof solution.sets);
  double total = 0, largest = -1;
  for (uint32_t i = 0; i < summary->need_count; i++) {
    double each = failure_of(&self, &summary->needs[i], &own[i]);
    // A demand that can never be met rules the candidate out, even where it never runs.
    double failure = each >= 1 ? INFINITY : each > 0 ? summary->needs[i].demand.count * each : 0;
    total += failure;
    if (failure > largest) {
      largest = failure;
      solution.hardest = i;
    }
  }
  if (!answers)
    free(own);
  solution.failure_probability = MIN(total, 1);
  if (total > summary->problem->failure_bound)
    solution.verdict = TFHE_TOO_NOISY;
  else if (solution.key_bytes > summary->problem->key_budget)
    solution.verdict = TFHE_OVER_BUDGET;
  return solution;
}

TfheSolution tfhe_assess(const TfheProblem *problem, const TfheParameters *parameters,
                         TfheAnswer *answers) {
  TfheProblem plain = *problem;
  plain.plain_rotations = true;
  uint8_t *tier_of_group = allocate(problem->group_count, 1);
  TfheSummary summary = tfhe_summarize(&plain, tier_of_group);
  TfheSolution solution =
      tfhe_candidate_solution(&(TfheCandidate){&summary, 1, {*parameters}}, answers);
  free(summary.needs);
  free(tier_of_group);
  return solution;
}
