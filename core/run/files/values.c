#include "run/files/values.h"

#include "ir/spelling.h"
#include "run/limits.h"
#include "run/port_values.h"
#include "support/bit_packing.h"
#include "tfhe/seeded.h"

enum { HOLDS_ARGUMENTS, HOLDS_RESULTS };
enum { WORD_BITS = 64, MAX_ELEMENTS = MAX_TENSOR_BYTES / sizeof(uint64_t) };

static Ports ports_of(const Signature *signature, bool are_results) {
  return are_results ? signature->outcomes : signature->arguments;
}

// Each element is so many *parts*: its ciphertexts, or its numbers if it is in the clear.
static uint32_t part_count(const Port *port) {
  return port->encrypted ? encoding_parts(&port->encoding) : numbers_per_element(port);
}

static uint32_t dimension_of(const Port *port) {
  return port->encrypted ? port->encoding.dimension : 0;
}

// A number in the clear is a word, and so is a fresh ciphertext, of which only the body is sent.
static size_t part_bytes(const Port *port, bool is_result, uint32_t bits) {
  return (size_t)packed_bytes(is_result ? dimension_of(port) + 1 : 1, bits);
}

static uint64_t data_bytes(const Port *port, const Plain *shape, bool is_result, uint32_t bits) {
  return (uint64_t)plain_element_count(shape) * part_count(port) *
         part_bytes(port, is_result, bits);
}

// The work on the ciphertexts of one value, in either direction.
typedef struct {
  const Port *port;
  Datum *values;
  bool is_result;
  uint32_t bits;
} CiphertextLayout;

static uint64_t *ciphertext_in_memory(const CiphertextLayout *layout, size_t element,
                                      uint32_t part) {
  return port_ciphertext(layout->port, layout->values, dimension_of(layout->port) + 1, element,
                         part);
}

// `port` is the one for which the value was written.
static size_t offset_in_file(const CiphertextLayout *layout, const Port *port, size_t element,
                             uint32_t part) {
  return (element * part_count(port) + part) * part_bytes(port, layout->is_result, layout->bits);
}

// --- Writing

typedef struct {
  CiphertextLayout layout;
  uint8_t *data;
} Packing;

static void pack_element(const void *data, size_t element) {
  const Packing *packing = data;
  const CiphertextLayout *layout = &packing->layout;
  uint32_t dimension = dimension_of(layout->port);
  // The ciphertext itself may be shared with another result, which may have to stay whole.
  uint64_t *shrunk = layout->is_result ? allocate(dimension + 1, sizeof *shrunk) : NULL;
  for (uint32_t part = 0; part < part_count(layout->port); part++) {
    const uint64_t *ciphertext = ciphertext_in_memory(layout, element, part);
    uint8_t *out = packing->data + offset_in_file(layout, layout->port, element, part);
    if (shrunk) {
      tfhe_shrink(shrunk, ciphertext, dimension, layout->bits);
      pack_top_bits(out, shrunk, dimension + 1, layout->bits);
    } else {
      memcpy(out, &ciphertext[dimension], sizeof *ciphertext);
    }
  }
  free(shrunk);
}

static bool write_value(Buffer *out, Eval *eval, const ValueOrigin *origin,
                        const OutgoingValue *value) {
  bool is_result = !origin->mask_seed;
  const Port *port = &ports_of(origin->signature, is_result).items[value->position];
  Plain shape = {0};
  if (!is_result)
    take_port_shape(&shape, port, value->values);
  else if (!measure_result(eval, port, value->values, &shape))
    return false;
  uint32_t bits = is_result && port->encrypted ? value->bits : WORD_BITS;
  put_u32(out, value->position);
  put_text(out, text_of(port_element_text(origin->circuit->context, port)));
  put_u32(out, shape.rank);
  for (uint32_t axis = 0; axis < shape.rank; axis++)
    put_u64(out, (uint64_t)shape.shape[axis]);
  put_u32(out, dimension_of(port));
  put_u32(out, part_count(port));
  put_u32(out, bits);
  uint64_t length = data_bytes(port, &shape, is_result, bits);
  if (out->length + length > MAX_FILE_BYTES)
    return eval_error(eval, "would with %s pass the limit of %d MiB for one file", port->label,
                      MAX_FILE_BYTES >> 20);
  if (!port->encrypted) {
    put_bytes(out, datum_words(value->values), (size_t)length);
    return true;
  }
  Packing packing = {{port, value->values, is_result, bits}, put_room(out, length)};
  return for_each_element(eval, plain_element_count(&shape), dimension_of(port), pack_element,
                          &packing);
}

bool write_value_file(Buffer *out, Eval *eval, const ValueOrigin *origin,
                      const OutgoingValue *values, uint32_t count) {
  begin_file(out, FILE_VALUES, origin->circuit->fingerprint, origin->key_set);
  put_u32(out, origin->mask_seed ? HOLDS_ARGUMENTS : HOLDS_RESULTS);
  put_text(out, text_of(origin->signature->name));
  if (origin->mask_seed)
    put_bytes(out, origin->mask_seed, sizeof *origin->mask_seed);
  put_u32(out, count);
  for (uint32_t i = 0; i < count; i++)
    if (!write_value(out, eval, origin, &values[i]))
      return false;
  end_file(out);
  return true;
}

// --- Reading

