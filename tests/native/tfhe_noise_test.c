// Measured noise against the model: never above it by more than sampling error, nor below a quarter
// of it. With the argument `thorough` it takes more samples, at full size, on every shape that the
// search picks for 1 to 16 bits.
#include "tfhe/factors.h"
#include "tfhe/key.h"
#include "tfhe/model/noise.h"
#include "tfhe/model/rekey.h"
#include "tfhe/refinement.h"
#include "tfhe/simulate.h"
#include "tfhe_harness.h"

// A rotation's noise grows in proportion to n, so a short key gives samples sooner.
#define SHORT_KEY 12
#define DEVIATIONS 4

typedef struct {
  double squares;
  uint32_t count;
} Errors;

static void add_error(Errors *errors, uint64_t actual, uint64_t expected) {
  errors->squares += pow(torus_distance(actual, expected), 2);
  errors->count++;
}

// `independent` is how many of the samples are independent of each other.
static void compare(const char *what, Errors errors, uint32_t independent, double model) {
  double ratio = errors.squares / errors.count / model;
  printf("  %-16s deviation 2^%.1f, variance %.2f of the model, %u samples\n", what,
         log2(ratio * model) / 2, ratio, errors.count);
  fflush(stdout);
  CHECK(ratio >= 0.25 && ratio <= 1 + DEVIATIONS * sqrt(2.0 / independent), "%s", what);
}

static Errors errors_of(uint64_t *all, const TfheSecretKey *key, const uint64_t *expected,
                        uint32_t count) {
  Errors errors = {0};
  for (uint32_t i = 0; i < count; i++)
    add_error(&errors, phase_at(all, key, i), expected[i]);
  return errors;
}

// Each of the bits from `lowest` up must be set in half of the words.
static void check_uniform(const uint64_t *words, size_t count, uint32_t lowest, const char *what) {
  for (uint32_t bit = lowest; bit < 64; bit++) {
    double set = 0;
    for (size_t i = 0; i < count; i++)
      set += (double)(words[i] >> bit & 1);
    CHECK(fabs(set - (double)count / 2) < 2.5 * sqrt((double)count), "bit %u of %s", bit, what);
  }
}

static TfheParameters announce(TfheParameters set) {
  print_parameters(&set);
  printf("\n");
  return set;
}

static void measure_encryption(TfheRing ring, uint32_t count) {
  Party *party = party_create((TfheParameters){ring}, 1, 1);
  uint64_t *plaintexts = random_words(party, count);
  uint64_t *all = encrypt_all(party, party->big, plaintexts, count);
  compare("encryption", errors_of(all, party->big, plaintexts, count), count,
          tfhe_fresh_variance(party->big->dimension));
  check_uniform(all, 8 * (size_t)party->big->dimension, 0, "masks and bodies");
  // However wide the noise is, it must reach the lowest bit.
  for (uint32_t i = 0; i < count; i++)
    plaintexts[i] = (phase_at(all, party->big, i) - plaintexts[i]) << 63;
  check_uniform(plaintexts, count, 63, "noise");
  free(all);
  free(plaintexts);
  party_free(party);
}

static void measure_keyswitch(TfheParameters set, uint32_t count) {
  set.bootstrap = set.packing = (TfheDecomposition){0};
  Party *party = party_with_keys(party_create(set, 2, 2));
  uint64_t *plaintexts = random_words(party, count);
  uint64_t *in = encrypt_exactly(party, party->big, plaintexts, count);
  uint64_t *out = keyswitch_all(party, in, count);
  compare("keyswitch", errors_of(out, party->small, plaintexts, count), count,
          tfhe_keyswitch_variance(tfhe_key_spec(party->keyswitch)));
  check_uniform(party->keyswitch->data, set.lwe_dimension / 2, 0, "a keyswitch key");
  free(out);
  free(in);
  free(plaintexts);
  party_free(party);
}

// The harness's small key stands in for the second big one.
static void measure_rekey(TfheRing from, uint32_t to, double variance, uint32_t count) {
  TfheKeySpec key = tfhe_cheapest_rekey(tfhe_big_dimension(from), to, variance);
  CHECK(tfhe_keyswitch_variance(&key) <= variance, "the rekey to %u is too noisy", to);
  measure_keyswitch(announce((TfheParameters){from, to, .keyswitch = key.decomposition}), count);
}

