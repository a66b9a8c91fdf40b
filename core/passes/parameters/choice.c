#include "passes/parameters/choice.h"

#include "dialects/tfhe/tfhe.h"
#include "passes/parameters/company.h"
#include "passes/parameters/noise/roles.h"
#include "passes/parameters/rekeys.h"

#include <math.h>

static bool choose_with(KeyChoice *choice, Context *context, Op *root, const KeyOptions *options,
                        uint32_t wide_bits) {
  *choice = (KeyChoice){.runs = options->runs};
  NoiseReport *noise = &choice->noise;
  if (!analyze_noise(noise, context, root, (NoiseOptions){options->max_trip_count, wide_bits}))
    return false;
  describe_company(noise, context, root);
  for (uint32_t i = 0; options->may_rekey && i < noise->demands.count; i++)
    noise->demands.items[i].may_rekey = can_rekey(noise->sites.items[i]);
  choice->set_of_group = allocate_zeroed(noise->groups.count, 1);
  choice->answers = allocate_zeroed(noise->demands.count, sizeof(TfheAnswer));
  TfheProblem problem = {
      .demands = noise->demands.items,
      .demand_count = noise->demands.count,
      .groups = noise->groups.items,
      .group_count = noise->groups.count,
      .residues = noise->residues,
      .failure_bound = options->failure_bound,
      .key_budget = options->key_budget,
      .wide_bits = wide_bits,
      .max_dimension = options->max_dimension,
      .runs = options->runs,
      .single_set = options->single_set,
      .plain_rotations = options->plain_rotations,
      .may_pair = options->may_pair,
      .keys_travel = options->small_keys,
      .own_secrets = options->own_secrets,
  };
  choice->solution = options->forced ? tfhe_assess(&problem, &options->parameters, choice->answers)
                                     : tfhe_search(&problem, choice->set_of_group, choice->answers);
  return true;
}

void key_choice_free(KeyChoice *choice) {
  noise_report_free(&choice->noise);
  free(choice->set_of_group);
  free(choice->answers);
}

// Returns the milliseconds of one run and its share of the keys on one core, or infinity if the
// choice does not fit.
static double choice_cost(const KeyChoice *choice) {
  const TfheSolution *solution = &choice->solution;
  if (solution->verdict != TFHE_FITS)
    return INFINITY;
  return tfhe_ms_per_run(solution->keygen_ms, solution->evaluation_ms, choice->runs);
}

static bool is_better(const KeyChoice *a, const KeyChoice *b) {
  if (a->solution.verdict == TFHE_OVER_BUDGET && b->solution.verdict != TFHE_FITS)
    return b->solution.verdict == TFHE_TOO_NOISY || a->solution.key_bytes < b->solution.key_bytes;
  return choice_cost(a) < choice_cost(b);
}

// Returns a set with one bit for each width that a native lookup has.
static uint32_t lookup_widths(const NoiseReport *noise) {
  uint32_t widths = 0;
  VEC_FOR_EACH (demand, &noise->demands)
    if (demand->kind == TFHE_DEMAND_LOOKUP)
      widths |= UINT32_C(1) << demand->bits;
  return widths;
}

static void try_threshold(KeyChoice *best, Context *context, Op *root, const KeyOptions *options,
                          uint32_t wide_bits) {
  KeyChoice other;
  if (choose_with(&other, context, root, options, wide_bits) && is_better(&other, best)) {
    key_choice_free(best);
    *best = other;
  } else {
    key_choice_free(&other);
  }
}

// Only wide lookups may go by WoP-PBS. If nothing fits, this calls ever narrower ones wide.
static bool choose_for_speed(KeyChoice *choice, Context *context, Op *root,
                             const KeyOptions *options) {
  if (!choose_with(choice, context, root, options, TFHE_WIDE_BITS))
    return false;
  if (options->forced)
    return true;
  uint32_t widths = lookup_widths(&choice->noise);
  for (uint32_t bits = TFHE_WIDE_BITS - 1; bits && choice->solution.verdict != TFHE_FITS; bits--)
    if (widths >> bits & 1)
      try_threshold(choice, context, root, options, bits);
  return true;
}

// A run can hold two tensors of this size, such as an argument and a result, beside its keys.
#define ROOMY_TENSOR_BYTES (1.375 * (1 << 30))

typedef struct {
  KeyChoice *choice;
  // The most ciphertexts in any tensor that is larger than that, or 0.
  double most;
} Crowding;

static void note_tensor(Crowding *crowding, const Value *value) {
  KeyChoice *choice = crowding->choice;
  if (!is_shaped(value->type) || !is_ciphertext(value) || has_small_key(&choice->noise.keys, value))
    return;
  uint32_t group = group_of(&choice->noise.keys, value);
  TfheRing ring =
      choice->solution.sets[group < choice->noise.groups.count ? choice->set_of_group[group] : 0]
          .ring;
  double count = ciphertext_count(value);
  if (count * (tfhe_big_dimension(ring) + 1) * sizeof(uint64_t) > ROOMY_TENSOR_BYTES)
    crowding->most = MAX(crowding->most, count);
}

static WalkResult note_tensors(Op *op, void *crowding) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    note_tensor(crowding, op_operand(op, i));
  return WALK_ADVANCE;
}

// Where the fastest keys would make a tensor too large to hold, slower ones with shorter
// ciphertexts are taken, if there are any.
bool choose_keys(KeyChoice *choice, Context *context, Op *root, const KeyOptions *options) {
  if (!choose_for_speed(choice, context, root, options))
    return false;
  Crowding crowding = {choice};
  if (!options->forced && choice->solution.verdict == TFHE_FITS)
    walk_pre_order(root, note_tensors, &crowding);
  double words = ROOMY_TENSOR_BYTES / sizeof(uint64_t) / MAX(crowding.most, 1);
  if (!crowding.most || words <= TFHE_MIN_DIMENSION + 1)
    return true;
  KeyOptions shorter = *options;
  shorter.max_dimension = (uint32_t)words - 1;
  KeyChoice other;
  bool fits =
      choose_for_speed(&other, context, root, &shorter) && other.solution.verdict == TFHE_FITS;
  key_choice_free(fits ? choice : &other);
  if (fits)
    *choice = other;
  return true;
}

double estimate_cost(Context *context, Op *root, const KeyOptions *options) {
  uint32_t reported = context->diagnostics.reported.count;
  KeyChoice choice;
  double cost = choose_keys(&choice, context, root, options) ? choice_cost(&choice) : INFINITY;
  key_choice_free(&choice);
  diagnostics_truncate(&context->diagnostics, reported);
  return cost;
}
