// The formulas and the search, against Concrete's optimizer and against brute force.
#include "tfhe/layout.h"
#include "tfhe/model/noise.h"
#include "tfhe_harness.h"

#define BUDGET (UINT64_C(2) << 30)

// Rows of the tables that Concrete's optimizer publishes for 128-bit security, at a failure
// probability of 6.3e-5 for each lookup.
typedef struct {
  uint32_t bits, log_norm; // the input's variance is 4^log_norm times a bootstrap's
  TfheParameters set;
  double failure;
} ConcreteRow;

static const ConcreteRow CONCRETE_ROWS[] = {
    {1, 0, {{5, 8}, 592, {1, 15}, {3, 3}}, 5.6e-5},
    {2, 0, {{5, 8}, 700, {1, 15}, {3, 4}}, 6.3e-5},
    {3, 0, {{3, 9}, 722, {1, 18}, {3, 4}}, 6.2e-5},
    {4, 0, {{2, 10}, 801, {1, 23}, {3, 4}}, 6.3e-5},
    {5, 0, {{1, 11}, 783, {1, 23}, {5, 3}}, 6.1e-5},
    {6, 0, {{1, 12}, 880, {1, 22}, {4, 4}}, 5.7e-5},
    {7, 0, {{1, 13}, 915, {1, 22}, {6, 3}}, 6.2e-5},
    {8, 0, {{1, 14}, 1006, {2, 15}, {5, 4}}, 6.1e-5},
    {4, 8, {{2, 10}, 742, {2, 15}, {5, 3}}, 5.8e-5},
    {6, 4, {{1, 12}, 857, {2, 15}, {5, 3}}, 5.9e-5},
    {8, 8, {{1, 14}, 977, {3, 11}, {7, 3}}, 5.9e-5},
};

static const TfheGroup IDLE_GROUPS[8];

static double total_ms(TfheSolution solution) {
  return solution.keygen_ms + solution.evaluation_ms;
}

static TfheDemand chained_lookups(uint32_t bits, uint32_t log_norm, double count) {
  double weight = ldexp(1, 2 * (int)log_norm);
  TfheDemand demand = {TFHE_DEMAND_LOOKUP, .bits = bits, .count = count};
  *(bits >= TFHE_WIDE_BITS ? &demand.noise.wide : &demand.noise.bootstrapped) = weight;
  return demand;
}

// Those tables follow a security line that asks for a little less noise than ours.
static double concretes_log_deviation(uint32_t dimension) {
  return 2.675931372549016 - 0.025696778711484593 * dimension;
}

// What our line adds to the variance of one product with a key of this dimension.
static double added_by_our_line(uint32_t dimension, TfheDecomposition digits) {
  double theirs = fmax(concretes_log_deviation(dimension), -50);
  double ours = fmax(tfhe_secure_log_deviation(dimension), -50);
  return digits.levels * (ldexp(1, 2 * (int)digits.base_log) + 2) / 12 *
         (exp2(2 * ours) - exp2(2 * theirs));
}

// With the n at which our line gives its keyswitch key the same noise.
static TfheParameters on_our_line(TfheParameters set) {
  double log_deviation = concretes_log_deviation(set.lwe_dimension);
  while (tfhe_secure_log_deviation(set.lwe_dimension) > log_deviation)
    set.lwe_dimension++;
  return set;
}

static void keys_follow_the_line_of_tfhe_rs(void) {
  CHECK(fabs(tfhe_secure_log_deviation(918) + 20.19301) < 1e-5, "at 918");
  CHECK(fabs(tfhe_secure_log_deviation(2048) + 48.32036) < 1e-5, "at 2048");
  CHECK(tfhe_secure_log_deviation(4096) == -62, "the floor");
}

