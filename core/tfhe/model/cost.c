#include "tfhe/model/cost.h"

#include "tfhe/layout.h"
#include "tfhe/seeded.h"

// `node tests/bench/kernels.mjs` prints this table.
static const double NANOSECONDS[TFHE_UNIT_COUNT] = {
    [TFHE_UNIT_TRANSFORM] = 0.0857,      [TFHE_UNIT_PRODUCT] = 0.243,
    [TFHE_UNIT_KEYSWITCH_BYTE] = 0.0141, [TFHE_UNIT_LWE_BYTE] = 0.802,
    [TFHE_UNIT_WIDE_BYTE] = 0.04,        [TFHE_UNIT_GLWE_WORD] = 5.84,
    [TFHE_UNIT_LEVELED_WORD] = 0.415,
};

// What a lone use of a key takes longer, for each byte of it, than one in a full batch.
#define READ_NANOSECONDS_PER_BYTE 0.045
// A batch is taken to be shared by two workers, each of which reads the key.
#define USUAL_WORKERS 2
#define PRODUCTS_FOR_MONOMIALS 3
// A client is taken to upload 20 Mbit/s.
#define SENT_BITS_PER_MS 20e3

double tfhe_work_ms(TfheWork work) {
  double nanoseconds = 0;
  for (int unit = 0; unit < TFHE_UNIT_COUNT; unit++)
    nanoseconds += work.units[unit] * NANOSECONDS[unit];
  return nanoseconds * 1e-6;
}

static double transform_units(TfheRing ring) {
  return (double)tfhe_polynomial_size(ring) * ring.log_size;
}

// The work of `count` products of `rows` digit polynomials with a gadget in `limbs` limbs.
static TfheWork product_work(TfheRing ring, double count, double rows, double limbs) {
  double columns = limbs * (ring.glwe_dimension + 1);
  return (TfheWork){{
      [TFHE_UNIT_TRANSFORM] = count * (rows + columns) * transform_units(ring),
      [TFHE_UNIT_PRODUCT] = count * rows * columns * tfhe_polynomial_size(ring),
  }};
}

TfheWork tfhe_keygen_work(const TfheKeySpec *key) {
  if (key->kind == TFHE_KEYSWITCH_KEY)
    return (TfheWork){{[TFHE_UNIT_LWE_BYTE] = (double)tfhe_key_bytes(key)}};
  double rows = (double)tfhe_key_rows(key), stored = tfhe_stored_limbs(key);
  double limbs = tfhe_mask_limbs(key);
  double transforms = limbs * (key->ring.glwe_dimension + 1) + stored;
  return (TfheWork){{
      [TFHE_UNIT_TRANSFORM] = rows * transforms * transform_units(key->ring),
      [TFHE_UNIT_GLWE_WORD] = rows * (double)tfhe_glwe_length(key->ring),
  }};
}

static TfheWork keyswitch_work(const TfheKeySpec *key) {
  TfheWork work = {0};
  bool wide = tfhe_keyswitch_word_bits(key) == 64;
  work.units[wide ? TFHE_UNIT_WIDE_BYTE : TFHE_UNIT_KEYSWITCH_BYTE] = (double)tfhe_key_bytes(key);
  return work;
}

// Joining the gadgets about doubles a product, and each frequency needs its monomials.
static TfheWork paired_work(const TfheKeySpec *key, double rows) {
  double pairs = tfhe_bit_pairs(key);
  TfheWork work = product_work(key->ring, pairs, rows, 1);
  work.units[TFHE_UNIT_PRODUCT] *= 2;
  work.units[TFHE_UNIT_PRODUCT] += pairs * PRODUCTS_FOR_MONOMIALS * tfhe_polynomial_size(key->ring);
  return work;
}

TfheWork tfhe_key_use_work(const TfheKeySpec *key) {
  if (key->kind == TFHE_KEYSWITCH_KEY)
    return keyswitch_work(key);
  double rows = tfhe_gadget_inputs(key) * key->decomposition.levels;
  if (tfhe_is_paired(key))
    return paired_work(key, rows);
  return product_work(key->ring, tfhe_gadget_count(key), rows, tfhe_stored_limbs(key));
}

double tfhe_keygen_ms(const TfheKeySpec *key) { return tfhe_work_ms(tfhe_keygen_work(key)); }

double tfhe_key_sending_ms(const TfheKeySpec *key) {
  return (double)tfhe_key_body_bytes(key) * 8 / SENT_BITS_PER_MS;
}

double tfhe_encrypt_ms(uint32_t dimension) {
  return tfhe_work_ms((TfheWork){{[TFHE_UNIT_LWE_BYTE] = 8.0 * dimension}});
}

double tfhe_leveled_ms(uint32_t dimension) {
  return tfhe_work_ms((TfheWork){{[TFHE_UNIT_LEVELED_WORD] = dimension}});
}

double tfhe_key_use_ms(const TfheKeySpec *key) { return tfhe_work_ms(tfhe_key_use_work(key)); }

TfhePassPrice tfhe_pass_price(const TfheKeySpec *key) {
  return (TfhePassPrice){tfhe_key_use_ms(key),
                         (double)tfhe_key_bytes(key) * READ_NANOSECONDS_PER_BYTE * 1e-6};
}

double tfhe_pass_ms(TfhePassPrice price, double work, double together) {
  double reads = together > 0 ? 1 / MAX(together / USUAL_WORKERS, 1) - 1.0 / TFHE_BATCH : 0;
  return price.use_ms * work + price.read_ms * MAX(reads, 0);
}

uint32_t tfhe_wop_rotations(const TfheResidues *residues) {
  uint32_t rotations = tfhe_index_bits(residues);
  for (uint32_t i = 0; i < residues->count; i++)
    rotations += tfhe_field_is_tight(residues->moduli[i]);
  return rotations;
}

double tfhe_wop_ms(const TfheParameters *parameters, const TfheResidues *residues, uint32_t outputs,
                   double together) {
  TfheRing ring = parameters->ring;
  TfheKeySpec keyswitch = tfhe_keyswitch_spec(parameters, tfhe_big_dimension(ring));
  TfheKeySpec bootstrap = tfhe_bootstrap_spec(parameters);
  TfheKeySpec packing = tfhe_packing_spec(parameters);
  uint32_t bits = tfhe_index_bits(residues), levels = parameters->circuit.levels;
  uint32_t rotated = MIN(bits, ring.log_size);
  double selections = outputs * ((double)(UINT64_C(1) << (bits - rotated)) - 1 + rotated);
  double extraction = tfhe_pass_ms(tfhe_pass_price(&keyswitch), 1, together * residues->count) +
                      tfhe_pass_ms(tfhe_pass_price(&bootstrap), 1, together * residues->count);
  return tfhe_wop_rotations(residues) * extraction + bits * levels * tfhe_key_use_ms(&packing) +
         tfhe_work_ms(product_work(ring, selections, (ring.glwe_dimension + 1) * levels, 1));
}