static Party *party_for_rotations(TfheParameters set, uint32_t lwe_dimension) {
  set.keyswitch = set.packing = (TfheDecomposition){0};
  set.lwe_dimension = lwe_dimension;
  Party *party = party_create(set, 2, 3);
  // The weight of a short key would stray too far from half. These bits also give each of the four
  // pairs.
  for (uint32_t i = 0; lwe_dimension < TFHE_MIN_DIMENSION && i < lwe_dimension; i++)
    party->small->bits[i] = 0x6D8 >> i & 1;
  return party_with_keys(party);
}

// The table is a ramp, so a result is the phase as the rotation saw it.
static void measure_modulus_switch(Party *party, uint32_t outputs, uint32_t refinement,
                                   uint32_t count) {
  const TfheKeySpec *key = tfhe_key_spec(party->bootstrap);
  uint32_t size = tfhe_polynomial_size(key->ring);
  uint64_t step = UINT64_C(1) << (63 - key->ring.log_size);
  uint64_t *ramps = allocate((uint64_t)outputs * size, sizeof *ramps);
  for (uint32_t i = 0; i < outputs * size; i++)
    ramps[i] = i % size * step + step / 2;
  uint64_t *phases = random_words(party, count);
  for (uint32_t i = 0; i < count; i++)
    phases[i] = (phases[i] >> 3) + (UINT64_C(3) << 60);
  uint64_t *in = encrypt_exactly(party, party->small, phases, count);
  uint64_t *out =
      bootstrap_all(party, in, count, (TfheTables){ramps, outputs, .refinement = refinement});
  Errors errors = {0};
  for (uint32_t i = 0; i < count; i++)
    add_error(&errors, phase_at(out, party->big, (size_t)i * outputs), phases[i]);
  double staircase = pow(torus_distance(step, 0), 2) / 12;
  compare(refinement ? "refined switch" : "modulus switch", errors, count,
          tfhe_modulus_switch_variance(key, outputs) * tfhe_refined_variance(key, refinement) +
              staircase + tfhe_bootstrap_variance(key));
  free(out);
  free(in);
  free(phases);
  free(ramps);
}

static void measure_bootstrap(Party *party, uint32_t refinement, uint32_t count) {
  TfheRing ring = party->parameters.ring;
  uint64_t *table = allocate(tfhe_polynomial_size(ring), sizeof *table);
  uint64_t *entries = random_words(party, 2);
  expand_table(table, entries, 1, ring);
  uint64_t *phases = allocate_zeroed(count, sizeof *phases);
  uint64_t *in = encrypt_exactly(party, party->small, phases, count);
  uint64_t *out = bootstrap_all(party, in, count, (TfheTables){table, 1, .refinement = refinement});
  for (uint32_t i = 0; i < count; i++)
    phases[i] = entries[0];
  compare(refinement ? "refined bootstrap" : "bootstrap", errors_of(out, party->big, phases, count),
          count, tfhe_bootstrap_variance(tfhe_key_spec(party->bootstrap)));
  free(out);
  free(in);
  free(phases);
  free(entries);
  free(table);
}

enum { FACTORED_BITS = 4, FACTORED_ENTRIES = 1 << FACTORED_BITS, FACTORED_TABLES = 5 };

// A digit, its carry at another scale, one large step, a table that steps at every entry, and one
// whose small steps lead far from zero.
static void expand_factored_tables(uint64_t *tables, TfheRing ring) {
  for (size_t table = 0; table < FACTORED_TABLES; table++) {
    uint64_t entries[FACTORED_ENTRIES];
    for (uint64_t x = 0; x < FACTORED_ENTRIES; x++)
      entries[x] = (uint64_t[]){x % 4, x / 4 * 4, x > 6 ? 3 : 0, x % 2, MIN(x, 15 - x)}[table]
                   << 58;
    expand_table(tables + (table << ring.log_size), entries, FACTORED_BITS, ring);
  }
}

