#include "tfhe/model/noise.h"

#include "tfhe/factors.h"
#include "tfhe/layout.h"

#include <math.h>

// The relative variance that a product gains from its three transforms, for each halving of the
// polynomial, in units of 2^-106. Measured by tests/native/tfhe_noise_test.c.
#define TRANSFORM_ERROR_PER_STAGE 1.5
// Rounding errors are multiplied by the secret keys, whose weights vary by a few percent.
#define KEY_WEIGHT_ALLOWANCE 1.2
// In a vertical packing, each bit adds a product of two Gaussians: a bootstrap's noise and a sum of
// digits. Out to 2^-40, m such products have no heavier a tail than a Gaussian as wide as m + 8.
#define PRODUCT_TAIL_ALLOWANCE 8

// The squared norms of the polynomials by which a paired move multiplies its three gadgets are 4, 2
// and 2. That is so much for each of its two bits.
#define PAIRED_GAIN 4
// The same multiplies the error of its transforms, and its monomials add a quarter to that.
#define PAIRED_ERROR_GAIN 5

// The variance that rounding to a multiple of 2^-bits adds.
static double rounding_variance(uint32_t bits) {
  double step = 0x1p-64 * (double)(bits ? UINT64_C(1) << (64 - bits) : UINT64_MAX);
  return step * step / 12;
}

static double remainder_variance(TfheDecomposition decomposition) {
  return rounding_variance(decomposition.levels * decomposition.base_log);
}

// The variance of the digits, summed over the levels. Each digit is uniform on [-B/2, B/2], with
// half the weight at the two ends.
static double digit_variance(TfheDecomposition decomposition) {
  double base = (double)(UINT32_C(1) << decomposition.base_log);
  return decomposition.levels * (base * base + 2) / 12;
}

static double sampled_variance(double log_deviation, uint32_t modulus_bits) {
  return exp2(2 * log_deviation) + rounding_variance(modulus_bits);
}

static double ring_key_variance(TfheRing ring) {
  return sampled_variance(tfhe_ring_log_deviation(ring), tfhe_ring_modulus_bits(ring));
}

double tfhe_fresh_variance(uint32_t dimension) {
  return sampled_variance(tfhe_secure_log_deviation(dimension), 64);
}

// Here and in the modulus switch, half of each mask word's rounding error is taken off the body,
// which leaves error * (bit - 1/2): a quarter of its variance, whatever the key.
double tfhe_keyswitch_variance(const TfheKeySpec *key) {
  if (!key->decomposition.levels)
    return 0;
  double row = sampled_variance(tfhe_secure_log_deviation(key->output_dimension),
                                tfhe_keyswitch_word_bits(key));
  return key->input_dimension *
         (digit_variance(key->decomposition) * row + remainder_variance(key->decomposition) / 4);
}

double tfhe_modulus_switch_variance(const TfheKeySpec *key, uint32_t outputs) {
  return key->input_dimension / 4.0 *
         rounding_variance(key->ring.log_size + 1 - tfhe_ceil_log2(outputs));
}

double tfhe_shrink_variance(uint32_t dimension, uint32_t bits) {
  return bits < 64 ? (dimension / 4.0 + 1) * rounding_variance(bits) : 0;
}

// The variance that one external product adds besides the noise of its rows. `chance` is the
// probability that its bit is set, and `gain` multiplies the transforms' error. An error in a mask
// coefficient is multiplied by the key, half of whose bits are set.
static double external_product_error(TfheRing ring, TfheDecomposition decomposition, double chance,
                                     double gain) {
  double product = gain * (double)tfhe_glwe_length(ring) * digit_variance(decomposition) / 12;
  double transform = product * TRANSFORM_ERROR_PER_STAGE * ring.log_size * 0x1p-106;
  return KEY_WEIGHT_ALLOWANCE * (1 + tfhe_big_dimension(ring) / 2.0) *
         (chance * remainder_variance(decomposition) + transform);
}

// A paired move always rounds its accumulator, which for each bit is as often as a plain one does.
double tfhe_bootstrap_variance(const TfheKeySpec *key) {
  double gain = tfhe_is_paired(key) ? PAIRED_GAIN : 1;
  double error_gain = tfhe_is_paired(key) ? PAIRED_ERROR_GAIN : 1;
  uint32_t bits = tfhe_is_paired(key) ? 2 * tfhe_bit_pairs(key) : key->input_dimension;
  double rows = gain * (double)tfhe_glwe_length(key->ring) * digit_variance(key->decomposition) *
                ring_key_variance(key->ring);
  return bits * (rows + external_product_error(key->ring, key->decomposition, 0.5, error_gain));
}

