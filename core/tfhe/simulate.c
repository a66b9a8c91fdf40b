#include "tfhe/simulate.h"

#include "tfhe/factors.h"
#include "tfhe/layout.h"
#include "tfhe/model/noise.h"
#include "tfhe/refinement.h"

#include <math.h>

static uint64_t draw(TfheStream *noise, double variance) {
  return noise ? tfhe_stream_noise(noise, variance) : 0;
}

uint64_t tfhe_simulate_encrypt(uint64_t plaintext, uint32_t dimension, TfheStream *noise) {
  return noise ? plaintext + draw(noise, tfhe_fresh_variance(dimension)) : plaintext;
}

uint64_t tfhe_simulate_keyswitch(uint64_t in, const TfheKeySpec *key, TfheStream *noise) {
  return noise ? in + draw(noise, tfhe_keyswitch_variance(key)) : in;
}

static uint64_t switch_modulus(uint64_t in, const TfheKeySpec *key, uint32_t outputs,
                               uint32_t refinement, TfheStream *noise) {
  if (!noise)
    return in;
  return in + draw(noise, tfhe_modulus_switch_variance(key, outputs) *
                              tfhe_refined_variance(key, refinement));
}

// Factored tables that step at one place share the noise of that step, as they do when encrypted.
static void add_noise_of_steps(uint64_t *out, TfheTables tables, const TfheKeySpec *key,
                               TfheStream *noise) {
  size_t size = tfhe_polynomial_size(key->ring);
  double sums[TFHE_MAX_OUTPUTS] = {0}, squares[TFHE_MAX_OUTPUTS] = {0};
  double variance = tfhe_bootstrap_variance(key);
  for (size_t entry = 0; entry < size; entry++) {
    double error = 0;
    for (size_t i = 0; i < tables.outputs; i++) {
      double step = (double)tfhe_half_step(tables.words + i * size, size, entry);
      if (step != 0 && error == 0)
        error = (double)(int64_t)draw(noise, variance) * 0x1p-64;
      sums[i] += step * error;
      squares[i] += step * step;
    }
  }
  uint32_t common_bit = tfhe_common_bit(tables.words, tables.outputs, size);
  for (size_t i = 0; i < tables.outputs; i++) {
    double gain = tfhe_factored_gain(tables.words + i * size, size, common_bit);
    double error = sums[i] * sqrt(gain / MAX(squares[i], 1));
    out[i] += (uint64_t)(int64_t)((error - rint(error)) * 0x1p63) << 1;
  }
}

void tfhe_simulate_bootstrap(uint64_t *out, uint64_t in, TfheTables tables, const TfheKeySpec *key,
                             TfheStream *noise) {
  uint32_t size = tfhe_polynomial_size(key->ring);
  uint64_t phase =
      switch_modulus(in, key, tfhe_interleaved_tables(tables), tables.refinement, noise);
  size_t index = (size_t)(phase >> (63 - key->ring.log_size));
  for (size_t i = 0; i < tables.outputs; i++) {
    uint64_t entry = tables.words[i * size + index % size];
    out[i] = index < size ? entry : 0 - entry;
    if (noise && !tables.factored)
      out[i] += draw(noise, tfhe_bootstrap_variance(key));
  }
  if (noise && tables.factored)
    add_noise_of_steps(out, tables, key, noise);
}

// Whether a rotation with this many outputs finds the phase nearer to 1/2 than to 0.
static uint64_t read_top_bit(uint64_t in, uint32_t outputs, const TfheParameters *parameters,
                             TfheStream *noise) {
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  TfheKeySpec keyswitch = tfhe_keyswitch_spec(parameters, bootstrap.output_dimension);
  uint64_t switched = tfhe_simulate_keyswitch(in, &keyswitch, noise);
  return (switch_modulus(switched, &bootstrap, outputs, 0, noise) + (UINT64_C(1) << 62)) >> 63;
}

static size_t extract_field(uint64_t in, uint32_t modulus, const TfheParameters *parameters,
                            TfheStream *noise) {
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  double variance = noise ? tfhe_bootstrap_variance(&bootstrap) : 0;
  uint32_t bits = tfhe_ceil_log2(modulus), coarse = tfhe_wop_outputs(parameters->circuit);
  uint64_t rest = in - tfhe_field_offset(modulus);
  size_t field = 0;
  for (uint32_t i = 0; i < bits; i++) {
    uint32_t shift = bits - 1 - i;
    bool twice = i == 0 && tfhe_field_is_tight(modulus);
    uint64_t bit = read_top_bit(rest << shift, twice ? 1 : coarse, parameters, noise);
    uint64_t extracted = (bit << (63 - shift)) + draw(noise, variance);
    if (twice)
      bit = read_top_bit(extracted << shift, coarse, parameters, noise);
    rest -= extracted;
    field |= (size_t)bit << i;
  }
  return field;
}

void tfhe_simulate_wop_lookup(uint64_t *out, const uint64_t *in, const TfheResidues *residues,
                              const uint64_t *tables, uint32_t outputs,
                              const TfheParameters *parameters, TfheStream *noise) {
  size_t index = 0;
  uint32_t bits = 0;
  for (uint32_t i = 0; i < residues->count; i++) {
    index |= extract_field(in[i], residues->moduli[i], parameters, noise) << bits;
    bits += tfhe_ceil_log2(residues->moduli[i]);
  }
  double variance = noise ? tfhe_wop_variance(parameters, bits) : 0;
  for (size_t i = 0; i < outputs; i++)
    out[i] = tables[(i << bits) + index] + draw(noise, variance);
}
