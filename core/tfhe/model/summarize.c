// Shares the failure bound out among the demands, and sorts them into tiers and classes.
#include "tfhe/model/assess.h"

#include <math.h>

#define UNREAD_RESULT_CHANCE 1e-9
#define UNREAD_RESULT_LEAST_MARGIN 0x1p-16
// The share of the noise that any need can bear which rekeys before it may take.
#define REKEY_SHARE 0.125

enum { WIDTHS = TFHE_MAX_WOP_BITS + 2, FEW_CLASSES = 12 };

// What tells one tier, or one class of a tier, from another.
typedef struct {
  uint32_t width;  // from 1; 0 for a tier without lookups
  double exposure; // the greatest weight of its results in any need, over that need's limit
} LookupTraits;

typedef struct {
  uint32_t tier, width;
  double exposure_level;
} ClassName;

typedef struct {
  TfheSummary *summary;
  const TfheProblem *problem;
  LookupTraits *of_group, *of_lookup; // a lookup's cover those of its siblings
  uint8_t *tier_of_group;
  ClassName tiers[TFHE_MAX_CLASSES], classes[TFHE_MAX_CLASSES];
} Sorting;

static bool is_lookup(const TfheDemand *demand) { return demand->kind != TFHE_DEMAND_RESULT; }

// A rotation with two interleaved tables is as hard as one with a bit more.
static uint32_t width_of(const TfheDemand *demand) {
  uint32_t bits = demand->bits + tfhe_ceil_log2(tfhe_demand_interleaves(demand));
  return demand->kind == TFHE_DEMAND_CRT_LOOKUP ? WIDTHS - 1 : MIN(bits + 1, WIDTHS - 1);
}

// The bound is best spent in proportion to time, which from 4 bits on doubles with each.
static double claim_of(const TfheDemand *demand) {
  return is_lookup(demand) ? 1U << (MIN(MAX(width_of(demand), 5), 9) - 5) : 1;
}

// The variance for which noise passes a margin of 1 with at most this chance.
static double variance_for(double chance) {
  double low = 0, high = 28;
  for (int step = 0; step < 40; step++) {
    double middle = (low + high) / 2;
    *(erfc(middle) > chance ? &low : &high) = middle;
  }
  return 1 / (2 * high * high);
}

// Halving the lookups' share of the bound costs them under 1% of their time, while a result that
// just misses its share can cost a whole level. So results and lookups each get half.
static void share_out_bound(TfheSummary *summary) {
  TfheNeed *end = summary->needs + summary->need_count;
  double claims[2] = {0}, variances[2][WIDTHS] = {0}; // for results, and for lookups
  for (const TfheNeed *need = summary->needs; need < end; need++)
    claims[is_lookup(&need->demand)] += MAX(need->demand.count, 1) * claim_of(&need->demand);
  // The margin keeps the bound when the same probabilities are summed in another order.
  double bound = summary->problem->failure_bound * (1 - 1e-9);
  bound /= claims[0] > 0 && claims[1] > 0 ? 2 : 1;
  for (TfheNeed *need = summary->needs; need < end; need++) {
    bool side = is_lookup(&need->demand);
    need->chance = MIN(bound * claim_of(&need->demand) / claims[side], 0.9);
    double *variance = &variances[side][width_of(&need->demand)];
    if (*variance == 0)
      *variance = variance_for(need->chance);
    double margin = tfhe_demand_margin(&need->demand);
    need->limit = *variance * margin * margin;
  }
}

static TfheNeed need_of(const TfheProblem *problem, TfheDemand demand) {
  double named = 0;
  for (uint32_t i = 0; i < TFHE_NOISE_PARTS; i++)
    named += demand.parts[i].weight;
  if (named == 0)
    demand.parts[0] = (TfheNoisePart){demand.noise.bootstrapped + demand.noise.wide, UINT64_MAX};
  uint32_t wide_bits = problem->wide_bits ? problem->wide_bits : TFHE_WIDE_BITS;
  bool is_wide = demand.kind == TFHE_DEMAND_LOOKUP && demand.bits >= wide_bits &&
                 demand.outputs <= 1 && !demand.only_by_rotation;
  return (TfheNeed){demand, .may_be_wop = is_wide || demand.only_by_wop ||
                                          demand.kind == TFHE_DEMAND_CRT_LOOKUP};
}

static uint32_t eldest_sibling(const TfheProblem *problem, uint32_t demand) {
  return problem->demands[demand].sibling ? problem->demands[demand].sibling - 1 : demand;
}

