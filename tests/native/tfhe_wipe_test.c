// Key generation must free nothing from which the secret key could be read.
#include "tfhe_harness.h"

#include <sanitizer/allocator_interface.h>

// Anything smaller is bookkeeping: the smallest secret key takes more.
enum { LEAST_SECRET_BYTES = 1024 };

static bool watching;
static uint32_t wiped, unwiped;

static void ignore_allocation(const volatile void *memory, size_t size) {}

static void inspect_freed(const volatile void *memory) {
  size_t size = watching ? __sanitizer_get_allocated_size(memory) : 0;
  uint8_t seen = 0;
  for (size_t i = 0; i < size; i++)
    seen |= ((const volatile uint8_t *)memory)[i];
  if (size >= LEAST_SECRET_BYTES)
    ++*(seen ? &unwiped : &wiped);
}

static void frees_only_zeros(void) {
  Party *party =
      party_create((TfheParameters){{2, 8}, 450, {1, 15}, {2, 4}, {1, 8}, {2, 11}}, 1, 1);
  __sanitizer_install_malloc_and_free_hooks(ignore_allocation, inspect_freed);
  watching = true;
  party_with_keys(party);
  tfhe_secret_key_free(tfhe_secret_key_generate(&party->seed, 512));
  watching = false;
  CHECK(wiped && !unwiped, "%u buffers were wiped and %u were not", wiped, unwiped);
  party_free(party);
}

int main(void) { RUN_TEST(frees_only_zeros); }
