// Keys and ciphertexts in the form in which they travel.
#include "support/bit_packing.h"
#include "tfhe/key.h"
#include "tfhe/model/noise.h"
#include "tfhe/seeded.h"
#include "tfhe_harness.h"

static void packing_keeps_the_top_bits_at_every_width(void) {
  uint64_t state = 1, words[19], read[LENGTH_OF(words)];
  for (uint32_t bits = 1; bits <= 64; bits++) {
    for (size_t count = 1; count <= LENGTH_OF(words); count++) {
      for (size_t i = 0; i < count; i++)
        words[i] = next_random(&state);
      uint8_t *packed = allocate(packed_bytes(count, bits), 1);
      pack_top_bits(packed, words, count, bits);
      unpack_top_bits(read, packed, count, bits);
      for (size_t i = 0; i < count; i++)
        CHECK(read[i] == (words[i] & UINT64_MAX << (64 - bits)), "word %zu at %u bits", i, bits);
      free(packed);
    }
  }
}

static void check_expansion(Party *party, const TfheKey *made) {
  const TfheKeySpec *spec = &made->spec;
  uint8_t *bodies = allocate(tfhe_key_body_bytes(spec), 1);
  TfheSeed masks;
  CHECK(tfhe_key_generate_seeded(&masks, bodies, spec,
                                 tfhe_is_bootstrap_key(spec) ? party->small : party->big,
                                 spec->kind == TFHE_KEYSWITCH_KEY ? party->small : party->big,
                                 &party->seed, party->pool, &party->control),
        "no bodies were made");
  TfheKey *expanded = tfhe_key_expand(spec, &masks, bodies, party->pool, &party->control);
  size_t bytes = (size_t)tfhe_key_bytes(spec);
  if (spec->kind == TFHE_KEYSWITCH_KEY) {
    CHECK(memcmp(made->data, expanded->data, bytes) == 0, "the keyswitch keys differ");
  } else {
    // Key generation transforms a mask in two limbs, which rounds differently.
    const double *a = made->data, *b = expanded->data;
    for (size_t i = 0; i < bytes / sizeof *a; i++)
      CHECK(fabs(a[i] - b[i]) < 0x1p-52, "number %zu of a key of kind %d", i, spec->kind);
  }
  tfhe_key_free(expanded);
  free(bodies);
}

static void an_expanded_key_is_the_key_that_was_made(void) {
  const TfheParameters sets[] = {{{2, 8}, 40, {2, 6}, {2, 4}, {1, 8}, {2, 11}},
                                 {{1, 11}, 9, {1, 23}, {2, 20}, {1, 8}, {2, 11}},
                                 {{3, 9}, 9, {1, 17}, {2, 20}, {1, 8}, {2, 11}, .paired = true}};
  for (size_t i = 0; i < LENGTH_OF(sets); i++) {
    Party *party = party_with_keys(party_create(sets[i], 2, i));
    check_expansion(party, party->keyswitch);
    check_expansion(party, party->bootstrap);
    check_expansion(party, party->packing);
    party_free(party);
  }
}

static void shrinking_adds_the_modelled_noise(void) {
  enum { SAMPLES = 4000, BITS = 12 };
  Party *party = party_create((TfheParameters){{2, 8}, 450}, 1, 1);
  uint64_t *plaintexts = random_words(party, SAMPLES);
  uint64_t *all = encrypt_exactly(party, party->big, plaintexts, SAMPLES);
  double squares = 0;
  for (size_t i = 0; i < SAMPLES; i++) {
    uint64_t *ciphertext = ciphertext_at(all, party->big, i);
    tfhe_shrink(ciphertext, ciphertext, party->big->dimension, BITS);
    for (uint32_t j = 0; j <= party->big->dimension; j++)
      CHECK(!(ciphertext[j] << BITS), "word %u keeps low bits", j);
    squares += pow(torus_distance(phase_at(all, party->big, i), plaintexts[i]), 2);
  }
  double ratio = squares / SAMPLES / tfhe_shrink_variance(party->big->dimension, BITS);
  CHECK(ratio > 0.9 && ratio < 1.1, "the variance is %g times the model's", ratio);
  free(all);
  free(plaintexts);
  party_free(party);
}

int main(void) {
  RUN_TEST(packing_keeps_the_top_bits_at_every_width);
  RUN_TEST(an_expanded_key_is_the_key_that_was_made);
  RUN_TEST(shrinking_adds_the_modelled_noise);
}