static void measure_factored_tables(Party *party, uint32_t count) {
  const TfheKeySpec *key = tfhe_key_spec(party->bootstrap);
  size_t size = tfhe_polynomial_size(key->ring);
  uint64_t *words = allocate(FACTORED_TABLES * size, sizeof *words);
  expand_factored_tables(words, key->ring);
  TfheTables tables = {words, FACTORED_TABLES, .factored = true};
  uint64_t *phases = random_words(party, count);
  for (uint32_t i = 0; i < count; i++)
    phases[i] <<= 63 - FACTORED_BITS;
  uint64_t *in = encrypt_exactly(party, party->small, phases, count);
  uint64_t *out = bootstrap_all(party, in, count, tables);
  Errors real[FACTORED_TABLES] = {0}, simulated[FACTORED_TABLES] = {0};
  for (size_t i = 0; i < count; i++) {
    uint64_t exact[FACTORED_TABLES], noisy[FACTORED_TABLES];
    tfhe_simulate_bootstrap(exact, phases[i], tables, key, NULL);
    tfhe_simulate_bootstrap(noisy, phases[i], tables, key, &party->stream);
    for (size_t j = 0; j < FACTORED_TABLES; j++) {
      add_error(&real[j], phase_at(out, party->big, i * FACTORED_TABLES + j), exact[j]);
      add_error(&simulated[j], noisy[j], exact[j]);
    }
  }
  uint32_t common_bit = tfhe_common_bit(words, FACTORED_TABLES, size);
  for (size_t j = 0; j < FACTORED_TABLES; j++) {
    double model =
        tfhe_bootstrap_variance(key) * tfhe_factored_gain(words + j * size, size, common_bit);
    compare("factored table", real[j], count, model);
    compare("  simulated", simulated[j], count, model);
  }
  free(out);
  free(in);
  free(phases);
  free(words);
}

// A packing key is stored in limbs, so it can be read back exactly. The weight of this one's last
// row is below the grid, which makes that row an encryption of zero.
static double *exact_key_row(Party *party) {
  TfheParameters set = {party->parameters.ring, .packing = {4, 15}};
  TfheKey *key = party_generate(party, tfhe_packing_spec(&set));
  size_t doubles = gadget_glwe_doubles(set.ring);
  double *row = allocate(3 * (uint64_t)doubles, sizeof *row);
  for (uint32_t limb = 0; limb < 2; limb++)
    gadget_get_row(row + limb * doubles, tfhe_key_gadget(key, 0, limb), &key->shape,
                   key->shape.rows - 1, (Complex2 *)(row + 2 * doubles));
  for (size_t i = 0; i < doubles; i++)
    row[i] = ldexp(rint(ldexp(row[i], TFHE_LIMB_BITS)), -TFHE_LIMB_BITS) + row[doubles + i];
  tfhe_key_free(key);
  return row;
}

// The transform's error can hide a key's noise from the measurements above, so this opens a row of
// a key. The first two bits of a short key are 0, and so is the message of its first rows; but on
// fine grids, reading such a row back blurs it by more than its noise.
static void measure_key_row(Party *party) {
  TfheRing ring = party->parameters.ring;
  uint32_t bits = tfhe_ring_modulus_bits(ring);
  bool fine = tfhe_mask_limbs(&party->bootstrap->spec) == 2;
  double *exact = fine ? exact_key_row(party) : NULL;
  uint64_t *extracted = new_ciphertexts(party->big, 1);
  Errors errors = {0};
  for (uint32_t i = 0; i < 256; i++) {
    gadget_extract(extracted, fine ? exact : party->bootstrap->blank, ring, i);
    add_error(&errors, tfhe_phase(party->big, extracted), 0);
  }
  check_uniform(extracted, party->big->dimension, 64 - bits, "a key's mask");
  compare("key row", errors, errors.count, 1.01 * exp2(2 * tfhe_ring_log_deviation(ring)));
  free(extracted);
  free(exact);
}

static void measure_wop(TfheParameters set, TfheResidues residues, uint32_t count) {
  enum { OUTPUTS = 32 };
  Party *party = party_with_keys(party_create(set, 2, 4));
  uint32_t bits = tfhe_index_bits(&residues);
  uint64_t *tables = random_words(party, (size_t)OUTPUTS << bits);
  uint64_t *plaintexts = random_words(party, (size_t)count * residues.count);
  uint64_t *expected = allocate((uint64_t)count * OUTPUTS, sizeof *expected);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t values[TFHE_MAX_RESIDUES];
    for (uint32_t j = 0; j < residues.count; j++) {
      uint64_t *plaintext = &plaintexts[i * residues.count + j];
      values[j] = (uint32_t)(*plaintext % residues.moduli[j]);
      *plaintext = encode_residue(values[j], residues.moduli[j]);
    }
    size_t index = residues_index(&residues, values);
    for (size_t j = 0; j < OUTPUTS; j++)
      expected[(size_t)i * OUTPUTS + j] = tables[(j << bits) + index];
  }
  uint64_t *in = encrypt_all(party, party->big, plaintexts, (size_t)count * residues.count);
  uint64_t *out = wop_all(party, in, count, &residues, (TfheTables){tables, OUTPUTS});
  compare("WoP-PBS", errors_of(out, party->big, expected, count * OUTPUTS),
          count * MIN(bits, OUTPUTS), tfhe_wop_variance(&set, bits));
  free(out);
  free(in);
  free(expected);
  free(plaintexts);
  free(tables);
  party_free(party);
}

