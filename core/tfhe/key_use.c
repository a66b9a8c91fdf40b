// Cuts keyswitches and bootstraps into batches, and does those that need no key at once.
#include "tfhe/key.h"
#include "tfhe/simulate.h"

typedef struct {
  TfheKeyUse *masked;
  const TfheKey *key;
  Pool *pool;
  Control *control;
} KeyUses;

static bool has_mask(const uint64_t *ciphertext, uint32_t dimension) {
  for (uint32_t i = 0; i < dimension; i++)
    if (ciphertext[i])
      return true;
  return false;
}

// A ciphertext without a mask hides nothing, and so neither need what is made of it alone. Zero
// padding and the starts of sums are such ciphertexts.
static void compute_openly(const TfheKeyUse *use, const TfheKeySpec *spec) {
  uint64_t bodies[TFHE_MAX_OUTPUTS] = {use->in[spec->input_dimension]};
  bool looks_up = tfhe_is_bootstrap_key(spec);
  if (looks_up)
    tfhe_simulate_bootstrap(bodies, bodies[0], use->tables, spec, NULL);
  size_t words = spec->output_dimension + 1, outputs = looks_up ? use->tables.outputs : 1;
  memset(use->out, 0, outputs * words * sizeof(uint64_t));
  for (size_t i = 0; i < outputs; i++)
    use->out[(i + 1) * words - 1] = bodies[i];
}

static bool use_key_on_batch(void *data, uint32_t first, uint32_t count) {
  const KeyUses *all = data;
  if (all->key->spec.kind == TFHE_KEYSWITCH_KEY)
    return tfhe_keyswitch_batch(all->masked + first, count, all->key, all->pool, all->control);
  bool done = tfhe_bootstrap_batch(all->masked + first, count, all->key, all->pool, all->control);
  control_advance(all->control, count);
  return done;
}

bool tfhe_use_key(const TfheKeyUse *uses, uint32_t count, const TfheKey *key, Pool *pool,
                  Control *control) {
  KeyUses all = {allocate(count, sizeof *uses), key, pool, control};
  uint32_t masked = 0;
  for (const TfheKeyUse *use = uses; use < uses + count; use++) {
    if (has_mask(use->in, key->spec.input_dimension))
      all.masked[masked++] = *use;
    else
      compute_openly(use, &key->spec);
  }
  bool switches = key->spec.kind == TFHE_KEYSWITCH_KEY;
  control_advance(control, switches ? 0 : count - masked);
  // A few keyswitches are better shared out by the rows of the key, which is then read only once.
  bool done = switches && masked && masked <= TFHE_BATCH
                  ? use_key_on_batch(&all, 0, masked)
                  : tfhe_for_batches(masked, TFHE_BATCH, use_key_on_batch, &all, pool, control);
  free(all.masked);
  return done;
}

static bool use_key_in_turn(TfheKeyUse first, uint32_t count, const TfheKey *key, Pool *pool,
                            Control *control) {
  TfheKeyUse *uses = allocate(count, sizeof *uses);
  size_t out_words = (size_t)first.tables.outputs * (key->spec.output_dimension + 1);
  for (size_t i = 0; i < count; i++)
    uses[i] =
        (TfheKeyUse){first.out + i * out_words, first.in + i * (key->spec.input_dimension + 1),
                     tfhe_tables_from(first.tables, i)};
  bool done = tfhe_use_key(uses, count, key, pool, control);
  free(uses);
  return done;
}

bool tfhe_keyswitch(uint64_t *out, const uint64_t *in, uint32_t count, const TfheKey *key,
                    Pool *pool, Control *control) {
  return use_key_in_turn((TfheKeyUse){out, in, {in, 1}}, count, key, pool, control);
}

bool tfhe_bootstrap(uint64_t *out, const uint64_t *in, uint32_t count, TfheTables tables,
                    const TfheKey *key, Pool *pool, Control *control) {
  return use_key_in_turn((TfheKeyUse){out, in, tables}, count, key, pool, control);
}
