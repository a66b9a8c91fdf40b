// The kernels against plain arithmetic, and whole lookups against their tables.
#include "tfhe/key.h"
#include "tfhe/refinement.h"
#include "tfhe/simulate.h"
#include "tfhe_harness.h"

// Far too short to be secure, which makes a rotation quick and changes nothing else.
#define SHORT_KEY 5

static void check_close(uint64_t actual, uint64_t expected, double margin, const char *what) {
  double distance = fabs(torus_distance(actual, expected));
  CHECK(distance < margin, "%s is off by 2^%.1f", what, log2(distance));
}

static void transforms_multiply_modulo_x_to_the_n_plus_one(void) {
  uint64_t state = 1;
  for (uint32_t log_size = TFHE_MIN_LOG_SIZE; log_size <= TFHE_MAX_LOG_SIZE; log_size++) {
    uint32_t size = UINT32_C(1) << log_size;
    double *dense = allocate(size, sizeof *dense), *sparse = allocate_zeroed(size, sizeof *sparse);
    double *expected = allocate_zeroed(size, sizeof *expected);
    for (uint32_t i = 0; i < size; i++)
      dense[i] = random_below(&state, 2000) - 1000.0;
    for (int term = 1; term <= 5; term++) {
      uint32_t power = random_below(&state, size);
      sparse[fft_folded_index(power, size)] += term;
      for (uint32_t i = 0; i < size; i++)
        expected[fft_folded_index((i + power) % size, size)] +=
            (i + power < size ? term : -term) * dense[fft_folded_index(i, size)];
    }
    Fft *fft = fft_create(log_size);
    Complex2 *product = (Complex2 *)dense, *factor = (Complex2 *)sparse;
    fft_forward(fft, product);
    fft_forward(fft, factor);
    for (uint32_t i = 0; i < size / 4; i++)
      product[i] = complex_multiply(product[i], factor[i]);
    fft_inverse(fft, product);
    for (uint32_t i = 0; i < size; i++)
      CHECK(fabs(dense[i] * 2 / size - expected[i]) < 1e-10, "coefficient %u of %u", i, size);
    free(fft);
    free(expected);
    free(sparse);
    free(dense);
  }
}

static void leveled_ops_act_on_phases(void) {
  Party *party = party_create((TfheParameters){{3, 10}}, 1, 1);
  size_t words = party->big->dimension + 1;
  uint64_t *plain = random_words(party, 2), *x = encrypt_all(party, party->big, plain, 2);
  const uint64_t *y = x + words;
  tfhe_add(x, x, y, words);
  tfhe_multiply(x, x, (uint64_t)-7, words);
  tfhe_subtract(x, y, x, words);
  tfhe_negate(x, x, words);
  check_close(tfhe_phase(party->big, x), 0 - 7 * plain[0] - 8 * plain[1], 0x1p-55, "the sum");
  free(x);
  free(plain);
  party_free(party);
}

static void keyswitches_keep_phases_in_both_word_sizes(void) {
  // 450 * 3 rows are not a whole number of sweeps.
  const TfheParameters sets[] = {{{2, 8}, 901, .keyswitch = {3, 5}},
                                 {{2, 8}, 1700, .keyswitch = {2, 13}}};
  for (size_t i = 0; i < LENGTH_OF(sets); i++) {
    Party *party = party_create(sets[i], 2, 1);
    tfhe_secret_key_free(party->big);
    party->big = tfhe_secret_key_generate(&party->seed, TFHE_MIN_DIMENSION);
    party_with_keys(party);
    CHECK(tfhe_keyswitch_word_bits(tfhe_key_spec(party->keyswitch)) == 32U << i, "word size");
    enum { COUNT = 19 };
    uint64_t *plain = random_words(party, COUNT);
    uint64_t *in = encrypt_exactly(party, party->big, plain, COUNT);
    uint64_t *out = keyswitch_all(party, in, COUNT);
    for (size_t j = 0; j < COUNT; j++)
      check_close(phase_at(out, party->small, j), plain[j], i ? 0x1p-21 : 0x1p-9, "a keyswitch");
    free(out);
    free(in);
    free(plain);
    party_free(party);
  }
}