// A result that nothing reads cannot make the run wrong, so it has no share of the bound. It stays
// legible for a client that looks at it, unless it is so wide that this might rule out all keys.
static void expose_unread_results(TfheSummary *summary) {
  uint64_t *read = allocate_zeroed(summary->problem->group_count, sizeof *read); // by group
  for (const TfheNeed *need = summary->needs; need < summary->needs + summary->need_count; need++)
    for (uint32_t i = 0; i < TFHE_NOISE_PARTS; i++)
      read[need->demand.from] |= need->demand.parts[i].weight ? need->demand.parts[i].writers : 0;
  double variance = variance_for(UNREAD_RESULT_CHANCE);
  for (uint32_t i = 0; i < summary->need_count; i++) {
    TfheNeed *need = &summary->needs[i];
    double margin = MAX(need->demand.result_margin, UNREAD_RESULT_LEAST_MARGIN);
    if (need->demand.result_margin > 0 && !(read[need->demand.to] & tfhe_writer_bit(i)))
      need->unread_exposure = 1 / (variance * margin * margin);
  }
  free(read);
}

static void describe_lookups(Sorting *self) {
  const TfheSummary *summary = self->summary;
  double by_bit[64] = {0};
  for (const TfheNeed *need = summary->needs; need < summary->needs + summary->need_count; need++) {
    for (uint32_t i = 0; i < TFHE_NOISE_PARTS; i++) {
      double exposure = need->demand.parts[i].weight / need->limit;
      LookupTraits *group = &self->of_group[need->demand.from];
      group->exposure = fmax(group->exposure, exposure);
      for (uint64_t bits = need->demand.parts[i].writers; bits; bits &= bits - 1)
        by_bit[__builtin_ctzll(bits)] = fmax(by_bit[__builtin_ctzll(bits)], exposure);
    }
  }
  for (uint32_t i = 0; i < summary->need_count; i++) {
    const TfheDemand *demand = &summary->needs[i].demand;
    if (!is_lookup(demand))
      continue;
    LookupTraits *own = &self->of_lookup[eldest_sibling(self->problem, i)];
    LookupTraits *group = &self->of_group[demand->to];
    double exposure = fmin(by_bit[__builtin_ctzll(tfhe_writer_bit(i))], group->exposure);
    exposure = fmax(exposure, summary->needs[i].unread_exposure);
    *own = (LookupTraits){MAX(own->width, width_of(demand)), fmax(own->exposure, exposure)};
    group->width = MAX(group->width, own->width);
  }
}

// Exposures within a factor of 2^step are alike. No bootstrap is so noisy that less than 2^8
// matters.
static double exposure_level(LookupTraits traits, double step) {
  return traits.width ? floor(log2(fmin(fmax(traits.exposure, 0x1p8), 0x1p70)) / step) : 0;
}

// Returns the number of the name, which is new if it is `*count`. Past `most` names, all get 0.
static uint32_t number_of(ClassName *names, uint32_t *count, uint32_t most, ClassName name) {
  for (uint32_t i = 0; i < MIN(*count, most); i++)
    if (names[i].tier == name.tier && names[i].width == name.width &&
        names[i].exposure_level == name.exposure_level)
      return i;
  if (++*count > most)
    return 0;
  names[*count - 1] = name;
  return *count - 1;
}

// Returns false if that gives more than `most` classes. Without `by_width`, a tier's lookups of all
// widths are alike.
static bool sort_coarsely(Sorting *self, double step, bool by_width, uint32_t most) {
  TfheSummary *summary = self->summary;
  summary->tier_count = summary->class_count = 0;
  for (uint32_t i = 0; i < self->problem->group_count; i++) {
    LookupTraits traits = self->of_group[i];
    ClassName name = {0, traits.width, exposure_level(traits, step)};
    uint32_t tier = number_of(self->tiers, &summary->tier_count, most, name);
    self->tier_of_group[i] = (uint8_t)tier;
    if (!traits.width)
      number_of(self->classes, &summary->class_count, most, (ClassName){tier});
  }
  for (uint32_t i = 0; i < summary->need_count; i++) {
    TfheNeed *need = &summary->needs[i];
    if (!is_lookup(&need->demand))
      continue;
    LookupTraits traits = self->of_lookup[eldest_sibling(self->problem, i)];
    ClassName name = {self->tier_of_group[need->demand.to], by_width ? traits.width : 0,
                      exposure_level(traits, step)};
    need->class = number_of(self->classes, &summary->class_count, most, name);
  }
  return summary->tier_count <= most && summary->class_count <= most;
}

