// A growable array on the heap: `VEC(Op *) ops = {0}; VEC_PUSH(&ops, op); VEC_FREE(&ops);`.
#pragma once

#include "support/base.h"

#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *items;                                                                                      \
    uint32_t count, capacity;                                                                      \
  }

// Returns storage for at least `needed` items and updates `capacity`.
void *vec_grow(void *items, uint32_t *capacity, uint64_t needed, size_t item_size)
    __attribute__((returns_nonnull));

#define VEC_RESERVE(vec, needed)                                                                   \
  (UNLIKELY((needed) > (vec)->capacity)                                                            \
       ? (void)((vec)->items =                                                                     \
                    vec_grow((vec)->items, &(vec)->capacity, needed, sizeof *(vec)->items))        \
       : (void)0)
// The item is evaluated first, so it may itself push to or read from the same vector.
#define VEC_PUSH(vec, ...)                                                                         \
  do {                                                                                             \
    __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                             \
    VEC_RESERVE(vec, (vec)->count + 1);                                                            \
    (vec)->items[(vec)->count++] = pushed_;                                                        \
  } while (0)
// Grows to at least `needed` items, the new ones zeroed: for tables indexed by id.
#define VEC_EXTEND_TO(vec, needed)                                                                 \
  do {                                                                                             \
    uint32_t needed_ = (needed);                                                                   \
    if (needed_ > (vec)->count) {                                                                  \
      VEC_RESERVE(vec, needed_);                                                                   \
      memset((vec)->items + (vec)->count, 0, (needed_ - (vec)->count) * sizeof *(vec)->items);     \
      (vec)->count = needed_;                                                                      \
    }                                                                                              \
  } while (0)
#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
// `item` points at each element. The vector must not grow meanwhile.
#define VEC_FOR_EACH(item, vec)                                                                    \
  for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; \
       item++)