static void check_failures(const char *what, uint32_t failures, uint32_t count, double chance) {
  printf("  %-16s %u failures in %u, and %.0f predicted\n", what, failures, count, count * chance);
  CHECK(fabs(failures - count * chance) <= DEVIATIONS * sqrt(count * chance), "%s", what);
}

// Looks up zero, where wrong entries lie on both sides. Without a keyswitch key it only rotates.
static void count_failures(Party *party, uint32_t bits, uint32_t refinement, uint32_t count) {
  const TfheKeySpec *bootstrap = tfhe_key_spec(party->bootstrap);
  const TfheKeySpec *keyswitch = party->keyswitch ? tfhe_key_spec(party->keyswitch) : NULL;
  double variance =
      tfhe_modulus_switch_variance(bootstrap, 1) * tfhe_refined_variance(bootstrap, refinement) +
      (keyswitch ? tfhe_keyswitch_variance(keyswitch) : 0);
  double chance = tfhe_failure_probability(ldexp(0.25, -(int)bits), variance);
  uint64_t *entries = allocate_zeroed(UINT64_C(1) << bits, sizeof *entries);
  uint64_t *table = allocate(tfhe_polynomial_size(bootstrap->ring), sizeof *table);
  entries[0] = UINT64_C(1) << 62;
  expand_table(table, entries, bits, bootstrap->ring);
  uint64_t *zeros = allocate_zeroed(count, sizeof *zeros);
  uint64_t *in = encrypt_exactly(party, keyswitch ? party->big : party->small, zeros, count);
  TfheTables tables = {table, 1, .refinement = refinement};
  uint64_t *out = (keyswitch ? look_up_all : bootstrap_all)(party, in, count, tables);
  uint32_t real = 0, simulated = 0;
  for (uint32_t i = 0; i < count; i++) {
    real += fabs(torus_distance(phase_at(out, party->big, i), entries[0])) > 0.125;
    uint64_t word = keyswitch ? tfhe_simulate_keyswitch(0, keyswitch, &party->stream) : 0;
    tfhe_simulate_bootstrap(&word, word, tables, bootstrap, &party->stream);
    simulated += fabs(torus_distance(word, entries[0])) > 0.125;
  }
  check_failures("encrypted", real, count, chance);
  check_failures("simulated", simulated, count, chance);
  free(out);
  free(in);
  free(zeros);
  free(table);
  free(entries);
  party_free(party);
}

static void measure_short_rotations(TfheParameters set, uint32_t count) {
  Party *party = party_for_rotations(set, SHORT_KEY);
  measure_key_row(party);
  measure_bootstrap(party, 0, count);
  measure_bootstrap(party, set.paired ? 50 : 100, count / 2);
  party_free(party);
}

static void measure_paired_keys(void) {
  const TfheParameters sets[] = {{{3, 9}, .bootstrap = {1, 17}, .paired = true},
                                 {{1, 11}, .bootstrap = {1, 22}, .paired = true},
                                 {{2, 10}, .bootstrap = {3, 12}, .paired = true}};
  for (size_t i = 0; i < LENGTH_OF(sets); i++)
    measure_short_rotations(announce(sets[i]), 400);
  Party *party = party_for_rotations(sets[1], SHORT_KEY);
  measure_factored_tables(party, 400);
  party_free(party);
  party =
      party_for_rotations((TfheParameters){{4, 8}, .bootstrap = {3, 5}, .paired = true}, SHORT_KEY);
  measure_modulus_switch(party, 8, 0, 400);
  measure_modulus_switch(party, 8, 30, 400);
  measure_modulus_switch(party, 8, TFHE_MAX_PAIRED_REFINEMENT, 400);
  party_free(party);
}