// Every value of two bits and a padding bit, each with tables of its own. `kind` has all but their
// words.
static void check_set(TfheParameters set, TfheTables kind) {
  TfheRing ring = set.ring;
  uint32_t outputs = kind.outputs;
  enum { BITS = 2, ENTRIES = 1 << BITS, COUNT = 2 * ENTRIES };
  Party *party = party_with_keys(party_create(set, 2, 1));
  size_t size = tfhe_polynomial_size(ring), results = (size_t)COUNT * outputs;
  uint64_t *entries = random_words(party, results * ENTRIES), plain[COUNT];
  uint64_t *tables = allocate(results * size, sizeof *tables);
  // Factored tables need small entries, which may be at different scales.
  for (size_t i = 0; kind.factored && i < results * ENTRIES; i++)
    entries[i] <<= 59 + i / ENTRIES % 3;
  for (size_t i = 0; i < results; i++)
    expand_table(tables + i * size, entries + i * ENTRIES, BITS, ring);
  for (uint64_t i = 0; i < COUNT; i++)
    plain[i] = i << (63 - BITS);
  uint64_t *in = encrypt_exactly(party, party->small, plain, COUNT);
  // The last one has no mask, and so needs no rotation.
  memset(ciphertext_at(in, party->small, COUNT - 1), 0, SHORT_KEY * sizeof *in);
  ciphertext_at(in, party->small, COUNT - 1)[SHORT_KEY] = plain[COUNT - 1];
  kind.words = tables;
  kind.stride = outputs * size;
  uint64_t *out = bootstrap_all(party, in, COUNT, kind);
  CHECK(!*ciphertext_at(out, party->big, results - 1), "a ciphertext without a mask was rotated");
  for (size_t i = 0; i < COUNT; i++) {
    uint64_t simulated[TFHE_MAX_OUTPUTS];
    tfhe_simulate_bootstrap(simulated, plain[i], tfhe_tables_from(kind, i),
                            tfhe_key_spec(party->bootstrap), NULL);
    for (size_t j = 0; j < outputs; j++) {
      uint64_t entry = entries[(i * outputs + j) * ENTRIES + i % ENTRIES];
      CHECK(simulated[j] == (i < ENTRIES ? entry : 0 - entry), "simulated lookup of %zu", i);
      check_close(phase_at(out, party->big, i * outputs + j), simulated[j], 0x1p-9, "a bootstrap");
    }
  }
  free(out);
  free(in);
  free(tables);
  free(entries);
  party_free(party);
}

static void check_rotations(TfheRing ring, TfheDecomposition decomposition, TfheTables kind) {
  check_set((TfheParameters){ring, SHORT_KEY, decomposition}, kind);
  if (kind.refinement <= TFHE_MAX_PAIRED_REFINEMENT)
    check_set((TfheParameters){ring, SHORT_KEY, decomposition, .paired = true}, kind);
}

static void bootstraps_read_their_tables_on_every_shape(void) {
  check_rotations((TfheRing){5, 8}, (TfheDecomposition){2, 10}, (TfheTables){.outputs = 1});
  check_rotations((TfheRing){6, 8}, (TfheDecomposition){1, 18}, (TfheTables){.outputs = 2});
  check_rotations((TfheRing){3, 9}, (TfheDecomposition){1, 18}, (TfheTables){.outputs = 3});
  check_rotations((TfheRing){4, 9}, (TfheDecomposition){1, 23}, (TfheTables){.outputs = 1});
  check_rotations((TfheRing){2, 10}, (TfheDecomposition){4, 9},
                  (TfheTables){.outputs = TFHE_MAX_OUTPUTS});
  check_rotations((TfheRing){1, 10}, (TfheDecomposition){15, 4},
                  (TfheTables){.outputs = 1}); // below the key's grid
  check_rotations((TfheRing){1, 11}, (TfheDecomposition){1, 23}, (TfheTables){.outputs = 1});
  check_rotations((TfheRing){1, 12}, (TfheDecomposition){3, 12}, (TfheTables){.outputs = 1});
  check_rotations((TfheRing){1, 15}, (TfheDecomposition){2, 15}, (TfheTables){.outputs = 1});
}

static void refined_and_factored_bootstraps_read_their_tables(void) {
  const TfheTables kinds[] = {
      {.outputs = 1, .refinement = 20},
      {.outputs = 1, .refinement = TFHE_MAX_REFINEMENT},
      {.outputs = 3, .refinement = 300},
      {.outputs = 3, .refinement = TFHE_MAX_PAIRED_REFINEMENT},
      {.outputs = 5, .factored = true},
      {.outputs = TFHE_MAX_OUTPUTS, .refinement = 100, .factored = true},
  };
  for (size_t i = 0; i < LENGTH_OF(kinds); i++)
    check_rotations((TfheRing){3, 9}, (TfheDecomposition){2, 12}, kinds[i]);
}