// Were the errors of an accumulator's coefficients independent, the gain would be the sum of the
// squared factors. But up to half of their variance is an error times the mean of the key, which is
// a constant polynomial too. The factors turn that into the error times the table itself.
double tfhe_factored_gain(const uint64_t *table, size_t size, uint32_t common_bit) {
  double steps = 0, entries = 0;
  for (size_t i = 0; i < size; i++) {
    double step = (double)tfhe_half_step(table, size, i), entry = (double)(int64_t)table[i];
    steps += step * step;
    entries += entry * entry / (double)size;
  }
  return ldexp(MAX(steps, (steps + entries) / 2), -2 * (int)common_bit);
}

// The variance of one coefficient, summed over the k + 1 rows that a circuit bootstrap makes for
// one level.
static double circuit_bootstrap_variance(const TfheParameters *parameters) {
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  double k = parameters->ring.glwe_dimension, size = tfhe_polynomial_size(parameters->ring);
  double rows =
      k * size * digit_variance(parameters->packing) * ring_key_variance(parameters->ring);
  double remainder = remainder_variance(parameters->packing);
  // Each step of the trace halves what the steps before it added, and only the constant
  // coefficient keeps the bootstrap's noise.
  double body = 2 * (rows + k * size / 2 * remainder) + tfhe_bootstrap_variance(&bootstrap) / size;
  // The squared norm of a product of two key polynomials, whose means dominate it.
  double key_product = size * size * (size / 48 + 0.25);
  double mask = body * size / 2 + rows + k * key_product * remainder;
  return body + k * mask;
}

double tfhe_wop_variance(const TfheParameters *parameters, uint32_t index_bits) {
  double rows = tfhe_polynomial_size(parameters->ring) * digit_variance(parameters->circuit) *
                circuit_bootstrap_variance(parameters);
  // The first selection is between polynomials without masks, and adds only their rounding.
  double selections = MAX(index_bits, 1) - 1.0;
  return (selections + PRODUCT_TAIL_ALLOWANCE) * rows +
         3 * remainder_variance(parameters->circuit) +
         selections * external_product_error(parameters->ring, parameters->circuit, 1, 1);
}

// The allowance that a sum of such products needs grows no faster than the logarithm of the bound.
double tfhe_wop_tail_factor(uint32_t index_bits, double failure_bound) {
  double selections = MAX(index_bits, 1) - 1.0, depth = MAX(log2(failure_bound) / -40, 1);
  return (selections + depth * PRODUCT_TAIL_ALLOWANCE) / (selections + PRODUCT_TAIL_ALLOWANCE);
}

double tfhe_failure_probability(double margin, double variance) {
  return variance > 0 ? erfc(margin / sqrt(2 * variance)) : 0;
}

double tfhe_wop_failure_probability(const TfheParameters *parameters, const TfheResidues *residues,
                                    double variance) {
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  TfheKeySpec keyswitch = tfhe_keyswitch_spec(parameters, bootstrap.output_dimension);
  double extracted = tfhe_bootstrap_variance(&bootstrap);
  double switched = tfhe_keyswitch_variance(&keyswitch);
  double fine = switched + tfhe_modulus_switch_variance(&bootstrap, 1);
  double coarse =
      switched + tfhe_modulus_switch_variance(&bootstrap, tfhe_wop_outputs(parameters->circuit));
  double failure = 0;
  for (uint32_t i = 0; i < residues->count; i++) {
    uint32_t modulus = residues->moduli[i], bits = tfhe_ceil_log2(modulus);
    bool tight = tfhe_field_is_tight(modulus);
    // Each bit in turn is shifted to the top, and with it the noise and the distance off centre.
    double gain = ldexp(1, 2 * (int)(bits - 1));
    double off_centre = (0.5 - tfhe_field_slack(modulus)) / 2;
    if (tight)
      failure += tfhe_failure_probability(0.25, gain * extracted + coarse);
    for (uint32_t bit = 0; bit < bits; bit++, gain /= 4, off_centre /= 2) {
      double total = gain * (variance + bit * extracted) + (tight && bit == 0 ? fine : coarse);
      failure += tfhe_failure_probability(0.25 - off_centre, total);
    }
  }
  return failure;
}
