// Words that the caller's thread shares with a running request: it reads progress and asks to
// cancel. Long loops poll; a request that does not answer in time is ended with its instance.
#pragma once

#include "support/base.h"

#include <stdatomic.h>

typedef enum { PHASE_COMPILE, PHASE_KEYS, PHASE_ENCRYPT, PHASE_EVALUATE, PHASE_DECRYPT } Phase;

typedef struct {
  atomic_uint cancelled;
  atomic_uint phase;
  atomic_uint done;
  atomic_uint total; // 0 when unknown
} Control;

static inline bool control_cancelled(Control *control) {
  return atomic_load_explicit(&control->cancelled, memory_order_relaxed);
}

static inline void control_begin(Control *control, Phase phase, uint32_t total) {
  control->done = 0;
  control->total = total;
  control->phase = phase;
}

static inline void control_advance(Control *control, uint32_t steps) {
  atomic_fetch_add_explicit(&control->done, steps, memory_order_relaxed);
}
