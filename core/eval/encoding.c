#include "eval/encoding.h"

bool find_encoding(Encoding *encoding, const Type *type, const Attr *attrs) {
  *encoding = (Encoding){0};
  const Type *element = element_type(type);
  bool by_type = element->def && element->def->encoding;
  if (by_type)
    element->def->encoding(element, encoding);
  // A type that knows its width means it, whatever an attribute says.
  if (encoding->kind != ENCODING_UNKNOWN)
    return true;
  for (uint32_t i = 0; attrs && i < attrs->count; i++) {
    const Attr *attr = attrs->items[i];
    if (!attr->def || !attr->def->encoding)
      continue;
    attr->def->encoding(attr, encoding);
    encoding->words_axis = !by_type;
    if (is_tensor_of_words(type)) {
      int64_t words = last_size(type);
      encoding->dimension = words > 1 && words <= INT32_MAX ? (uint32_t)words - 1 : 0;
    }
    return true;
  }
  return by_type;
}

bool read_digits_mark(Encoding *encoding, const Attr *attrs) {
  const Attr *mark = dictionary_get(attrs, DIGITS_MARK);
  if (!mark)
    return true;
  if (mark->kind != ATTR_ARRAY || mark->count != 2 || mark->items[0]->kind != ATTR_TYPE ||
      mark->items[1]->kind != ATTR_INTEGER || mark->items[1]->type->width > 64)
    return false;
  Type *whole = mark->items[0]->type;
  uint64_t bits = mark->items[1]->bits;
  if (!is_integer(whole) || !whole->width || whole->width > 64 || !bits || bits > MAX_NATIVE_WIDTH)
    return false;
  encoding->whole = whole;
  encoding->digit_bits = (uint32_t)bits;
  return true;
}

bool encoding_feeds(const Encoding *from, const Encoding *to, bool may_be_negative) {
  return from->kind == ENCODING_NATIVE && to->kind == ENCODING_NATIVE && from->width == to->width &&
         from->dimension == to->dimension && from->digit_bits == to->digit_bits &&
         (!from->whole || !may_be_negative || from->whole->width == to->whole->width);
}

void apply_declared_range(const Attr *attrs, int64_t *min, uint64_t *max) {
  for (uint32_t i = 0; attrs && i < attrs->count; i++) {
    const Attr *attr = attrs->items[i];
    if (attr->def && attr->def->bounds_input) {
      *min = MAX(*min, attr_integer(attr->items[0]));
      *max = MIN(*max, attr->items[1]->bits);
    }
  }
}

int64_t encoding_min(const Encoding *encoding) {
  return encoding->is_signed ? -(INT64_C(1) << (encoding->width - 1)) : 0;
}

int64_t encoding_max(const Encoding *encoding) {
  if (encoding->is_boolean)
    return 1;
  return (int64_t)low_bits(UINT64_MAX, encoding->width - encoding->is_signed);
}

int64_t nearest_to_range(const Encoding *encoding, int64_t value, int64_t period) {
  int64_t min = encoding_min(encoding), max = encoding_max(encoding);
  int64_t lowest = min - (period - (max - min + 1)) / 2;
  return lowest + ((value - lowest) % period + period) % period;
}

uint64_t encode_residue(int64_t value, int64_t modulus) {
  uint64_t m = (uint64_t)modulus;
  uint64_t shifted = (uint64_t)((value % modulus + modulus) % modulus) << 32;
  return (shifted / m) << 32 | ((shifted % m) << 32) / m;
}

int64_t decode_residue(uint64_t phase, int64_t modulus) {
  uint64_t m = (uint64_t)modulus;
  uint64_t scaled = (phase >> 32) * m + ((phase & UINT32_MAX) * m >> 32);
  return (int64_t)(((scaled + (UINT64_C(1) << 31)) >> 32) % m);
}

uint64_t encode_value(const Encoding *encoding, int64_t value, uint32_t part) {
  if (encoding_is_crt(encoding))
    return encode_residue(value, encoding->crt.basis.moduli[part]);
  if (encoding->whole)
    value = (int64_t)low_bits(low_bits((uint64_t)value, encoding->whole->width) >>
                                  part * encoding->digit_bits,
                              encoding->digit_bits);
  return (uint64_t)value << (MAX_NATIVE_WIDTH - encoding->width);
}

static uint64_t decode_native(const Encoding *encoding, uint64_t phase) {
  unsigned shift = MAX_NATIVE_WIDTH - encoding->width;
  uint64_t value = (phase + (UINT64_C(1) << shift >> 1)) >> shift;
  if (encoding->is_signed && value >> (encoding->width - 1))
    value |= UINT64_MAX << encoding->width;
  return value;
}

// The inverse of `value` modulo a coprime `modulus`, by Euclid's algorithm.
static int64_t inverse(int64_t value, int64_t modulus) {
  int64_t remainder = modulus, factor = 0, next_remainder = value % modulus, next_factor = 1;
  while (next_remainder) {
    int64_t quotient = remainder / next_remainder;
    int64_t last_remainder = remainder - quotient * next_remainder;
    int64_t last_factor = factor - quotient * next_factor;
    remainder = next_remainder, factor = next_factor;
    next_remainder = last_remainder, next_factor = last_factor;
  }
  return (factor + modulus) % modulus;
}

static uint64_t decode_digits(const Encoding *encoding, const uint64_t *phases) {
  uint64_t value = 0;
  for (uint32_t part = 0; part < encoding_parts(encoding); part++)
    value += decode_native(encoding, phases[part]) << part * encoding->digit_bits;
  return low_bits(value, encoding->whole->width);
}

uint64_t decode_value(const Encoding *encoding, const uint64_t *phases) {
  if (encoding->whole)
    return decode_digits(encoding, phases);
  if (!encoding_is_crt(encoding))
    return decode_native(encoding, phases[0]);
  // Garner's method: each step adds a multiple of the moduli so far, which keeps their residues.
  int64_t value = 0, product = 1;
  for (uint32_t i = 0; i < encoding->crt.basis.count; i++) {
    int64_t modulus = encoding->crt.basis.moduli[i];
    int64_t gap = (decode_residue(phases[i], modulus) + modulus - value % modulus) % modulus;
    value += product * (gap * inverse(product, modulus) % modulus);
    product *= modulus;
  }
  return (uint64_t)(encoding->is_signed && value >= product - value ? value - product : value);
}