// Concrete does not centre its rounding errors, which doubles those two terms, and it rounds the
// body. What is left differs only in the error of the transform.
static void formulas_give_concretes_failure_probabilities(void) {
  for (const ConcreteRow *row = CONCRETE_ROWS; row < CONCRETE_ROWS + LENGTH_OF(CONCRETE_ROWS);
       row++) {
    TfheKeySpec bootstrap = tfhe_bootstrap_spec(&row->set);
    TfheKeySpec keyswitch = tfhe_keyswitch_spec(&row->set, bootstrap.output_dimension);
    int kept_bits = (int)(row->set.keyswitch.levels * row->set.keyswitch.base_log);
    double variance = ldexp(tfhe_bootstrap_variance(&bootstrap), 2 * (int)row->log_norm) +
                      tfhe_keyswitch_variance(&keyswitch) +
                      ldexp(keyswitch.input_dimension / 48.0, -2 * kept_bits) +
                      2 * tfhe_modulus_switch_variance(&bootstrap, 1) +
                      ldexp(1.0 / 12, -2 * (int)(row->set.ring.log_size + 1));
    uint32_t n = row->set.lwe_dimension, big = bootstrap.output_dimension;
    double rows = (double)n * (big + tfhe_polynomial_size(row->set.ring));
    variance -= big * added_by_our_line(n, row->set.keyswitch) +
                ldexp(rows * added_by_our_line(big, row->set.bootstrap), 2 * (int)row->log_norm);
    double failure = tfhe_failure_probability(ldexp(0.25, -(int)row->bits), variance);
    CHECK(fabs(failure / row->failure - 1) < 0.15, "%u bits: %g, not %g", row->bits, failure,
          row->failure);
  }
}

static void print_set(const TfheParameters *set) {
  printf(" %u, %u, %u | %u×%u, %u×%u", set->ring.glwe_dimension, tfhe_polynomial_size(set->ring),
         set->lwe_dimension, set->bootstrap.levels, set->bootstrap.base_log, set->keyswitch.levels,
         set->keyswitch.base_log);
  printf("%s |", set->circuit.levels ? ", WoP" : "");
}

// Prints the table of docs/tfhe.md.
static void our_sets_are_never_dearer_than_concretes(void) {
  const double counts[] = {1, 100, 10000};
  for (const ConcreteRow *row = CONCRETE_ROWS; row < CONCRETE_ROWS + LENGTH_OF(CONCRETE_ROWS);
       row++) {
    for (size_t i = 0; i < LENGTH_OF(counts); i++) {
      TfheDemand demand = chained_lookups(row->bits, row->log_norm, counts[i]);
      TfheProblem problem = {&demand,
                             1,
                             IDLE_GROUPS,
                             1,
                             .failure_bound = counts[i] * row->failure,
                             .key_budget = UINT64_MAX};
      uint8_t set;
      TfheParameters concretes = on_our_line(row->set);
      TfheSolution ours = tfhe_search(&problem, &set, NULL),
                   theirs = tfhe_assess(&problem, &concretes, NULL);
      CHECK(ours.verdict == TFHE_FITS && total_ms(ours) <= total_ms(theirs),
            "%u bits, %.0f times: %.1f ms against %.1f", row->bits, counts[i], total_ms(ours),
            total_ms(theirs));
      if (counts[i] != 100 || row->log_norm)
        continue;
      printf("| %u |", row->bits);
      print_set(&concretes);
      print_set(&ours.sets[0]);
      printf(" %.2f |\n", total_ms(ours) / total_ms(theirs));
    }
  }
}

static TfheDecomposition random_neighbour(uint64_t *state, TfheDecomposition decomposition) {
  return (TfheDecomposition){decomposition.levels + random_below(state, 5) - 2,
                             decomposition.base_log + random_below(state, 5) - 2};
}

static void no_nearby_set_is_clearly_cheaper(void) {
  uint64_t state = 1;
  for (int trial = 0; trial < 40; trial++) {
    TfheDemand demand = chained_lookups(1 + random_below(&state, 10), random_below(&state, 7),
                                        pow(10, random_below(&state, 5)));
    TfheProblem problem = {
        &demand, 1, IDLE_GROUPS, 1, .failure_bound = 0x1p-40, .key_budget = BUDGET};
    uint8_t set;
    TfheSolution best = tfhe_search(&problem, &set, NULL);
    CHECK(best.verdict == TFHE_FITS && !tfhe_check_parameters(best.sets), "trial %d", trial);
    for (int i = 0; i < 5000; i++) {
      TfheParameters other = best.sets[0];
      other.ring.glwe_dimension += random_below(&state, 3) - 1;
      other.ring.log_size += random_below(&state, 3) - 1;
      other.lwe_dimension += random_below(&state, 200) - 100;
      other.keyswitch = random_neighbour(&state, other.keyswitch);
      if (i % 2)
        other.bootstrap = random_neighbour(&state, other.bootstrap);
      if (other.circuit.levels && i % 3 == 0)
        other.circuit = random_neighbour(&state, other.circuit);
      if (tfhe_check_parameters(&other))
        continue;
      TfheSolution rival = tfhe_assess(&problem, &other, NULL);
      CHECK(rival.verdict != TFHE_FITS || total_ms(rival) > 0.98 * total_ms(best),
            "trial %d: %.1f ms beats %.1f", trial, total_ms(rival), total_ms(best));
    }
  }
}

