#include "tfhe/parameters.h"

#include "tfhe/layout.h"

TfheKeySpec tfhe_keyswitch_spec(const TfheParameters *parameters, uint32_t input_dimension) {
  return (TfheKeySpec){TFHE_KEYSWITCH_KEY, input_dimension, parameters->lwe_dimension,
                       .decomposition = parameters->keyswitch};
}

TfheKeySpec tfhe_bootstrap_spec(const TfheParameters *parameters) {
  return (TfheKeySpec){parameters->paired ? TFHE_PAIRED_BOOTSTRAP_KEY : TFHE_BOOTSTRAP_KEY,
                       parameters->lwe_dimension, tfhe_big_dimension(parameters->ring),
                       parameters->ring, parameters->bootstrap};
}

TfheKeySpec tfhe_packing_spec(const TfheParameters *parameters) {
  uint32_t dimension = tfhe_big_dimension(parameters->ring);
  return (TfheKeySpec){TFHE_PACKING_KEY, dimension, dimension, parameters->ring,
                       parameters->packing};
}

uint32_t tfhe_index_bits(const TfheResidues *residues) {
  uint32_t bits = 0;
  for (uint32_t i = 0; i < residues->count; i++)
    bits += tfhe_ceil_log2(residues->moduli[i]);
  return bits;
}

const char *tfhe_check_dimension(uint64_t dimension) {
  if (dimension < TFHE_MIN_DIMENSION)
    return "a key dimension below 450 cannot give 128-bit security";
  return dimension > TFHE_MAX_DIMENSION ? "a key dimension may be at most 2^20" : NULL;
}

static const char *check_ring(TfheRing ring) {
  if (ring.glwe_dimension < 1 || ring.glwe_dimension > TFHE_MAX_GLWE_DIMENSION)
    return "the GLWE dimension must be from 1 to 6";
  if (ring.log_size < TFHE_MIN_LOG_SIZE || ring.log_size > TFHE_MAX_LOG_SIZE)
    return "the polynomial size must be from 2^8 to 2^17";
  return tfhe_check_dimension(tfhe_big_dimension(ring));
}

static const char *check_decomposition(TfheDecomposition decomposition) {
  if (decomposition.base_log < 1 || decomposition.base_log > TFHE_MAX_BASE_LOG)
    return "a decomposition's base must be from 2^1 to 2^30";
  if (decomposition.levels < 1 || decomposition.levels > 63 / decomposition.base_log)
    return "a decomposition needs at least one level, and at most 63 bits in all";
  return NULL;
}

static const char *check_ring_key(const TfheKeySpec *spec) {
  const char *problem = check_ring(spec->ring);
  if (problem)
    return problem;
  if (spec->output_dimension != tfhe_big_dimension(spec->ring))
    return "the output dimension must be the GLWE dimension times the polynomial size";
  if (spec->kind != TFHE_PACKING_KEY)
    return NULL;
  if (spec->input_dimension != spec->output_dimension)
    return "a packing key's input and output dimensions must be equal";
  if (spec->decomposition.base_log > TFHE_MAX_PACKING_BASE_LOG)
    return "a packing key's base may be at most 2^16";
  return NULL;
}

const char *tfhe_check_key(const TfheKeySpec *spec) {
  if ((uint32_t)spec->kind >= TFHE_KEY_KIND_COUNT)
    return "a key is of a kind that this release does not know";
  const char *problem = spec->kind == TFHE_KEYSWITCH_KEY ? NULL : check_ring_key(spec);
  if (!problem)
    problem = tfhe_check_dimension(spec->input_dimension);
  if (!problem)
    problem = tfhe_check_dimension(spec->output_dimension);
  return problem ? problem : check_decomposition(spec->decomposition);
}

static const char *check_wop_parameters(const TfheParameters *parameters) {
  if (parameters->circuit.levels >= TFHE_MAX_OUTPUTS)
    return "a circuit bootstrap may have at most 15 levels";
  const char *problem = check_decomposition(parameters->circuit);
  TfheKeySpec packing = tfhe_packing_spec(parameters);
  return problem ? problem : tfhe_check_key(&packing);
}

const char *tfhe_check_parameters(const TfheParameters *parameters) {
  const char *problem = check_ring(parameters->ring);
  if (problem || !parameters->lwe_dimension)
    return problem;
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  problem = tfhe_check_key(&bootstrap);
  if (!problem)
    problem = check_decomposition(parameters->keyswitch);
  return problem || !parameters->circuit.levels ? problem : check_wop_parameters(parameters);
}

const char *tfhe_check_residues(const TfheResidues *residues) {
  if (residues->count < 1 || residues->count > TFHE_MAX_RESIDUES)
    return "a WoP-PBS takes from 1 to 8 moduli";
  for (uint32_t i = 0; i < residues->count; i++)
    if (residues->moduli[i] < 2)
      return "a modulus must be at least 2";
  if (tfhe_index_bits(residues) > TFHE_MAX_WOP_BITS)
    return "a WoP-PBS can extract at most 22 bits";
  return NULL;
}

uint64_t tfhe_key_bytes(const TfheKeySpec *spec) {
  if (spec->kind == TFHE_KEYSWITCH_KEY)
    return tfhe_key_rows(spec) * tfhe_keyswitch_row_bytes(spec);
  uint64_t row_bytes = (uint64_t)tfhe_glwe_length(spec->ring) * sizeof(double);
  return tfhe_key_rows(spec) * row_bytes * tfhe_stored_limbs(spec);
}
