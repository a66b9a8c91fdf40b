// Keyswitches and bootstraps. Those of a wave's small ops wait in a queue and go to the kernel
// together, which then reads each part of the key once for several of them.
#include "eval/machine.h"

struct KeyQueue {
  const TfheKey *key;
  VEC(TfheKeyUse) uses;
  Arena operands; // copies, since an op's operands may be freed as soon as its hook returns
};

static const uint64_t *keep_words(KeyQueue *queue, const uint64_t *words, size_t count) {
  return arena_copy(&queue->operands, words, count * sizeof *words);
}

static void enqueue(KeyQueue *queue, TfheKeyUse all, uint32_t count) {
  const TfheKeySpec *spec = tfhe_key_spec(queue->key);
  size_t in_words = spec->input_dimension + 1;
  size_t out_words = (size_t)all.tables.outputs * (spec->output_dimension + 1);
  all.in = keep_words(queue, all.in, count * in_words);
  if (tfhe_is_bootstrap_key(spec)) {
    size_t each = (size_t)all.tables.outputs * tfhe_polynomial_size(spec->ring);
    all.tables.words = keep_words(queue, all.tables.words, all.tables.stride * (count - 1) + each);
    all.tables.salts = keep_words(queue, all.tables.salts, count);
  }
  for (size_t i = 0; i < count; i++)
    VEC_PUSH(&queue->uses, (TfheKeyUse){all.out + i * out_words, all.in + i * in_words,
                                        tfhe_tables_from(all.tables, i)});
}

bool eval_apply_key(Eval *eval, uint32_t number, uint64_t *out, const uint64_t *in, uint32_t count,
                    TfheTables tables) {
  const TfheKey *key = eval_key(eval, number);
  if (eval->queue) {
    eval->queue->key = key;
    enqueue(eval->queue, (TfheKeyUse){out, in, tables}, count);
    return true;
  }
  Pool *pool = eval_pool(eval);
  Control *control = eval_control(eval);
  bool done = tfhe_key_spec(key)->kind == TFHE_KEYSWITCH_KEY
                  ? tfhe_keyswitch(out, in, count, key, pool, control)
                  : tfhe_bootstrap(out, in, count, tables, key, pool, control);
  return done || eval_kernel_failed(eval);
}

static bool flush(Eval *eval, const KeyQueue *queue) {
  return !queue->uses.count ||
         tfhe_use_key(queue->uses.items, queue->uses.count, queue->key, eval_pool(eval),
                      eval_control(eval)) ||
         eval_kernel_failed(eval);
}

static bool run_steps_of_one_key(Eval *eval, RunStep *steps, uint32_t count) {
  KeyQueue queue = {0};
  eval->queue = count > 1 ? &queue : NULL;
  bool done = true;
  Lineage wave = eval->lineage;
  for (uint32_t i = 0; done && i < count; i++) {
    // Keyed by the op, since the batches depend on the number of threads.
    eval->lineage = (Lineage){derive_key(wave.key, steps[i].op->id), .position = wave.position,
                              wave.in_parallel};
    done = run_step(eval, &steps[i]);
  }
  eval->queue = NULL;
  eval->lineage = wave;
  done = done && flush(eval, &queue);
  for (uint32_t i = 0; done && i < count; i++)
    observe_step(eval, &steps[i]);
  VEC_FREE(&queue.uses);
  arena_free(&queue.operands);
  return done;
}

bool run_batch_of_steps(Eval *eval, RunStep *steps, uint32_t count) {
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && steps[end].batch_key == steps[first].batch_key)
      end++;
    if (!run_steps_of_one_key(eval, steps + first, end - first))
      return false;
  }
  return true;
}