static void mixed_widths_get_several_sets(void) {
  TfheDemand demands[] = {{TFHE_DEMAND_LOOKUP, 0, 1, 2, .noise = {1}, .count = 500},
                          {TFHE_DEMAND_LOOKUP, 1, 2, 6, .noise = {0, 30}, .count = 2},
                          {TFHE_DEMAND_RESULT, 2, 0, 6, .noise = {0, 1}, .count = 2}};
  TfheProblem problem = {
      demands, 3, IDLE_GROUPS, 3, .failure_bound = 0x1p-40, .key_budget = BUDGET};
  uint8_t sets[3];
  TfheSolution several = tfhe_search(&problem, sets, NULL);
  CHECK(several.verdict == TFHE_FITS && sets[1] != sets[2], "one set");
  problem.single_set = true;
  CHECK(total_ms(several) < total_ms(tfhe_search(&problem, sets, NULL)) * 0.8,
        "the sets saved little");
}

static void widths_that_no_one_set_serves_get_two(void) {
  TfheDemand demands[] = {{TFHE_DEMAND_LOOKUP, 0, 0, 16, .noise = {0, 0, 1}, .count = 1},
                          {TFHE_DEMAND_LOOKUP, 0, 0, 6, .noise = {0, 0, 1}, .count = 1000}};
  TfheProblem problem = {
      demands, 2, IDLE_GROUPS, 1, .failure_bound = 0x1p-40, .key_budget = BUDGET};
  problem.plain_rotations = true;
  uint8_t sets[2];
  CHECK(tfhe_search(&problem, sets, NULL).verdict != TFHE_FITS, "one set serves");
  demands[1].to = 1;
  problem.group_count = 2;
  CHECK(tfhe_search(&problem, sets, NULL).verdict == TFHE_FITS && sets[0] != sets[1], "two do not");
}

static void check_keys_meet(const TfheSolution *solution, const TfheAnswer *answer,
                            uint32_t set_of_group) {
  uint32_t own = tfhe_big_dimension(solution->sets[answer->set].ring);
  uint32_t wanted = tfhe_big_dimension(solution->sets[set_of_group].ring);
  const TfheKeySpec *rekey = &answer->rekey;
  CHECK(rekey->decomposition.levels
            ? rekey->input_dimension == own && rekey->output_dimension == wanted &&
                  !tfhe_check_key(rekey)
            : own == wanted,
        "a result under a key of %u does not reach that of %u", own, wanted);
}

// Whatever merging and cutting do on the way, the answer must hold for the problem as given.
static void random_problems_get_valid_sets_within_their_bounds(void) {
  enum { GROUPS = LENGTH_OF(IDLE_GROUPS), MOST_DEMANDS = 200 };
  uint64_t state = 2;
  for (int trial = 0; trial < 30; trial++) {
    TfheDemand demands[MOST_DEMANDS];
    uint32_t count = trial % 10 ? random_below(&state, 8) : MOST_DEMANDS;
    for (uint32_t i = 0; i < count; i++)
      demands[i] = (TfheDemand){random_below(&state, 4) ? TFHE_DEMAND_LOOKUP : TFHE_DEMAND_RESULT,
                                random_below(&state, GROUPS),
                                random_below(&state, GROUPS),
                                random_below(&state, trial % 2 ? 9 : 5),
                                .noise = {random_below(&state, 50), random_below(&state, 50)},
                                .count = random_below(&state, 1000),
                                .may_rekey = trial % 3};
    TfheProblem problem = {demands,
                           count,
                           IDLE_GROUPS,
                           GROUPS,
                           .failure_bound = 0x1p-40,
                           .key_budget = BUDGET,
                           .may_pair = trial % 4};
    uint8_t sets[GROUPS];
    TfheAnswer answers[MOST_DEMANDS];
    TfheSolution solution = tfhe_search(&problem, sets, answers);
    CHECK(solution.verdict == TFHE_FITS && solution.failure_probability <= 0x1p-40 &&
              solution.key_bytes <= BUDGET,
          "trial %d", trial);
    for (uint32_t i = 0; i < GROUPS; i++)
      CHECK(sets[i] < solution.set_count && !tfhe_check_parameters(&solution.sets[sets[i]]),
            "trial %d, group %u", trial, i);
    for (uint32_t i = 0; i < count; i++)
      if (demands[i].kind == TFHE_DEMAND_LOOKUP)
        check_keys_meet(&solution, &answers[i], sets[demands[i].to]);
  }
}