static void check_least_refinements(TfheKeyKind kind, double finest) {
  const TfheKeySpec *key = &(TfheKeySpec){kind};
  uint32_t most = tfhe_max_refinement(key);
  for (int step = 0; 1.5 * pow(0.97, step) > finest; step++) {
    double variance = 1.5 * pow(0.97, step);
    uint32_t least = tfhe_least_refinement(key, variance);
    CHECK(least <= most && tfhe_refined_variance(key, least) <= variance, "%g", variance);
    CHECK(!least || tfhe_refined_variance(key, least - 1) > variance, "less serves %g", variance);
  }
  CHECK(tfhe_least_refinement(key, finest / 2) > most, "past the finest grid");
  CHECK(tfhe_least_refinement(key, -1) > most, "no room at all");
}

static void the_least_refinement_is_the_least_that_suffices(void) {
  check_least_refinements(TFHE_BOOTSTRAP_KEY, 0x1p-12);
  check_least_refinements(TFHE_PAIRED_BOOTSTRAP_KEY, 0.25);
}

// Two lookups of 3 bits in a row, with a set from the search.
static void lookups_chain_at_full_size(void) {
  Party *party = party_with_keys(
      party_create(search_lookups(3, (TfheResidues){0}, 10, 0x1p-40).sets[0], 2, 1));
  uint64_t entries[8], plain[] = {UINT64_C(2) << 60, UINT64_C(7) << 60};
  for (uint64_t i = 0; i < 8; i++)
    entries[i] = (i * 3 + 1) % 8 << 60;
  uint64_t *table = allocate(tfhe_polynomial_size(party->parameters.ring), sizeof *table);
  expand_table(table, entries, 3, party->parameters.ring);
  uint64_t *in = encrypt_all(party, party->big, plain, 2);
  uint64_t *once = look_up_all(party, in, 2, (TfheTables){table, 1});
  uint64_t *twice = look_up_all(party, once, 2, (TfheTables){table, 1});
  check_close(phase_at(twice, party->big, 0), UINT64_C(6) << 60, 0x1p-5, "T[T[2]]");
  check_close(phase_at(twice, party->big, 1), UINT64_C(3) << 60, 0x1p-5, "T[T[7]]");
  free(twice);
  free(once);
  free(in);
  free(table);
  party_free(party);
}

static uint64_t *seeded_results(bool paired, uint32_t threads, uint64_t seed, uint32_t count) {
  TfheParameters set = {{2, 8}, SHORT_KEY, {2, 4}, {2, 3}, .paired = paired};
  Party *party = party_with_keys(party_create(set, threads, seed));
  uint64_t *table = random_words(party, 256), *in = encrypt_all(party, party->big, table, count);
  uint64_t *out =
      look_up_all(party, in, count, (TfheTables){table, 1, .refinement = paired ? 50 : 80});
  free(in);
  free(table);
  party_free(party);
  return out;
}

static void check_seeded_results(bool paired) {
  enum { COUNT = 21, BYTES = 513 * sizeof(uint64_t) };
  uint64_t *alone = seeded_results(paired, 1, 1, COUNT), *other = seeded_results(paired, 1, 2, 1);
  CHECK(memcmp(alone, other, BYTES) != 0, "two seeds gave one result");
  for (uint32_t threads = 2; threads <= 16; threads *= 2) {
    uint64_t *shared = seeded_results(paired, threads, 1, COUNT);
    CHECK(memcmp(alone, shared, (size_t)COUNT * BYTES) == 0, "%u threads differ", threads);
    free(shared);
  }
  free(other);
  free(alone);
}

static void results_depend_on_the_seed_and_not_on_threads_or_batches(void) {
  check_seeded_results(false);
  check_seeded_results(true);
}

