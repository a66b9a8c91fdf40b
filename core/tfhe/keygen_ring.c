// Bootstrap and packing keys: GLWE encryptions, made folded and stored as spectra.
//
// Every coefficient is a multiple of 2^-bits, for the ring's modulus bits. The product of mask and
// key is taken in limbs small enough to be rounded back to that grid, so a row is an exact
// encryption before it is transformed, and its only noise is what was drawn for it.
#include "tfhe/keygen.h"

#include "support/bit_packing.h"
#include "tfhe/paired_product.h"

#include <math.h>

// The noise's deviation is only 4 to 8 units of the grid, so it can be drawn from a table of this
// many quantiles.
#define QUANTILES 65536

typedef struct {
  const TfheKeygen *keygen;
  TfheRing ring;
  uint32_t bits, limbs;
  GadgetShape secret_shape;
  Complex2 *secret; // the key's polynomials, as a gadget of one column
  int8_t noise[QUANTILES];
} RingKeygen;

// Each buffer is a folded polynomial or a spectrum.
typedef struct {
  const RingKeygen *ring;
  TfheRowStreams streams;
  Complex2 *masks[2]; // k for each limb
  Complex2 *body[2];
  Complex2 *message;
  uint64_t *words; // a mask or a body as it travels, or the draws for its noise
} Encryptor;

static void fill_quantiles(int8_t *noise, double deviation) {
  int value = 0;
  for (int next = 0; next < QUANTILES / 2; value++) {
    double end = QUANTILES / 2.0 * erf((value + 0.5) / (deviation * M_SQRT2));
    for (; next + 0.5 < end; next++) {
      noise[QUANTILES / 2 + next] = (int8_t)value;
      noise[QUANTILES / 2 - 1 - next] = (int8_t)-value;
    }
  }
}

static size_t vector_count(TfheRing ring) { return tfhe_polynomial_size(ring) / 2; }

// Writes sign * S(X^power), for one polynomial S of the key.
static void fold_secret(Complex2 *out, const RingKeygen *ring, uint32_t polynomial, uint32_t power,
                        double sign) {
  uint32_t size = tfhe_polynomial_size(ring->ring);
  const uint32_t *bits = ring->keygen->output->bits + (size_t)polynomial * size;
  for (uint32_t i = 0, to = 0; i < size; i++, to += power)
    ((double *)out)[fft_folded_index(to & (size - 1), size)] = (to & size ? -sign : sign) * bits[i];
}

static TfheLimbs mask_limbs(const Encryptor *encryptor, uint32_t polynomial) {
  const RingKeygen *ring = encryptor->ring;
  return (TfheLimbs){gadget_spectrum(encryptor->masks[0], ring->ring, polynomial),
                     gadget_spectrum(encryptor->masks[1], ring->ring, polynomial), ring->limbs};
}

// body[0] = the sum of mask * key, given the masks' spectra
static void multiply_by_secret(Encryptor *encryptor) {
  const RingKeygen *ring = encryptor->ring;
  for (uint32_t limb = 0; limb < ring->limbs; limb++) {
    gadget_multiply(encryptor->body[limb], encryptor->masks[limb], ring->secret,
                    &ring->secret_shape);
    fft_inverse(ring->secret_shape.fft, encryptor->body[limb]);
    gadget_round(encryptor->body[limb], ring->ring,
                 limb + 1 < ring->limbs ? TFHE_LIMB_BITS : ring->bits);
  }
  tfhe_join_limbs((TfheLimbs){encryptor->body[0], encryptor->body[1], ring->limbs}, ring->ring);
}

