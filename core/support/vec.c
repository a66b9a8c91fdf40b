#include "support/vec.h"

void *vec_grow(void *items, uint32_t *capacity, uint64_t needed, size_t item_size) {
  uint64_t grown = MAX(MAX(needed, 8), (uint64_t)*capacity * 2);
  if (grown > UINT32_MAX)
    fatal("out of memory");
  *capacity = (uint32_t)grown;
  return reallocate(items, grown, item_size);
}
