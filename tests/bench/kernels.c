// Times each kernel on one thread over several shapes, and fits the prices of
// core/tfhe/model/cost.c. Arguments: the number of rounds, of which the fastest counts, and
// optionally one shape's number.
#include "tfhe/model/cost.h"
#include "tfhe/packing.h"
#include "tfhe/refinement.h"
#include "tfhe_harness.h"

#define MOST_SAMPLES 128
#define WOP_BITS 9
#define REFINEMENT 50

static const TfheParameters SHAPES[] = {
    {{5, 8}, 600, {1, 15}, {3, 3}},
    {{3, 9}, 700, {1, 18}, {4, 3}},
    {{4, 9}, 879, {1, 23}, {3, 5}},
    {{2, 10}, 750, {1, 23}, {4, 3}},
    {{1, 11}, 918, {1, 23}, {4, 4}},
    {{1, 11}, 780, {2, 15}, {5, 3}},
    {{1, 12}, 850, {1, 23}, {5, 3}},
    {{1, 13}, 1077, {2, 15}, {5, 4}},
    {{1, 11}, 1536, {1, 23}, {1, 18}},
    {{2, 10}, 600, {2, 16}, {5, 2}, {6, 3}, {3, 13}},
    {{2, 10}, 600, {5, 8}, {5, 2}, {9, 3}, {6, 8}},
};

static const char *const UNIT_NAMES[TFHE_UNIT_COUNT] = {
    "TRANSFORM", "PRODUCT", "KEYSWITCH_BYTE", "WIDE_BYTE", "LWE_BYTE", "GLWE_WORD", "LEVELED_WORD"};

typedef struct {
  int rounds;
  Party *party;
  uint64_t *big, *small, *tables;  // a batch of inputs under each key
  TfheKeySpec spec;                // for `generate`
  TfheWork relative[MOST_SAMPLES]; // units for each nanosecond measured
  int sample_count;
} Bench;

typedef void Kernel(Bench *bench, uint32_t count);

static void generate(Bench *bench, uint32_t count) {
  tfhe_key_free(party_generate(bench->party, bench->spec));
}

static void keyswitch(Bench *bench, uint32_t count) {
  free(keyswitch_all(bench->party, bench->big, count));
}

static void bootstrap(Bench *bench, uint32_t count) {
  free(bootstrap_all(bench->party, bench->small, count, (TfheTables){bench->tables, 1}));
}

static void refined_bootstrap(Bench *bench, uint32_t count) {
  TfheTables tables = {bench->tables, 1, .refinement = REFINEMENT};
  free(bootstrap_all(bench->party, bench->small, count, tables));
}

static void multiply(Bench *bench, uint32_t count) {
  size_t words = bench->party->big->dimension + 1;
  for (uint32_t i = 0; i < count; i++)
    tfhe_multiply(bench->big, bench->big + (1 + i % 4) * words, i, words);
}

static void wop_lookup(Bench *bench, uint32_t count) {
  free(wop_all(bench->party, bench->big, count, &(TfheResidues){1, {1 << WOP_BITS}},
               (TfheTables){bench->tables, 1}));
}

static void select_entry(Bench *bench, uint32_t count) {
  Party *party = bench->party;
  double *bits = allocate_zeroed(WOP_BITS * gadget_glwe_doubles(party->parameters.ring), 8);
  TfheWopKeys keys = {.packing = party->packing, .circuit = party->parameters.circuit};
  tfhe_select_entries(bench->big, bits, WOP_BITS, bench->tables, 1, &keys, party->pool,
                      &party->control);
  free(bits);
}

// Prints and returns the milliseconds for each of `count`.
static double measure(Bench *bench, const char *name, Kernel *kernel, uint32_t count,
                      double model) {
  double fastest = INFINITY;
  for (int round = 0; round < bench->rounds; round++) {
    double start = now_ms();
    kernel(bench, count);
    double each = (now_ms() - start) / count;
    fastest = MIN(fastest, each);
  }
  printf("  %-34s %10.4f ms, %.2f of the model\n", name, fastest, fastest / model);
  return fastest;
}

static void sample(Bench *bench, const char *name, Kernel *kernel, uint32_t count, TfheWork work) {
  double nanoseconds = 1e6 * measure(bench, name, kernel, count, tfhe_work_ms(work));
  for (int unit = 0; unit < TFHE_UNIT_COUNT; unit++)
    bench->relative[bench->sample_count].units[unit] = work.units[unit] / nanoseconds;
  bench->sample_count++;
}