static void sort_into_classes(Sorting *self) {
  for (int step = 3; step <= 24; step *= 2)
    if (sort_coarsely(self, step, true, FEW_CLASSES))
      return;
  // The last way has a class for each width at most.
  _Static_assert(WIDTHS <= TFHE_MAX_CLASSES, "it cannot fail");
  if (!sort_coarsely(self, INFINITY, true, TFHE_MAX_CLASSES))
    sort_coarsely(self, INFINITY, false, TFHE_MAX_CLASSES);
}

// A class without lookups is alone in its tier, and so is its host.
static void choose_hosts(Sorting *self) {
  TfheSummary *summary = self->summary;
  double results[TFHE_MAX_CLASSES] = {0}, most[TFHE_MAX_CLASSES] = {0};
  for (const TfheNeed *need = summary->needs; need < summary->needs + summary->need_count; need++)
    results[need->class] += is_lookup(&need->demand) ? tfhe_demand_results(&need->demand) : 0;
  for (uint32_t class = 0; class < summary->class_count; class++) {
    uint32_t tier = self->classes[class].tier;
    if (results[class] < most[tier])
      continue;
    most[tier] = results[class];
    summary->host_of_tier[tier] = (uint8_t)class;
  }
}

static void allow_for_rekeys(Sorting *self) {
  TfheSummary *summary = self->summary;
  for (uint32_t class = 0; class < summary->class_count; class++)
    summary->rekey_variances[class] = 1;
  for (uint32_t i = 0; i < summary->need_count; i++) {
    const TfheNeed *need = &summary->needs[i];
    if (!is_lookup(&need->demand))
      continue;
    double exposure = self->of_lookup[eldest_sibling(self->problem, i)].exposure;
    double *variance = &summary->rekey_variances[need->class];
    *variance = need->demand.may_rekey ? fmin(*variance, REKEY_SHARE / exposure) : 0;
  }
}

// Restates the needs in terms of tiers and classes.
static void restate_needs(Sorting *self) {
  TfheSummary *summary = self->summary;
  uint32_t of_tier[TFHE_MAX_CLASSES] = {0}, of_bit[64] = {0}; // sets of classes
  for (uint32_t class = 0; class < summary->class_count; class++) {
    summary->tier_of_class[class] = (uint8_t)self->classes[class].tier;
    of_tier[self->classes[class].tier] |= UINT32_C(1) << class;
  }
  for (uint32_t i = 0; i < summary->need_count; i++)
    if (is_lookup(&summary->needs[i].demand))
      of_bit[__builtin_ctzll(tfhe_writer_bit(i))] |= UINT32_C(1) << summary->needs[i].class;
  for (TfheNeed *need = summary->needs; need < summary->needs + summary->need_count; need++) {
    TfheDemand *demand = &need->demand;
    demand->from = self->tier_of_group[demand->from];
    demand->to = is_lookup(demand) ? self->tier_of_group[demand->to] : 0;
    if (!is_lookup(demand))
      need->class = summary->host_of_tier[demand->from];
    for (TfheNoisePart *part = demand->parts; part < demand->parts + TFHE_NOISE_PARTS; part++) {
      uint32_t classes = 0;
      for (uint64_t bits = part->writers; bits; bits &= bits - 1)
        classes |= of_bit[__builtin_ctzll(bits)];
      part->writers = classes & of_tier[demand->from];
    }
    if (need->may_be_wop) {
      TfheResidues residues = tfhe_demand_residues(self->problem, demand);
      uint8_t *widest = &summary->index_bits[need->class];
      *widest = (uint8_t)MAX(*widest, tfhe_index_bits(&residues));
    }
  }
}

TfheSummary tfhe_summarize(const TfheProblem *problem, uint8_t *tier_of_group) {
  uint32_t count = problem->demand_count;
  TfheSummary summary = {problem, allocate(count, sizeof(TfheNeed)), count};
  for (uint32_t i = 0; i < count; i++)
    summary.needs[i] = need_of(problem, problem->demands[i]);
  share_out_bound(&summary);
  expose_unread_results(&summary);
  Sorting sorting = {&summary, problem, allocate_zeroed(problem->group_count, sizeof(LookupTraits)),
                     allocate_zeroed(count, sizeof(LookupTraits)), tier_of_group};
  describe_lookups(&sorting);
  sort_into_classes(&sorting);
  choose_hosts(&sorting);
  allow_for_rekeys(&sorting);
  restate_needs(&sorting);
  for (uint32_t i = 0; i < problem->group_count; i++) {
    summary.tiers[tier_of_group[i]].encryptions += problem->groups[i].encryptions;
    summary.tiers[tier_of_group[i]].leveled_ops += problem->groups[i].leveled_ops;
  }
  free(sorting.of_group);
  free(sorting.of_lookup);
  return summary;
}