// The 11 index bits pass log2 N, and the moduli are a power of two, odd, and neither.
static void wop_lookups_read_their_tables(void) {
  TfheResidues residues = {3, {6, 16, 13}};
  enum { COUNT = 2, OUTPUTS = 2, BITS = 11 };
  const uint32_t values[COUNT][3] = {{5, 14, 9}, {1, 3, 4}};
  TfheParameters set = search_lookups(0, residues, COUNT, 1e-6).sets[0];
  CHECK(set.ring.log_size < BITS, "no tree to walk");
  Party *party = party_with_keys(party_create(set, 2, 1));
  uint64_t *tables = random_words(party, COUNT * OUTPUTS << BITS), plain[COUNT][3];
  for (size_t i = 0; i < COUNT; i++)
    for (size_t j = 0; j < 3; j++)
      plain[i][j] = encode_residue(values[i][j], residues.moduli[j]);
  uint64_t *in = encrypt_all(party, party->big, (const uint64_t *)plain, sizeof plain / 8);
  uint64_t *out =
      wop_all(party, in, COUNT, &residues, (TfheTables){tables, OUTPUTS, OUTPUTS << BITS});
  for (size_t i = 0; i < (size_t)COUNT * OUTPUTS; i++) {
    size_t index = residues_index(&residues, values[i / OUTPUTS]);
    check_close(phase_at(out, party->big, i), tables[(i << BITS) + index], 0x1p-8, "a WoP-PBS");
  }
  free(out);
  free(in);
  free(tables);
  party_free(party);
}

static void simulated_wop_lookups_find_the_field_of_every_residue(void) {
  TfheParameters set = search_lookups(0, (TfheResidues){2, {17, 32}}, 1000, 0x1p-40).sets[0];
  TfheStream noise;
  tfhe_stream_open(&noise, &(TfheSeed){{1}}, TFHE_FOR_SIMULATION, 0);
  uint64_t table[32], exact, noisy;
  for (uint64_t i = 0; i < 32; i++)
    table[i] = i << 59;
  for (uint32_t modulus = 2; modulus <= 17; modulus++) {
    TfheResidues residues = {1, {modulus}};
    for (uint32_t residue = 0; residue < modulus; residue++) {
      uint64_t in = encode_residue(residue, modulus);
      tfhe_simulate_wop_lookup(&exact, &in, &residues, table, 1, &set, NULL);
      tfhe_simulate_wop_lookup(&noisy, &in, &residues, table, 1, &set, &noise);
      CHECK(exact == table[residues_index(&residues, &residue)], "%u mod %u", residue, modulus);
      CHECK(noisy != exact, "no noise");
      check_close(noisy, exact, 0x1p-8, "a simulated WoP-PBS");
    }
  }
}

static void generation_reports_progress_cancelling_and_lack_of_memory(void) {
  Party *party = party_with_keys(party_create((TfheParameters){{2, 8}, 40, {1, 4}, {1, 3}}, 2, 1));
  TfheKeySpec keyswitch = *tfhe_key_spec(party->keyswitch),
              bootstrap = *tfhe_key_spec(party->bootstrap);
  CHECK(party->control.done ==
            (tfhe_key_bytes(&keyswitch) >> 10) + (tfhe_key_bytes(&bootstrap) >> 10),
        "%u steps", party->control.done);
  party->control.cancelled = true;
  CHECK(!tfhe_key_generate(&bootstrap, party->small, party->big, &party->seed, party->pool,
                           &party->control),
        "a cancelled key was made");
  uint64_t *in = new_ciphertexts(party->small, 1), *out = new_ciphertexts(party->big, 1);
  CHECK(!tfhe_bootstrap(out, in, 1, (TfheTables){out, 1}, party->bootstrap, party->pool,
                        &party->control),
        "a cancelled bootstrap finished");
  CHECK(!gadget_allocate(UINT64_MAX / 8), "the size wrapped");
  free(out);
  free(in);
  party_free(party);
}

int main(void) {
  RUN_TEST(transforms_multiply_modulo_x_to_the_n_plus_one);
  RUN_TEST(leveled_ops_act_on_phases);
  RUN_TEST(keyswitches_keep_phases_in_both_word_sizes);
  RUN_TEST(bootstraps_read_their_tables_on_every_shape);
  RUN_TEST(refined_and_factored_bootstraps_read_their_tables);
  RUN_TEST(the_least_refinement_is_the_least_that_suffices);
  RUN_TEST(lookups_chain_at_full_size);
  RUN_TEST(results_depend_on_the_seed_and_not_on_threads_or_batches);
  RUN_TEST(wop_lookups_read_their_tables);
  RUN_TEST(simulated_wop_lookups_find_the_field_of_every_residue);
  RUN_TEST(generation_reports_progress_cancelling_and_lack_of_memory);
}