static void sample_keygen(Bench *bench, const char *name, const TfheKey *key) {
  bench->spec = key->spec;
  sample(bench, name, generate, 1, tfhe_keygen_work(&key->spec));
}

static void bench_wop(Bench *bench) {
  const TfheParameters *set = &bench->party->parameters;
  const TfheKeySpec *packing = &bench->party->packing->spec;
  double model = tfhe_wop_ms(set, &(TfheResidues){1, {1 << WOP_BITS}}, 1, 0);
  measure(bench, "WoP-PBS of 8 bits, alone", wop_lookup, 1, model);
  measure(bench, "WoP-PBS of 8 bits, in a batch", wop_lookup, TFHE_BATCH / 2, model);
  measure(bench, "its circuit bootstraps and packing", select_entry, 1,
          WOP_BITS * set->circuit.levels * tfhe_work_ms(tfhe_key_use_work(packing)));
  bench->spec = *packing;
  measure(bench, "make the packing key", generate, 1, tfhe_keygen_ms(packing));
}

static void bench_shape(Bench *bench, TfheParameters set) {
  print_parameters(&set);
  printf("\n");
  Party *party = bench->party = party_with_keys(party_create(set, 1, 1));
  bench->tables = random_words(party, tfhe_polynomial_size(set.ring));
  bench->big = encrypt_all(party, party->big, bench->tables, TFHE_BATCH);
  bench->small = keyswitch_all(party, bench->big, TFHE_BATCH);
  TfheWork switching = tfhe_key_use_work(&party->keyswitch->spec);
  TfheWork rotating = tfhe_key_use_work(&party->bootstrap->spec);
  sample_keygen(bench, "make the keyswitch key", party->keyswitch);
  sample_keygen(bench, "make the bootstrap key", party->bootstrap);
  measure(bench, "keyswitch, alone", keyswitch, 1, tfhe_work_ms(switching));
  sample(bench, "keyswitch, in a batch", keyswitch, TFHE_BATCH, switching);
  measure(bench, "bootstrap, alone", bootstrap, 1, tfhe_work_ms(rotating));
  sample(bench, "bootstrap, in a batch", bootstrap, TFHE_BATCH, rotating);
  measure(bench, "refined by half, in a batch", refined_bootstrap, TFHE_BATCH,
          tfhe_work_ms(rotating) * tfhe_refined_work(REFINEMENT));
  sample(bench, "multiply", multiply, 1000,
         (TfheWork){{[TFHE_UNIT_LEVELED_WORD] = party->big->dimension}});
  if (party->packing)
    bench_wop(bench);
  free(bench->small);
  free(bench->big);
  free(bench->tables);
  party_free(party);
}

// The prices, none negative, with the least squared relative error, by coordinate descent.
static void print_fit(const Bench *bench) {
  double prices[TFHE_UNIT_COUNT] = {0}, errors[MOST_SAMPLES];
  for (int i = 0; i < bench->sample_count; i++)
    errors[i] = -1;
  for (int step = 0; step < 10000 * TFHE_UNIT_COUNT; step++) {
    int unit = step % TFHE_UNIT_COUNT;
    double slope = 0, curvature = 0;
    for (int i = 0; i < bench->sample_count; i++) {
      slope += errors[i] * bench->relative[i].units[unit];
      curvature += pow(bench->relative[i].units[unit], 2);
    }
    double change = MAX(-slope / curvature, -prices[unit]);
    prices[unit] += change;
    for (int i = 0; i < bench->sample_count; i++)
      errors[i] += change * bench->relative[i].units[unit];
  }
  double worst = 0;
  for (int i = 0; i < bench->sample_count; i++)
    worst = MAX(worst, fabs(errors[i]));
  printf("NANOSECONDS for core/tfhe/model/cost.c, at worst %.0f%% off:\n", 100 * worst);
  for (int unit = 0; unit < TFHE_UNIT_COUNT; unit++)
    printf("    [TFHE_UNIT_%s] = %.3g,\n", UNIT_NAMES[unit], prices[unit]);
}

int main(int argc, char **argv) {
  Bench bench = {argc > 1 ? (int)strtol(argv[1], NULL, 10) : 5};
  for (size_t i = 0; i < 2 * LENGTH_OF(SHAPES); i++) {
    TfheParameters set = SHAPES[i / 2];
    set.paired = i % 2;
    if (argc <= 2 || strtoul(argv[2], NULL, 10) == i / 2)
      bench_shape(&bench, set);
  }
  if (argc <= 2)
    print_fit(&bench);
}
