#include "tfhe/monomials.h"

#include <math.h>

struct Monomials {
  uint32_t log_size;
  uint32_t within[MONOMIAL_BLOCK][2]; // the parts of e, for each pair and lane
  uint32_t *of_block;
  double cosines[]; // of each of the 8N steps of a turn
};

static uint32_t steps_in_turn(uint32_t log_size) { return UINT32_C(8) << log_size; }

Monomials *monomials_create(uint32_t log_size) {
  uint32_t turn = steps_in_turn(log_size), blocks = (UINT32_C(1) << log_size) / 4 / MONOMIAL_BLOCK;
  Monomials *self = malloc(sizeof *self + turn * sizeof(double) + blocks * sizeof(uint32_t));
  if (!self)
    return NULL;
  self->log_size = log_size;
  self->of_block = (uint32_t *)(self->cosines + turn);
  for (uint32_t step = 0; step <= turn / 4; step++) {
    // Small angles keep the last bit of the result.
    double value =
        step <= turn / 8 ? cos(step * 2 * M_PI / turn) : sin((turn / 4.0 - step) * 2 * M_PI / turn);
    self->cosines[step] = self->cosines[(turn - step) % turn] = value;
    self->cosines[turn / 2 - step] = self->cosines[turn / 2 + step] = -value;
  }
  for (uint32_t i = 0; i < 2 * MONOMIAL_BLOCK; i++)
    self->within[i / 2][i % 2] = fft_root_exponent(log_size, i / 2, i % 2) - 1;
  for (uint32_t i = 0; i < blocks; i++)
    self->of_block[i] = fft_root_exponent(log_size, i * MONOMIAL_BLOCK, 0);
  return self;
}

// The root of unity at so many steps, for each lane.
ALWAYS_INLINE Complex2 roots_at(const Monomials *self, uint32_t first, uint32_t second) {
  uint32_t turn = steps_in_turn(self->log_size), last = turn - 1;
  const double *cosines = self->cosines;
  return (Complex2){{cosines[first & last], cosines[second & last]},
                    {cosines[(first - turn / 4) & last], cosines[(second - turn / 4) & last]}};
}

void monomial_within_block(Complex2 within[MONOMIAL_BLOCK], const Monomials *self,
                           Monomial monomial) {
  for (size_t i = 0; i < MONOMIAL_BLOCK; i++)
    within[i] = roots_at(self, self->within[i][0] * monomial.quarters,
                         self->within[i][1] * monomial.quarters);
}

Complex2 monomial_of_block(const Monomials *self, Monomial monomial, size_t block) {
  uint32_t steps = self->of_block[block] * monomial.quarters +
                   monomial.right_angles * (steps_in_turn(self->log_size) / 4);
  return roots_at(self, steps, steps);
}

void monomial_spectrum(Complex2 *spectrum, const Monomials *self, Monomial monomial) {
  Complex2 within[MONOMIAL_BLOCK];
  monomial_within_block(within, self, monomial);
  for (size_t block = 0; block * MONOMIAL_BLOCK < (size_t)1 << (self->log_size - 2); block++) {
    Complex2 common = monomial_of_block(self, monomial, block);
    for (size_t i = 0; i < MONOMIAL_BLOCK; i++)
      *spectrum++ = complex_multiply(common, within[i]);
  }
}