// body[0] += message * weight + noise
static void finish_body(Encryptor *encryptor, double weight) {
  const RingKeygen *ring = encryptor->ring;
  size_t vectors = vector_count(ring->ring);
  double scale = (double)(UINT64_C(1) << ring->bits), unit = 1 / scale;
  uint16_t *draws = (uint16_t *)encryptor->words;
  tfhe_stream_bytes(&encryptor->streams.noise, draws, 2 * vectors * sizeof *draws);
  F64x2 *body = (F64x2 *)encryptor->body[0];
  const F64x2 *message = (const F64x2 *)encryptor->message;
  for (size_t i = 0; i < vectors; i++, draws += 2) {
    F64x2 noise = {ring->noise[draws[0]], ring->noise[draws[1]]};
    F64x2 plaintext = f64x2_nearest(f64x2_fraction(message[i] * weight) * scale);
    F64x2 sum = body[i] + (plaintext + noise) * unit;
    // Adding 2^-53 reduces both 1/2 and -1/2 to -1/2. The sign of such a coefficient would
    // otherwise depend on the key.
    body[i] = sum - f64x2_nearest(sum + 0x1p-53);
  }
}

static void store_row(const Encryptor *encryptor, uint32_t gadget, uint32_t row) {
  const TfheKey *key = encryptor->ring->keygen->filling.key;
  uint32_t k = key->spec.ring.glwe_dimension;
  TfheLimbs body = {encryptor->body[0], encryptor->body[1], tfhe_stored_limbs(&key->spec)};
  tfhe_transform_limbs(body, &key->shape);
  for (uint32_t i = 0; i < k; i++)
    tfhe_store_limbs(key, gadget, row, i, mask_limbs(encryptor, i));
  tfhe_store_limbs(key, gadget, row, k, body);
}

static void pack_body(const Encryptor *encryptor, uint32_t gadget, uint32_t row) {
  const RingKeygen *ring = encryptor->ring;
  const TfheKey *key = ring->keygen->filling.key;
  size_t offset = tfhe_body_offset(&key->spec, (size_t)gadget * key->shape.rows + row);
  tfhe_unfold_words(encryptor->words, encryptor->body[0], ring->ring);
  pack_top_bits(ring->keygen->bodies + offset, encryptor->words, tfhe_polynomial_size(ring->ring),
                ring->bits);
}

static void encrypt_row(Encryptor *encryptor, uint32_t gadget, uint32_t row, double weight) {
  const RingKeygen *ring = encryptor->ring;
  for (uint32_t i = 0; i < ring->ring.glwe_dimension; i++) {
    TfheLimbs mask = mask_limbs(encryptor, i);
    tfhe_draw_ring_mask(mask.upper, encryptor->words, ring->ring, &encryptor->streams.masks);
    tfhe_transform_limbs(mask, &ring->secret_shape);
  }
  multiply_by_secret(encryptor);
  finish_body(encryptor, weight);
  if (ring->keygen->bodies)
    pack_body(encryptor, gadget, row);
  else
    store_row(encryptor, gadget, row);
}

// Sets the message to the product of two polynomials of the secret key.
static void fold_secret_product(Encryptor *encryptor, uint32_t first, uint32_t second) {
  const RingKeygen *ring = encryptor->ring;
  const Fft *fft = ring->secret_shape.fft;
  Complex2 *factor = encryptor->body[0], *product = encryptor->message;
  fold_secret(factor, ring, first, 1, 1);
  fft_forward(fft, factor);
  for (size_t i = 0; i < spectrum_pairs(ring->ring); i++)
    product[i] = complex_multiply(factor[i], ring->secret[i * ring->secret_shape.rows + second]);
  fft_inverse(fft, product);
  for (size_t i = 0; i < vector_count(ring->ring); i++)
    ((F64x2 *)product)[i] = f64x2_nearest(((F64x2 *)product)[i]);
}

// Sets the message that a gadget's rows for one input encrypt, which is what that input is to be
// multiplied by. In a bootstrap key that is -S for a mask and 1 for the body, and `fill_gadget`
// then multiplies it by the gadget's bit, or by its function of two bits.
static void fold_message(Encryptor *encryptor, uint32_t gadget, uint32_t input) {
  const RingKeygen *ring = encryptor->ring;
  bool packing = ring->keygen->filling.key->spec.kind == TFHE_PACKING_KEY;
  if (packing && gadget >= ring->ring.log_size) {
    fold_secret_product(encryptor, input, gadget - ring->ring.log_size);
  } else if (input < ring->ring.glwe_dimension) {
    fold_secret(encryptor->message, ring, input, packing ? tfhe_trace_power(gadget) : 1, -1);
  } else {
    memset(encryptor->message, 0, vector_count(ring->ring) * sizeof(F64x2));
    *(double *)encryptor->message = 1;
  }
}