static bool read_shape(Plain *shape, FileReader *reader, const Port *port) {
  shape->rank = take_u32(reader);
  if (!expect_in_file(reader, shape->rank <= MAX_RANK, "a value has too many axes"))
    return false;
  // An empty tensor is held to the limit too, since a program may loop over its other axes.
  double elements = 1;
  for (uint32_t axis = 0; axis < shape->rank; axis++) {
    uint64_t size = take_u64(reader);
    elements *= (double)MAX(size, 1);
    shape->shape[axis] = (int64_t)size;
  }
  return expect_in_file(reader, elements <= MAX_ELEMENTS, "a value has too many elements") &&
         expect_in_file(reader, port_takes_shape(port, shape),
                        "a value has another shape than the circuit gives it");
}

// Fills in what `value` lacks. Its position must be at least `least_position`.
static bool read_value(IncomingValue *value, FileReader *reader, uint32_t least_position) {
  Ports ports = ports_of(value->signature, value->is_result);
  value->position = take_u32(reader);
  if (!expect_in_file(reader, value->position >= least_position && value->position < ports.count,
                      "a value is out of order, or is one that its function lacks"))
    return false;
  const Port *port = value->port = &ports.items[value->position];
  take_text(reader); // The type is for other readers: the circuit says the same, and more.
  if (!read_shape(&value->shape, reader, port))
    return false;
  uint32_t dimension = take_u32(reader), parts = take_u32(reader);
  value->bits = take_u32(reader);
  uint32_t least_bits = value->is_result && port->encrypted ? 1 : WORD_BITS;
  if (!expect_in_file(reader,
                      dimension == dimension_of(port) && parts == part_count(port) &&
                          value->bits >= least_bits && value->bits <= WORD_BITS,
                      "a value is encrypted otherwise than the circuit says"))
    return false;
  value->data = take_bytes(reader, data_bytes(port, &value->shape, value->is_result, value->bits));
  return expect_in_file(reader, value->data, "");
}

// Fills in what all the values of the file share.
static bool read_origin(IncomingValue *shared, FileReader *reader, const Circuit *circuit) {
  uint32_t holds = take_u32(reader);
  Text function = take_text(reader);
  const uint8_t *seed = take_bytes(reader, holds == HOLDS_ARGUMENTS ? sizeof(TfheSeed) : 0);
  if (!expect_in_file(reader, holds <= HOLDS_RESULTS, "it holds neither arguments nor results"))
    return false;
  Signature *signature = ARENA_ARRAY(&circuit->context->arena, Signature, 1);
  *shared = (IncomingValue){reader->title, signature, .is_result = holds == HOLDS_RESULTS};
  if (!shared->is_result)
    memcpy(&shared->mask_seed, seed, sizeof shared->mask_seed);
  return find_circuit_function(signature, circuit, function);
}

bool read_value_file(IncomingValues *values, const Circuit *circuit, GivenFile file,
                     KeySetId key_set, const char *key_title) {
  Context *context = circuit->context;
  FileReader reader;
  if (!open_file(&reader, context, file, FILE_VALUES, circuit->fingerprint))
    return false;
  if (memcmp(&reader.key_set, &key_set, sizeof key_set) != 0)
    return refuse_file(
        context, file.title, "wrong-key", "is under the key set %s, but that of %s is %s",
        key_set_text(context, reader.key_set), key_title, key_set_text(context, key_set));
  IncomingValue value;
  if (!read_origin(&value, &reader, circuit))
    return false;
  for (uint32_t i = 0, count = take_u32(&reader); i < count; i++) {
    if (!read_value(&value, &reader, i ? value.position + 1 : 0))
      return false;
    VEC_PUSH(values, value);
  }
  return close_file(&reader);
}

typedef struct {
  CiphertextLayout layout;
  const IncomingValue *value;
} Unpacking;

static void unpack_element(const void *data, size_t element) {
  const Unpacking *unpacking = data;
  const CiphertextLayout *layout = &unpacking->layout;
  const IncomingValue *value = unpacking->value;
  uint32_t dimension = dimension_of(layout->port);
  TfheStream masks;
  tfhe_stream_open(&masks, &value->mask_seed, TFHE_FOR_MASKS, element_stream(value->port, element));
  for (uint32_t part = 0; part < part_count(layout->port); part++) {
    uint64_t *ciphertext = ciphertext_in_memory(layout, element, part);
    // A wider argument gets leading digits of zero.
    if (part >= part_count(value->port)) {
      memset(ciphertext, 0, (dimension + 1) * sizeof *ciphertext);
      continue;
    }
    const uint8_t *in = value->data + offset_in_file(layout, value->port, element, part);
    if (value->is_result) {
      unpack_top_bits(ciphertext, in, dimension + 1, value->bits);
    } else {
      tfhe_stream_bytes(&masks, ciphertext, dimension * sizeof *ciphertext);
      memcpy(&ciphertext[dimension], in, sizeof *ciphertext);
    }
  }
}

// The keys were chosen for numbers inside the port's range, so no other may get in.
static bool copy_clear_numbers(Eval *eval, const IncomingValue *value, const Port *port,
                               uint64_t *words) {
  for (size_t i = 0; i < plain_element_count(&value->shape) * part_count(port); i++) {
    memcpy(&words[i], value->data + i * sizeof *words, sizeof *words);
    if (!port_takes_bits(port, words[i]))
      return eval_error(eval, "gets from %s a number that is outside the range of %s", value->title,
                        port->label);
  }
  return true;
}

bool expand_value(Eval *eval, const IncomingValue *value, const Port *port, Datum *values) {
  if (!allocate_port(eval, port, &value->shape, values))
    return false;
  if (!port->encrypted)
    return copy_clear_numbers(eval, value, port, datum_words(values));
  Unpacking unpacking = {{port, values, value->is_result, value->bits}, value};
  return for_each_element(eval, plain_element_count(&value->shape), dimension_of(port),
                          unpack_element, &unpacking);
}
