// The blind rotation that takes two bits of the key at a time, with half as many transforms.
//
// A move replaces the accumulator and does not add to it, so between moves it stays a spectrum.
//
// The two accumulators A and B of a refined rotor are the one polynomial A + Y B, where Y is half a
// slot. Each frequency has two values of Y, which differ in sign. The rotor holds a *side* for
// each, which it moves as if that were a plain accumulator.
#include "support/team.h"
#include "tfhe/paired_product.h"
#include "tfhe/rotor.h"

typedef struct {
  const Rotor *rotor;
  uint32_t sides;
  // For each side, a spectrum for each row of a gadget. A polynomial lies in the place of its first
  // digit. After those of a refined rotor comes the spectrum of Y.
  Complex2 *spectra;
} PairedRotor;

typedef struct {
  const TfheKey *key;
  Control *control;
  PairedRotor rotors[TFHE_BATCH];
  uint32_t count;
  const PairedRotor *moving;
  uint32_t pair;
} PairedRotations;

static Complex2 *side_of(const PairedRotor *rotor, const TfheKey *key, uint32_t side,
                         uint32_t row) {
  return gadget_spectrum(rotor->spectra, key->spec.ring, side * key->shape.rows + row);
}

// From A and B to A + Y B and A - Y B.
NEVER_INLINE void split_into_sides(const PairedRotor *rotor, const TfheKey *key, uint32_t row) {
  Complex2 *a = side_of(rotor, key, 0, row), *b = side_of(rotor, key, 1, row);
  const Complex2 *y = side_of(rotor, key, 2, 0);
#pragma GCC unroll 1
  for (const Complex2 *end = a + spectrum_pairs(key->spec.ring); a != end; a++, b++, y++) {
    Complex2 even = *a, odd = complex_multiply(*b, *y);
    *a = complex_add(even, odd);
    *b = complex_subtract(even, odd);
  }
}

NEVER_INLINE void join_sides(const PairedRotor *rotor, const TfheKey *key, uint32_t row) {
  Complex2 *a = side_of(rotor, key, 0, row), *b = side_of(rotor, key, 1, row);
  const Complex2 *y = side_of(rotor, key, 2, 0);
#pragma GCC unroll 1
  for (const Complex2 *end = a + spectrum_pairs(key->spec.ring); a != end; a++, b++, y++) {
    Complex2 plus = *a, even = complex_scale(complex_add(plus, *b), 0.5);
    *a = even;
    *b = complex_multiply_conjugate(complex_subtract(plus, even), *y);
  }
}

static bool start_paired_rotor(PairedRotor *self, const Rotor *rotor, const TfheKey *key) {
  TfheRing ring = key->spec.ring;
  uint32_t sides = 1U << rotor->doublings, levels = key->spec.decomposition.levels;
  uint64_t spectra = (uint64_t)sides * key->shape.rows + rotor->doublings;
  *self = (PairedRotor){rotor, sides, gadget_allocate(spectra * gadget_stride(ring))};
  if (!self->spectra)
    return false;
  if (sides == 2)
    monomial_spectrum(side_of(self, key, 2, 0), key->monomials, (Monomial){2U << rotor->slot_log});
  for (uint32_t column = 0; column < key->shape.columns; column++) {
    for (uint32_t side = 0; side < sides; side++)
      gadget_transform(side_of(self, key, side, column * levels),
                       accumulator_of(rotor, side, ring) + column * gadget_stride(ring),
                       &key->shape, 0.5 / (double)spectrum_pairs(key->spec.ring));
    if (sides == 2)
      split_into_sides(self, key, column * levels);
  }
  return true;
}

// Only the first accumulator is read in the end, and whole moves do not mix it with the second.
static void drop_second_accumulator(PairedRotor *rotor, const TfheKey *key) {
  for (uint32_t row = 0; rotor->sides == 2 && row < key->shape.rows;
       row += key->spec.decomposition.levels)
    join_sides(rotor, key, row);
  rotor->sides = 1;
}