static void fill_gadget(Encryptor *encryptor, uint32_t gadget) {
  const TfheKeygen *keygen = encryptor->ring->keygen;
  const TfheKeySpec *spec = &keygen->filling.key->spec;
  TfheDecomposition decomposition = spec->decomposition;
  double bit = spec->kind == TFHE_BOOTSTRAP_KEY ? keygen->input->bits[gadget] : 1;
  if (tfhe_is_paired(spec))
    bit = paired_message(keygen->input->bits, spec->input_dimension, gadget);
  tfhe_open_row_streams(&encryptor->streams, keygen, gadget);
  for (uint32_t input = 0, row = 0; input < tfhe_gadget_inputs(spec); input++) {
    fold_message(encryptor, gadget, input);
    for (uint32_t level = 1; level <= decomposition.levels; level++)
      encrypt_row(encryptor, gadget, row++, bit * ldexp(1, -(int)(level * decomposition.base_log)));
  }
}

// Wipes and frees a buffer that held the secret key, or noise from which it could be solved.
static void wipe_and_free(Complex2 *buffer, size_t doubles) {
  wipe(buffer, doubles * sizeof(double));
  free(buffer);
}

static bool fill_gadgets(void *data, uint32_t first, uint32_t count) {
  const RingKeygen *ring = data;
  size_t k = ring->ring.glwe_dimension, doubles = (2 * k + 4) * gadget_stride(ring->ring);
  Complex2 *scratch = gadget_allocate(doubles);
  if (!scratch)
    return false;
  Complex2 *rest = gadget_spectrum(scratch, ring->ring, 2 * k);
  Encryptor encryptor = {ring, .masks = {scratch, gadget_spectrum(scratch, ring->ring, k)},
                         .body = {rest, gadget_spectrum(rest, ring->ring, 1)},
                         .message = gadget_spectrum(rest, ring->ring, 2),
                         .words = (uint64_t *)gadget_spectrum(rest, ring->ring, 3)};
  const TfheKeyFilling *filling = &ring->keygen->filling;
  for (uint32_t i = first; i < first + count && !control_cancelled(filling->control); i++)
    fill_gadget(&encryptor, i);
  tfhe_advance_groups(filling, first, count);
  tfhe_stream_close(&encryptor.streams.noise);
  wipe_and_free(scratch, doubles);
  return true;
}

TfheKey *tfhe_fill_ring_key(const TfheKeygen *keygen) {
  const TfheKeySpec *spec = &keygen->filling.key->spec;
  RingKeygen ring = {keygen,
                     spec->ring,
                     tfhe_ring_modulus_bits(spec->ring),
                     tfhe_mask_limbs(spec),
                     {keygen->filling.key->shape.fft, spec->ring, spec->ring.glwe_dimension, 1}};
  ring.secret = gadget_allocate(gadget_glwe_doubles(spec->ring));
  if (!ring.secret) {
    tfhe_key_free(keygen->filling.key);
    return NULL;
  }
  Complex2 *spare = ring.secret + gadget_pairs(&ring.secret_shape);
  for (uint32_t i = 0; i < spec->ring.glwe_dimension; i++) {
    fold_secret(spare, &ring, i, 1, 1);
    fft_forward(ring.secret_shape.fft, spare);
    gadget_set(ring.secret, &ring.secret_shape, i, 0, spare);
  }
  fill_quantiles(ring.noise, exp2(tfhe_ring_log_deviation(spec->ring) + ring.bits));
  TfheKey *key = tfhe_fill_key(&keygen->filling, fill_gadgets, &ring);
  wipe_and_free(ring.secret, gadget_glwe_doubles(ring.ring));
  return key;
}
