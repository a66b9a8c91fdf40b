#include "support/bit_packing.h"

void pack_top_bits(uint8_t *packed, const uint64_t *words, size_t count, uint32_t bits) {
  uint64_t pending = 0;
  uint32_t filled = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t number = words[i] >> (64 - bits);
    pending |= number << filled;
    filled += bits;
    if (filled < 64)
      continue;
    memcpy(packed, &pending, sizeof pending);
    packed += sizeof pending;
    filled -= 64;
    pending = filled ? number >> (bits - filled) : 0;
  }
  memcpy(packed, &pending, (filled + 7) / 8);
}

// A number may start at any bit of a byte, and so reach into a ninth.
enum { SPANNED_BYTES = 9 };

static uint64_t word_from_bit(const uint8_t bytes[SPANNED_BYTES], uint32_t bit) {
  uint64_t low;
  memcpy(&low, bytes, sizeof low);
  return low >> bit | (uint64_t)bytes[sizeof low] << 1 << (63 - bit);
}

void unpack_top_bits(uint64_t *words, const uint8_t *packed, size_t count, uint32_t bits) {
  const uint8_t *end = packed + packed_bytes(count, bits);
  uint8_t last[2 * SPANNED_BYTES] = {0};
  for (uint32_t bit = 0; count--; bit += bits, packed += bit / 8, bit %= 8) {
    if (end - packed < SPANNED_BYTES) {
      packed = memcpy(last, packed, (size_t)(end - packed));
      end = last + sizeof last;
    }
    *words++ = word_from_bit(packed, bit) << (64 - bits);
  }
}
