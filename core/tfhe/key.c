#include "tfhe/key.h"

TfheKey *tfhe_key_allocate(const TfheKeySpec *spec, bool with_data) {
  TfheKey *key = allocate_zeroed(1, sizeof *key);
  key->spec = *spec;
  key->data = with_data ? gadget_allocate(tfhe_key_bytes(spec) / sizeof(double)) : NULL;
  bool over_ring = spec->kind != TFHE_KEYSWITCH_KEY;
  if (over_ring)
    key->shape = (GadgetShape){fft_create(spec->ring.log_size), spec->ring,
                               tfhe_gadget_inputs(spec) * spec->decomposition.levels,
                               spec->ring.glwe_dimension + 1};
  bool pairs = with_data && tfhe_is_paired(spec);
  key->monomials = pairs ? monomials_create(spec->ring.log_size) : NULL;
  if ((key->data || !with_data) && (key->shape.fft || !over_ring) && (key->monomials || !pairs))
    return key;
  tfhe_key_free(key);
  return NULL;
}

const TfheKeySpec *tfhe_key_spec(const TfheKey *key) { return &key->spec; }

void tfhe_key_free(TfheKey *key) {
  if (!key)
    return;
  free((void *)key->shape.fft);
  free(key->data);
  free(key->blank);
  free(key->monomials);
  free(key);
}

typedef struct {
  TfheBatchTask *task;
  void *data;
  uint64_t count, batches;
  atomic_bool failed;
} Batches;

static void run_batch(void *data, uint32_t index, uint32_t worker) {
  Batches *all = data;
  uint32_t first = (uint32_t)(all->count * index / all->batches);
  uint32_t end = (uint32_t)(all->count * (index + 1) / all->batches);
  if (!all->failed && !all->task(all->data, first, end - first))
    all->failed = true;
}

bool tfhe_for_batches(uint32_t count, uint32_t largest, TfheBatchTask *task, void *data, Pool *pool,
                      Control *control) {
  uint64_t workers = pool_available(pool), per_round = workers * largest;
  uint64_t batches = MIN((count + per_round - 1) / per_round * workers, count);
  Batches all = {task, data, count, batches};
  return pool_for(pool, control, (uint32_t)batches, run_batch, &all) && !all.failed;
}