static void a_rekey_adds_its_noise_to_what_is_read(void) {
  TfheDemand demands[] = {
      {TFHE_DEMAND_LOOKUP, 0, 1, 2, .noise = {1}, .count = 200, .may_rekey = true},
      {TFHE_DEMAND_LOOKUP, 0, 1, 6, .noise = {1}, .count = 20, .may_rekey = true},
      {TFHE_DEMAND_RESULT, 1, 0, 3, .noise = {0, 1}, .count = 200,
       .parts = {{1, tfhe_writer_bit(0)}}},
      {TFHE_DEMAND_RESULT, 1, 0, 3, .noise = {0, 1}, .count = 20,
       .parts = {{1, tfhe_writer_bit(1)}}}};
  TfheProblem problem = {
      demands, 4, IDLE_GROUPS, 2, .failure_bound = 0x1p-40, .key_budget = BUDGET, .runs = 1000};
  uint8_t sets[2];
  TfheAnswer answers[4];
  TfheSolution solution = tfhe_search(&problem, sets, answers);
  CHECK(solution.verdict == TFHE_FITS && answers[1].rekey.decomposition.levels, "no rekey");
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(&solution.sets[answers[1].set]);
  CHECK(answers[3].variance ==
            tfhe_bootstrap_variance(&bootstrap) + tfhe_keyswitch_variance(&answers[1].rekey),
        "a variance of %g", answers[3].variance);
}

static void verdicts_name_the_cause(void) {
  TfheDemand demands[] = {chained_lookups(4, 0, 1),
                          {TFHE_DEMAND_RESULT, .bits = 57, .noise = {1}, .count = 1}};
  TfheProblem problem = {
      demands, 2, IDLE_GROUPS, 1, .failure_bound = 0x1p-40, .key_budget = BUDGET};
  uint8_t set;
  TfheSolution solution = tfhe_search(&problem, &set, NULL);
  CHECK(solution.verdict == TFHE_FITS, "57 bits fit");
  problem.key_budget = solution.key_bytes / 2;
  solution = tfhe_search(&problem, &set, NULL);
  CHECK(solution.verdict == TFHE_OVER_BUDGET && solution.key_bytes > problem.key_budget, "budget");
  demands[1].bits = 58;
  solution = tfhe_search(&problem, &set, NULL);
  CHECK(solution.verdict == TFHE_TOO_NOISY && solution.hardest == 1, "58 bits do not");
  demands[0].noise.bootstrapped = INFINITY;
  solution = tfhe_search(&problem, &set, NULL);
  CHECK(solution.verdict == TFHE_TOO_NOISY && solution.hardest == 0, "unbounded noise");
}

static void unsafe_or_malformed_sets_are_refused(void) {
  const TfheParameters sets[] = {
      {{1, 8}},
      {{7, 9}},
      {{1, 40}},
      {{1, 11}, 449, {1, 23}, {4, 4}},
      {{1, 11}, 900, {0, 23}, {4, 4}},
      {{1, 11}, 900, {1, 23}, {4, 16}},
      {{1, 11}, 900, {1, 23}, {UINT32_C(1) << 31, 2}},
      {{1, 11}, 900, {2, 15}, {4, 4}, {16, 2}, {3, 13}},
      {{1, 11}, 900, {2, 15}, {4, 4}, {4, 5}, {2, 17}},
  };
  for (size_t i = 0; i < LENGTH_OF(sets); i++)
    CHECK(tfhe_check_parameters(&sets[i]), "set %zu passed", i);
}

int main(void) {
  RUN_TEST(keys_follow_the_line_of_tfhe_rs);
  RUN_TEST(formulas_give_concretes_failure_probabilities);
  RUN_TEST(our_sets_are_never_dearer_than_concretes);
  RUN_TEST(no_nearby_set_is_clearly_cheaper);
  RUN_TEST(mixed_widths_get_several_sets);
  RUN_TEST(widths_that_no_one_set_serves_get_two);
  RUN_TEST(random_problems_get_valid_sets_within_their_bounds);
  RUN_TEST(a_rekey_adds_its_noise_to_what_is_read);
  RUN_TEST(verdicts_name_the_cause);
  RUN_TEST(unsafe_or_malformed_sets_are_refused);
}
