// The blind rotation that takes one bit of the key at a time, plain or refined as refinement.h
// describes.
#include "support/team.h"
#include "tfhe/rotor.h"

// One bit of the key, applied to those 2^doublings accumulators of a rotor that still matter.
typedef struct {
  const Rotor *rotor; // NULL for none
  uint32_t bit, doublings;
} RotorMove;

typedef struct {
  const TfheKey *key;
  Control *control;
  const Rotor *rotors;
  uint32_t count, most_doublings;
  Complex2 *spectra; // a spectrum for each row of a gadget, for each accumulator of a move
  RotorMove ending, beginning;
} BlindRotations;

static uint32_t product_count(RotorMove move) { return 1U << move.doublings; }

// The number of the accumulator that gets this product of the move.
static uint32_t target_of(RotorMove move, uint32_t product) {
  return product << (move.rotor->doublings - move.doublings);
}

// A column's digits, and later its product, lie here. No other column touches that place.
static Complex2 *spectra_of(const BlindRotations *self, uint32_t product, uint32_t column) {
  const TfheKey *key = self->key;
  return gadget_spectrum(self->spectra, key->spec.ring,
                         product * key->shape.rows + column * key->spec.decomposition.levels);
}

// Writes the digits of what a product's accumulator would gain if the key's bit were set.
static void begin_column(const BlindRotations *self, RotorMove move, uint32_t product,
                         uint32_t column) {
  const TfheKey *key = self->key;
  const Rotor *rotor = move.rotor;
  TfheRing ring = key->spec.ring;
  size_t offset = column * gadget_stride(ring);
  uint32_t target = target_of(move, product), points = rotor->moves[move.bit];
  uint32_t source = (target - points) & ((UINT32_C(1) << rotor->doublings) - 1);
  uint32_t slots = (points + source - target) >> rotor->doublings;
  gadget_decompose(spectra_of(self, product, column), &key->shape, key->spec.decomposition,
                   accumulator_of(rotor, source, ring) + offset,
                   (slots << rotor->slot_log) & (2 * tfhe_polynomial_size(ring) - 1),
                   accumulator_of(rotor, target, ring) + offset);
}

static void multiply_by_key(const BlindRotations *self, uint32_t product, uint32_t part,
                            uint32_t parts) {
  const TfheKey *key = self->key;
  gadget_multiply_part(spectra_of(self, product, 0), key->spec.decomposition.levels,
                       tfhe_key_gadget(key, self->beginning.bit, 0), &key->shape, part, parts);
}

static void end_column(const BlindRotations *self, RotorMove move, uint32_t product,
                       uint32_t column) {
  TfheRing ring = self->key->spec.ring;
  gadget_accumulate_column(accumulator_of(move.rotor, target_of(move, product), ring) +
                               column * gadget_stride(ring),
                           spectra_of(self, product, column), &self->key->shape, 0);
}

// A move of several products is shared out by those, and members then only read each other's
// accumulators. None may change before all have been read.
static void begin_products(void *data, uint32_t member, uint32_t members) {
  const BlindRotations *self = data;
  for (uint32_t i = member; i < product_count(self->beginning); i += members) {
    for (uint32_t column = 0; column < self->key->shape.columns; column++)
      begin_column(self, self->beginning, i, column);
    multiply_by_key(self, i, 0, 1);
  }
}

static void end_products(void *data, uint32_t member, uint32_t members) {
  const BlindRotations *self = data;
  for (uint32_t i = member; i < product_count(self->beginning); i += members)
    for (uint32_t column = 0; column < self->key->shape.columns; column++)
      end_column(self, self->beginning, i, column);
}

// From one single product to the next, each polynomial of the accumulators goes its own way.
static void transform_columns(void *data, uint32_t member, uint32_t members) {
  const BlindRotations *self = data;
  for (uint32_t column = member; column < self->key->shape.columns; column += members) {
    if (self->ending.rotor)
      end_column(self, self->ending, 0, column);
    if (self->beginning.rotor)
      begin_column(self, self->beginning, 0, column);
  }
}

// In the product each frequency does, so each member reads its own part of the key.
static void multiply_frequencies(void *data, uint32_t member, uint32_t members) {
  multiply_by_key(data, 0, member, members);
}

static void make_move(BlindRotations *self, Team *team) {
  if (self->beginning.doublings) {
    team_step(team, begin_products);
    team_step(team, end_products);
    return;
  }
  team_step(team, transform_columns);
  team_step(team, multiply_frequencies);
  self->ending = self->beginning;
}

// Whether this move is by an odd multiple of 2^-doublings plain points, or for 0 by any whole
// number of them but 0.
static bool is_due(RotorMove move) {
  uint32_t points = move.rotor->moves[move.bit];
  if (!points)
    return false;
  uint32_t needless = MIN((uint32_t)__builtin_ctz(points), move.rotor->doublings);
  return move.rotor->doublings - needless == move.doublings;
}

// Passes through the key once for each kind of move, from the finest.
static void lead_rotations(void *data, Team *team) {
  BlindRotations *self = data;
  uint32_t bits = self->key->spec.input_dimension;
  for (uint32_t doublings = self->most_doublings + 1; doublings--;) {
    for (uint32_t bit = 0; bit < bits && !control_cancelled(self->control); bit++) {
      for (const Rotor *rotor = self->rotors; rotor < self->rotors + self->count; rotor++) {
        self->beginning = (RotorMove){rotor, bit, doublings};
        if (is_due(self->beginning))
          make_move(self, team);
      }
    }
  }
  self->beginning.rotor = NULL;
  team_step(team, transform_columns);
}

bool rotate_by_bits(const Rotor *rotors, uint32_t count, const TfheKey *key, Pool *pool,
                    Control *control) {
  BlindRotations self = {key, control, rotors, count};
  for (uint32_t i = 0; i < count; i++)
    self.most_doublings = MAX(self.most_doublings, rotors[i].doublings);
  self.spectra = gadget_allocate(((uint64_t)key->shape.rows << self.most_doublings) *
                                 gadget_stride(key->spec.ring));
  if (!self.spectra)
    return false;
  team_run(pool, control, MAX(key->shape.columns, 1U << self.most_doublings), lead_rotations,
           &self);
  free(self.spectra);
  return true;
}