static void finish_paired_rotor(const PairedRotor *rotor, const TfheKey *key) {
  double *accumulator = rotor->rotor->rotation->accumulator;
  memset(accumulator, 0, gadget_glwe_doubles(key->spec.ring) * sizeof *accumulator);
  for (uint32_t column = 0; column < key->shape.columns; column++)
    gadget_accumulate_column(accumulator + column * gadget_stride(key->spec.ring),
                             side_of(rotor, key, 0, column * key->spec.decomposition.levels),
                             &key->shape, 0);
}

static void decompose_columns(void *data, uint32_t member, uint32_t members) {
  const PairedRotations *self = data;
  const PairedRotor *rotor = self->moving;
  const TfheKey *key = self->key;
  uint32_t levels = key->spec.decomposition.levels;
  for (uint32_t row = member * levels; row < key->shape.rows; row += members * levels) {
    if (rotor->sides == 2)
      join_sides(rotor, key, row);
    for (uint32_t side = 0; side < rotor->sides; side++)
      gadget_decompose_product(side_of(rotor, key, side, row), &key->shape,
                               key->spec.decomposition);
    for (uint32_t level = 0; rotor->sides == 2 && level < levels; level++)
      split_into_sides(rotor, key, row + level);
  }
}

static const uint32_t *moves_of_pair(const PairedRotor *rotor, uint32_t pair) {
  return rotor->rotor->moves + 2 * (size_t)pair;
}

// Half of a move by so many points of the finest grid. On the second side Y is negated, and so its
// square root is turned by a right angle.
static Monomial half_move(const Rotor *rotor, uint32_t points, uint32_t side) {
  return (Monomial){points << (rotor->slot_log + 1 - rotor->doublings), points * side};
}

static void multiply_frequencies(void *data, uint32_t member, uint32_t members) {
  const PairedRotations *self = data;
  const PairedRotor *rotor = self->moving;
  const uint32_t *moves = moves_of_pair(rotor, self->pair);
  for (uint32_t side = 0; side < rotor->sides; side++)
    paired_multiply(side_of(rotor, self->key, side, 0), self->key,
                    (PairedMove){self->pair, half_move(rotor->rotor, moves[0] + moves[1], side),
                                 half_move(rotor->rotor, moves[0] - moves[1], side)},
                    member, members);
}

static uint32_t sides_needed(const PairedRotor *rotor, uint32_t pair) {
  const uint32_t *moves = moves_of_pair(rotor, pair);
  return 1 + ((moves[0] | moves[1]) & rotor->rotor->doublings);
}

static void pass_through_key(PairedRotations *self, Team *team, uint32_t sides) {
  uint32_t pairs = tfhe_bit_pairs(&self->key->spec);
  for (self->pair = 0; self->pair < pairs && !control_cancelled(self->control); self->pair++) {
    for (self->moving = self->rotors; self->moving < self->rotors + self->count; self->moving++) {
      if (sides_needed(self->moving, self->pair) != sides)
        continue;
      team_step(team, decompose_columns);
      team_step(team, multiply_frequencies);
    }
  }
}

static void lead_rotations(void *data, Team *team) {
  PairedRotations *self = data;
  pass_through_key(self, team, 2);
  for (uint32_t i = 0; i < self->count; i++)
    drop_second_accumulator(&self->rotors[i], self->key);
  pass_through_key(self, team, 1);
  for (uint32_t i = 0; i < self->count; i++)
    finish_paired_rotor(&self->rotors[i], self->key);
}

bool rotate_by_pairs(const Rotor *rotors, uint32_t count, const TfheKey *key, Pool *pool,
                     Control *control) {
  PairedRotations self = {key, control, .count = count};
  bool started = true;
  for (uint32_t i = 0; started && i < count; i++)
    started = start_paired_rotor(&self.rotors[i], &rotors[i], key);
  if (started)
    team_run(pool, control, key->shape.columns, lead_rotations, &self);
  for (uint32_t i = 0; i < count; i++)
    free(self.rotors[i].spectra);
  return started;
}
