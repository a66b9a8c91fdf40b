// Keys and ciphertexts for the TFHE tests and benchmarks.
#pragma once

#include "check.h"
#include "tfhe/model/search.h"
#include "tfhe/secret.h"

#include <math.h>

typedef struct {
  TfheParameters parameters;
  Pool *pool;
  Control control;
  TfheSeed seed;
  TfheStream stream;
  TfheSecretKey *big, *small;
  TfheKey *keyswitch, *bootstrap, *packing;
} Party;

// With secret keys only.
static inline Party *party_create(TfheParameters parameters, uint32_t threads, uint64_t seed) {
  Party *party = allocate_zeroed(1, sizeof *party);
  party->parameters = parameters;
  party->pool = pool_create(threads);
  party->seed = tfhe_seed_from_bytes(&seed, sizeof seed);
  tfhe_stream_open(&party->stream, &party->seed, TFHE_FOR_ENCRYPTION, 0);
  party->big = tfhe_secret_key_generate(&party->seed, tfhe_big_dimension(parameters.ring));
  party->small = tfhe_secret_key_generate(&party->seed, parameters.lwe_dimension);
  return party;
}

static inline TfheKey *party_generate(Party *party, TfheKeySpec spec) {
  TfheKey *key = tfhe_key_generate(&spec, tfhe_is_bootstrap_key(&spec) ? party->small : party->big,
                                   spec.kind == TFHE_KEYSWITCH_KEY ? party->small : party->big,
                                   &party->seed, party->pool, &party->control);
  CHECK(key, "key generation failed");
  return key;
}

// Makes each evaluation key for which the parameters have a decomposition.
static inline Party *party_with_keys(Party *party) {
  const TfheParameters *parameters = &party->parameters;
  if (parameters->keyswitch.levels)
    party->keyswitch =
        party_generate(party, tfhe_keyswitch_spec(parameters, party->big->dimension));
  if (parameters->bootstrap.levels)
    party->bootstrap = party_generate(party, tfhe_bootstrap_spec(parameters));
  if (parameters->packing.levels)
    party->packing = party_generate(party, tfhe_packing_spec(parameters));
  return party;
}

static inline void party_free(Party *party) {
  tfhe_key_free(party->keyswitch);
  tfhe_key_free(party->bootstrap);
  tfhe_key_free(party->packing);
  tfhe_secret_key_free(party->big);
  tfhe_secret_key_free(party->small);
  pool_destroy(party->pool);
  free(party);
}

static inline uint64_t *new_ciphertexts(const TfheSecretKey *key, uint64_t count) {
  return allocate_zeroed(count * (key->dimension + 1), sizeof(uint64_t));
}

static inline uint64_t *ciphertext_at(uint64_t *all, const TfheSecretKey *key, size_t index) {
  return all + index * (key->dimension + 1);
}

static inline uint64_t phase_at(uint64_t *all, const TfheSecretKey *key, size_t index) {
  return tfhe_phase(key, ciphertext_at(all, key, index));
}

static inline uint64_t *random_words(Party *party, size_t count) {
  uint64_t *words = allocate(count, sizeof *words);
  tfhe_stream_bytes(&party->stream, words, count * sizeof *words);
  return words;
}

static inline uint64_t *encrypt_all(Party *party, const TfheSecretKey *key,
                                    const uint64_t *plaintexts, size_t count) {
  uint64_t *all = new_ciphertexts(key, count);
  for (size_t i = 0; i < count; i++)
    tfhe_encrypt(ciphertext_at(all, key, i), key, plaintexts[i], &party->stream, &party->stream);
  return all;
}

// With random masks and no noise, which suits keys too short to be secure.
static inline uint64_t *encrypt_exactly(Party *party, const TfheSecretKey *key,
                                        const uint64_t *plaintexts, size_t count) {
  uint64_t *all = encrypt_all(party, key, plaintexts, count);
  for (size_t i = 0; i < count; i++)
    ciphertext_at(all, key, i)[key->dimension] += plaintexts[i] - phase_at(all, key, i);
  return all;
}

static inline uint64_t *keyswitch_all(Party *party, const uint64_t *in, uint32_t count) {
  uint64_t *out = new_ciphertexts(party->small, count);
  CHECK(tfhe_keyswitch(out, in, count, party->keyswitch, party->pool, &party->control), "failed");
  return out;
}

