// The harness of the native tests. Each `*_test.c` is a program that exits non-zero on a failure.
#pragma once

#include "support/base.h"

#include <stdio.h>

#define CHECK(condition, ...)                                                                      \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition);                \
      fatal(__VA_ARGS__);                                                                          \
    }                                                                                              \
  } while (0)

#define RUN_TEST(test) (test(), printf("ok %s\n", #test))

// SplitMix64, so that property tests repeat from their seed.
static inline uint64_t next_random(uint64_t *state) {
  uint64_t word = *state += UINT64_C(0x9E3779B97F4A7C15);
  word = (word ^ word >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  word = (word ^ word >> 27) * UINT64_C(0x94D049BB133111EB);
  return word ^ word >> 31;
}

static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
  return (uint32_t)(next_random(state) % bound);
}
