#include "tfhe/rotor.h"

#include "tfhe/refinement.h"

// X has order 2N, so the plain grid keeps log2(2N) bits of a word. Returns how many low bits the
// rotor's finest grid drops.
static uint32_t dropped_bits(const Rotor *rotor, TfheRing ring) {
  return 63 - ring.log_size + rotor->slot_log - rotor->doublings;
}

static uint64_t round_word(uint64_t word, uint32_t dropped) {
  return (word + (UINT64_C(1) << (dropped - 1))) >> dropped << dropped;
}

static bool is_far_from_coarser_grid(uint64_t word, uint32_t dropped, int64_t farthest) {
  int64_t error = (int64_t)(word - round_word(word, dropped + 1));
  return error > farthest || error < -farthest;
}

// Rounds the mask to moves, and returns the body. Half of the key's bits are set, so half of each
// word's rounding error is expected in the phase, and is taken out of the body beforehand.
static uint64_t switch_modulus(const Rotor *rotor, const TfheKeySpec *spec) {
  const uint64_t *input = rotor->rotation->input;
  uint32_t dropped = dropped_bits(rotor, spec->ring);
  uint64_t point = UINT64_C(1) << dropped, body = input[spec->input_dimension];
  double fine_share = tfhe_refined_grid(spec, rotor->rotation->refinement).fine_share;
  int64_t farthest = (int64_t)((1 - fine_share) * (double)point);
  for (uint32_t i = 0; i < spec->input_dimension; i++) {
    uint32_t partner = MIN(i ^ tfhe_is_paired(spec), spec->input_dimension - 1);
    bool fine = !rotor->doublings || is_far_from_coarser_grid(input[i], dropped, farthest) ||
                is_far_from_coarser_grid(input[partner], dropped, farthest);
    uint64_t rounded = round_word(input[i], dropped + !fine);
    rotor->moves[i] = (uint32_t)(rounded >> dropped);
    body -= (uint64_t)((int64_t)(input[i] - rounded) / 2);
  }
  rotor->moves[spec->input_dimension] = 0;
  return body;
}

// Adds the salt's bits to the body, each as one unit of the last digit, which is no more than the
// decomposition rounds away. Other digits give another mask, and so other digits from then on.
static void add_salt(double *body, uint64_t salt, TfheDecomposition decomposition) {
  uint32_t bits = MIN(decomposition.levels * decomposition.base_log, 48);
  for (; salt; salt >>= 1, body++)
    *body = torus_from_word(torus_to_word(*body) + ((salt & 1) << (64 - bits)));
}

// Fills one accumulator with the tables, interleaved, from their entries for `phase` on.
static void start_accumulator(double *accumulator, const Rotor *rotor, uint64_t phase,
                              const TfheKey *key) {
  const TfheKeySpec *spec = &key->spec;
  const TfheRotation *rotation = rotor->rotation;
  uint32_t size = tfhe_polynomial_size(spec->ring), slot = UINT32_C(1) << rotor->slot_log;
  uint32_t start = (uint32_t)(phase >> (63 - spec->ring.log_size));
  memcpy(accumulator, key->blank, gadget_glwe_doubles(spec->ring) * sizeof(double));
  double *body = accumulator + spec->ring.glwe_dimension * gadget_stride(spec->ring);
  for (uint32_t i = 0; i < size; i += slot) {
    uint32_t index = (start + i) & (size - 1);
    for (size_t table = 0; table < rotation->outputs; table++) {
      uint64_t entry = rotation->tables[rotation->constant ? table : table * size + index];
      body[i + table] = torus_from_word(torus_to_word(body[i + table]) +
                                        ((start + i) & size ? 0 - entry : entry));
    }
  }
  add_salt(body + slot, rotation->salt, spec->decomposition);
}

static bool start_rotor(Rotor *rotor, const TfheRotation *rotation, const TfheKey *key) {
  const TfheKeySpec *spec = &key->spec;
  *rotor = (Rotor){rotation, tfhe_refined_grid(spec, rotation->refinement).doublings,
                   tfhe_ceil_log2(rotation->outputs)};
  uint32_t accumulators = UINT32_C(1) << rotor->doublings;
  size_t spare_doubles = (accumulators - 1) * gadget_glwe_doubles(spec->ring);
  rotor->spares = gadget_allocate((uint64_t)spare_doubles + spec->input_dimension);
  if (!rotor->spares)
    return false;
  rotor->moves = (uint32_t *)(rotor->spares + spare_doubles);
  uint64_t body = switch_modulus(rotor, spec);
  for (uint32_t i = 0; i < accumulators; i++)
    start_accumulator(accumulator_of(rotor, i, spec->ring), rotor,
                      body + ((uint64_t)i << dropped_bits(rotor, spec->ring)), key);
  return true;
}

bool tfhe_blind_rotate(const TfheRotation *rotations, uint32_t count, const TfheKey *key,
                       Pool *pool, Control *control) {
  Rotor rotors[TFHE_BATCH] = {0};
  bool done = true;
  for (uint32_t i = 0; done && i < count; i++)
    done = start_rotor(&rotors[i], &rotations[i], key);
  if (done && count)
    done = (tfhe_is_paired(&key->spec) ? rotate_by_pairs : rotate_by_bits)(rotors, count, key, pool,
                                                                           control);
  for (uint32_t i = 0; i < count; i++)
    free(rotors[i].spares);
  return done && !control_cancelled(control);
}