// As the evaluator gives them: a different one for each input.
static inline uint64_t *new_salts(uint32_t count) {
  uint64_t state = 0, *salts = allocate(count, sizeof *salts);
  for (uint32_t i = 0; i < count; i++)
    salts[i] = next_random(&state);
  return salts;
}

static inline uint64_t *bootstrap_all(Party *party, const uint64_t *in, uint32_t count,
                                      TfheTables tables) {
  uint64_t *out = new_ciphertexts(party->big, (uint64_t)count * tables.outputs);
  uint64_t *salts = new_salts(count);
  tables.salts = salts;
  CHECK(tfhe_bootstrap(out, in, count, tables, party->bootstrap, party->pool, &party->control),
        "failed");
  free(salts);
  return out;
}

static inline uint64_t *look_up_all(Party *party, const uint64_t *in, uint32_t count,
                                    TfheTables tables) {
  uint64_t *switched = keyswitch_all(party, in, count);
  uint64_t *out = bootstrap_all(party, switched, count, tables);
  free(switched);
  return out;
}

static inline uint64_t *wop_all(Party *party, const uint64_t *in, uint32_t count,
                                const TfheResidues *residues, TfheTables tables) {
  uint64_t *out = new_ciphertexts(party->big, (uint64_t)count * tables.outputs);
  TfheWopKeys keys = {party->keyswitch, party->bootstrap, party->packing,
                      party->parameters.circuit};
  uint64_t *salts = new_salts(count);
  tables.salts = salts;
  CHECK(tfhe_wop_lookup(out, in, count, residues, tables, &keys, party->pool, &party->control),
        "failed");
  free(salts);
  return out;
}

// The N words that look up these 2^bits encoded entries.
static inline void expand_table(uint64_t *out, const uint64_t *entries, uint32_t bits,
                                TfheRing ring) {
  uint32_t size = tfhe_polynomial_size(ring), box = size >> bits;
  for (uint32_t i = 0; i < size; i++)
    out[i] = i < size - box / 2 ? entries[(i + box / 2) / box] : 0 - entries[0];
}

static inline uint64_t encode_residue(uint32_t residue, uint32_t modulus) {
  return (UINT64_MAX / modulus) * residue;
}

// The place in a WoP-PBS's table that these residues select.
static inline size_t residues_index(const TfheResidues *residues, const uint32_t *values) {
  uint64_t index = 0;
  for (uint32_t i = residues->count; i--;) {
    uint32_t bits = tfhe_ceil_log2(residues->moduli[i]);
    index = index << bits | ((uint64_t)values[i] << bits) / residues->moduli[i];
  }
  return (size_t)index;
}

static inline double torus_distance(uint64_t a, uint64_t b) {
  return (double)(int64_t)(a - b) * 0x1p-64;
}

// One set for `count` plain lookups, each of the result of another, which are then decrypted.
static inline TfheSolution search_sets(uint32_t bits, TfheResidues residues, double count,
                                       double failure_bound, bool may_pair) {
  bool wide = residues.count || bits >= TFHE_WIDE_BITS;
  TfheDemand lookup = {residues.count ? TFHE_DEMAND_CRT_LOOKUP : TFHE_DEMAND_LOOKUP, .bits = bits,
                       .noise = {0, !wide, wide}, .count = count};
  TfheProblem problem = {&lookup,
                         1,
                         &(TfheGroup){0},
                         1,
                         residues,
                         failure_bound,
                         UINT64_C(2) << 30,
                         .plain_rotations = true,
                         .may_pair = may_pair};
  uint8_t set;
  TfheSolution solution = tfhe_search(&problem, &set, NULL);
  CHECK(solution.verdict == TFHE_FITS, "nothing fits %u bits", bits);
  return solution;
}

static inline TfheSolution search_lookups(uint32_t bits, TfheResidues residues, double count,
                                          double failure_bound) {
  return search_sets(bits, residues, count, failure_bound, false);
}

static inline void print_parameters(const TfheParameters *set) {
  printf("k=%u N=%u n=%u bootstrap=%ux%u keyswitch=%ux%u", set->ring.glwe_dimension,
         tfhe_polynomial_size(set->ring), set->lwe_dimension, set->bootstrap.levels,
         set->bootstrap.base_log, set->keyswitch.levels, set->keyswitch.base_log);
  if (set->paired)
    printf(" paired");
  if (set->circuit.levels)
    printf(" circuit=%ux%u packing=%ux%u", set->circuit.levels, set->circuit.base_log,
           set->packing.levels, set->packing.base_log);
}