static void measure_quickly(void) {
  TfheParameters small = announce(search_lookups(1, (TfheResidues){0}, 1, 0x1p-40).sets[0]);
  measure_encryption((TfheRing){2, 8}, 1000);
  measure_encryption((TfheRing){3, 10}, 500);
  measure_keyswitch(small, 500);
  measure_rekey((TfheRing){2, 8}, 1536, 0x1p-35, 300);
  measure_short_rotations(small, 500);
  Party *party = party_for_rotations((TfheParameters){{4, 8}, .bootstrap = {1, 12}}, SHORT_KEY);
  measure_modulus_switch(party, 1, 0, 200);
  measure_modulus_switch(party, 4, 0, 200);
  count_failures(party, 7, 0, 400);
  // Many interleaved tables make the grid so coarse that its noise stands out even when refined.
  party = party_for_rotations((TfheParameters){{4, 8}, .bootstrap = {3, 5}}, SHORT_KEY);
  measure_modulus_switch(party, 8, 20, 400);
  measure_modulus_switch(party, 8, 100, 400);
  party_free(party);
  party = party_for_rotations(announce((TfheParameters){{2, 10}, .bootstrap = {1, 23}}), SHORT_KEY);
  measure_factored_tables(party, 400);
  party_free(party);
  measure_short_rotations(announce(search_lookups(4, (TfheResidues){0}, 1, 0x1p-40).sets[0]), 400);
  measure_short_rotations(announce((TfheParameters){{2, 10}, .bootstrap = {3, 12}}), 200);
  TfheResidues residues = {1, {256}};
  measure_wop(announce(search_lookups(0, residues, 1, 0x1p-40).sets[0]), residues, 6);
}

static void measure_set(TfheParameters set) {
  measure_encryption(set.ring, 4000);
  measure_keyswitch(set, 1000);
  measure_short_rotations(set, 2000);
  Party *party = party_for_rotations(set, set.lwe_dimension);
  measure_modulus_switch(party, set.circuit.levels ? TFHE_MAX_OUTPUTS : 1, 0, 128);
  measure_modulus_switch(party, 1, 30, 128);
  measure_bootstrap(party, 0, 128);
  if (set.ring.log_size >= 10)
    measure_factored_tables(party, 128);
  party_free(party);
}

static void measure_width(uint32_t bits, TfheParameters set) {
  printf("%u bits: ", bits);
  measure_set(announce(set));
  if (set.circuit.levels)
    measure_wop(set, (TfheResidues){1, {UINT32_C(2) << bits}}, 12);
}

static void measure_thoroughly(void) {
  for (uint32_t bits = 1; bits <= 16; bits++) {
    measure_width(bits, search_lookups(bits, (TfheResidues){0}, 100, 0x1p-40).sets[0]);
    TfheParameters set = search_sets(bits, (TfheResidues){0}, 10000, 0x1p-40, true).sets[0];
    if (set.paired)
      measure_width(bits, set);
  }
  measure_rekey((TfheRing){1, 11}, 1280, 0x1p-24, 1000);
  measure_rekey((TfheRing){1, 12}, 1536, 0x1p-24, 1000);
  measure_rekey((TfheRing){1, 12}, 2048, 0x1p-50, 1000);
  measure_rekey((TfheRing){3, 9}, 4096, 0x1p-40, 1000);
  const TfheResidues bases[] = {{3, {5, 7, 8}}, {5, {7, 8, 9, 11, 13}}};
  for (size_t i = 0; i < LENGTH_OF(bases); i++) {
    printf("CRT, %u index bits: ", tfhe_index_bits(&bases[i]));
    TfheParameters set = announce(search_lookups(0, bases[i], 100, 0x1p-40).sets[0]);
    measure_set(set);
    measure_wop(set, bases[i], 12);
  }
  printf("4 bits, one lookup in ten wrong: ");
  TfheParameters loose = announce(search_lookups(4, (TfheResidues){0}, 1000, 100).sets[0]);
  count_failures(party_with_keys(party_create(loose, 2, 5)), 4, 0, 4000);
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "thorough") == 0) {
    RUN_TEST(measure_thoroughly);
    return 0;
  }
  RUN_TEST(measure_quickly);
  RUN_TEST(measure_paired_keys);
}
