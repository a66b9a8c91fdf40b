#include "ir/dense.h"

#include "ir/characters.h"

static const Type *scalar_type(const Type *element) {
  return element->kind == TYPE_COMPLEX ? element->element : element;
}

static Type *element_of(const Attr *dense) {
  return dense->kind == ATTR_DENSE_ARRAY ? dense->type : dense->type->element;
}

static uint32_t scalars_per_element(const Type *element) {
  return element->kind == TYPE_COMPLEX ? 2 : 1;
}

static uint32_t scalar_bytes(const Type *element) {
  return MAX((scalar_type(element)->width + 7) / 8, 1);
}

bool is_dense_element_type(const Type *element) {
  const Type *scalar = scalar_type(element);
  return is_integer_or_index(scalar) || scalar->kind == TYPE_FLOAT;
}

uint32_t dense_element_bytes(const Type *element) {
  return scalar_bytes(element) * scalars_per_element(element);
}

bool decode_hex(Buffer *bytes, Text text) {
  if (!text_starts_with(text, "0x") || text.length % 2)
    return false;
  bytes->length = 0;
  char *out = buffer_reserve(bytes, text.length / 2);
  int invalid = 0;
  for (uint32_t i = 2; i < text.length; i += 2) {
    int high = hex_digit_value(text.data[i]), low = hex_digit_value(text.data[i + 1]);
    invalid |= high | low;
    *out++ = (char)(high * 16 + low);
  }
  bytes->length = text.length / 2 - 1;
  return invalid >= 0;
}

void clear_unused_bits(Buffer *bytes, const Type *element) {
  const Type *scalar = scalar_type(element);
  uint32_t size = dense_element_bytes(scalar), unused = size * 8 - scalar->width;
  for (uint32_t i = size - 1; unused && i < bytes->length; i += size)
    bytes->data[i] = (char)(bytes->data[i] & 0xFF >> unused);
}

Attr *dense_attr(Context *context, Type *type, Text bytes) {
  uint32_t size = dense_element_bytes(type->element);
  // Every element equals the next exactly when the bytes equal themselves shifted by one element.
  bool splat =
      bytes.length >= size && same_bytes(bytes.data, bytes.data + size, bytes.length - size);
  if (splat)
    bytes.length = size;
  return intern_attr(context,
                     &(Attr){.kind = ATTR_DENSE, .type = type, .bytes = bytes, .splat = splat});
}

static Buffer pack_words(const Type *element, const uint64_t *words, uint64_t count) {
  uint32_t size = scalar_bytes(element), width = scalar_type(element)->width;
  Buffer packed = {0};
  char *next = buffer_reserve(&packed, count * size + sizeof *words);
  for (uint64_t i = 0; i < count; i++, next += size) {
    uint64_t word = low_bits(words[i], width);
    // This copies a whole word. The bytes past this scalar are overwritten by the next one.
    memcpy(next, &word, sizeof word);
  }
  packed.length = (uint32_t)(count * size);
  return packed;
}

Attr *dense_from_words(Context *context, Type *type, const uint64_t *words, uint64_t count) {
  Buffer packed = pack_words(type->element, words, count);
  Attr *dense = dense_attr(context, type, buffer_view(&packed));
  buffer_free(&packed);
  return dense;
}

Attr *dense_splat(Context *context, Type *type, const Attr *scalar) {
  return scalar->bytes.length ? dense_attr(context, type, scalar->bytes)
                              : dense_from_words(context, type, &scalar->bits, 1);
}

Attr *dense_array_attr(Context *context, Type *element, const int64_t *values, uint32_t count) {
  Buffer packed = pack_words(element, (const uint64_t *)values, count);
  Attr key = {
      .kind = ATTR_DENSE_ARRAY, .type = element, .count = count, .bytes = buffer_view(&packed)};
  Attr *array = intern_attr(context, &key);
  buffer_free(&packed);
  return array;
}

Text dense_element(const Attr *dense, uint64_t index) {
  uint32_t size = dense_element_bytes(element_of(dense));
  return (Text){dense->bytes.data + (dense->splat ? 0 : index * size), size};
}

static inline uint64_t read_scalar(const Attr *dense, const Type *element, uint64_t index) {
  uint32_t size = scalar_bytes(element);
  if (dense->splat)
    index &= scalars_per_element(element) - 1;
  const unsigned char *bytes = (const unsigned char *)dense->bytes.data + index * size;
  uint64_t word = bytes[0];
  if (size >= sizeof word)
    memcpy(&word, bytes, sizeof word);
  else
    for (uint32_t i = 1; i < size; i++)
      word |= (uint64_t)bytes[i] << 8 * i;
  return word;
}

uint64_t dense_word(const Attr *dense, uint64_t index) {
  return read_scalar(dense, element_of(dense), index);
}

int64_t dense_integer(const Attr *dense, uint64_t index) {
  const Type *element = element_of(dense);
  return sign_extend(read_scalar(dense, element, index), scalar_type(element)->width);
}

Attr *dense_element_attr(Context *context, const Attr *dense, uint64_t index) {
  Type *element = element_of(dense);
  Text bytes = dense_element(dense, index);
  if (element->kind != TYPE_COMPLEX)
    return scalar_attr_from_bytes(context, element, bytes.data);
  Attr *parts[] = {
      scalar_attr_from_bytes(context, element->element, bytes.data),
      scalar_attr_from_bytes(context, element->element, bytes.data + bytes.length / 2)};
  return array_attr(context, parts, 2);
}

static Attr *retype(Context *context, const Attr *dense, Type *type) {
  Attr key = *dense;
  key.type = type;
  return intern_attr_sharing_bytes(context, &key);
}

Attr *dense_reshape(Context *context, const Attr *dense, Type *type) {
  bool fits = type->element == dense->type->element && has_static_shape(type) &&
              type->element_count == dense->type->element_count;
  return fits ? retype(context, dense, type) : NULL;
}

// The real and the imaginary part of a complex number are each padded to whole bytes.
static uint32_t element_bits(const Type *element) {
  return element->kind == TYPE_COMPLEX ? 8 * dense_element_bytes(element) : element->width;
}

Attr *dense_bitcast(Context *context, const Attr *dense, Type *element) {
  if (!is_dense_element_type(element) || element_bits(element) != element_bits(element_of(dense)))
    return NULL;
  return retype(context, dense, with_element_type(context, dense->type, element));
}

Attr *dense_map_values(Context *context, const Attr *dense, Type *element,
                       uint64_t (*map)(uint64_t word, void *data), void *data) {
  uint32_t count = dense->bytes.length / scalar_bytes(element_of(dense));
  uint64_t *words = allocate(count, sizeof *words);
  for (uint32_t i = 0; i < count; i++)
    words[i] = map(dense_word(dense, i), data);
  Attr *mapped =
      dense_from_words(context, with_element_type(context, dense->type, element), words, count);
  free(words);
  return mapped;
}

bool uniform_bits(const Attr *constant, uint64_t *bits) {
  if (!constant || !(is_number_attr(constant) || (constant->kind == ATTR_DENSE && constant->splat)))
    return false;
  *bits = is_number_attr(constant) ? constant->bits : dense_word(constant, 0);
  const Type *scalar = element_type(constant->type);
  return scalar->kind != TYPE_COMPLEX && scalar->width <= 64;
}
