// A function as its caller sees it: the values that go in and come out, and how each is encrypted.
#pragma once

#include "eval/encoding.h"
#include "support/json.h"

// One input or output. With residues or digits it may be several arguments or results of the
// function.
typedef struct {
  const char *label; // for messages: "argument 0 (%x)"
  Text name;
  Loc loc;
  Type *type;                  // a tensor, if the function takes or gives it in a buffer
  uint32_t first, value_count; // among the function's arguments or results
  uint32_t rank;               // the leading axes of `type`: those that the caller sees
  bool encrypted;
  Encoding encoding;
  const Attr *attrs; // of its first value, or NULL
  // For messages: the source's type, unless a pass has changed its shape, or its range.
  Type *declared_type, *range_type;
  Type *buffer;    // the memref type, if there is one
  uint32_t number; // among the ports of its side
} Port;

typedef struct {
  Port *items;
  uint32_t count;
} Ports;

typedef struct {
  Op *function;
  const char *name;
  // As the caller sees it, with tensors; and as the values are passed, with memrefs for some.
  Type *type, *passed_type;
  Ports arguments, results;
  Ports outcomes; // the results, and then the arguments in buffers, as the function leaves them
} Signature;

// `entry` is empty for the only public function, else `main`. `earlier` is the signature from
// before some passes, or NULL: see raising.h. The context owns the memory.
bool find_signature(Signature *signature, Context *context, Op *module, Text entry,
                    const Signature *earlier);
bool has_ciphertexts(const Signature *signature);
// Sets the port's name, which may be empty, and its label. `noun` is "argument" or "result".
void name_port(Context *context, Port *port, const char *noun, Text name);
// Sets the outcomes from the arguments and the results.
void list_outcomes(Signature *signature, Arena *arena);

// Adds the signature to the object that is open in `json`:
// entry, entries: [name], and arguments and results, each
//   [{name, type, shape, encrypted, kind: "integer"|"float"|"complex", width, signed, min, max}]
// where a dynamic size is null, and min and max are decimal strings.
void describe_signature(Json *json, Context *context, const Signature *signature);

// Like `find_signature`, but reports nothing, and returns a zeroed Signature if that would fail.
Signature peek_signature(Context *context, Op *module, Text entry);
// Gives lowered ports the names and types that the user wrote, where they take the same values.
void name_as_declared(Ports lowered, Ports declared);

// The basis of the first port that has one, else an empty one. One basis serves a whole program.
CrtBasis signature_basis(const Signature *signature);

// Whether its numbers are those of an FHE type. If not, they are those of `port_number_type`.
static inline bool port_holds_eints(const Port *port) {
  return port->encrypted && !port->encoding.whole;
}
static inline const Type *port_number_type(const Port *port) {
  if (port->encoding.whole)
    return port->encoding.whole;
  const Type *element = element_type(port->type);
  return element->kind == TYPE_COMPLEX ? element->element : element;
}
static inline bool port_is_complex(const Port *port) {
  return element_type(port->type)->kind == TYPE_COMPLEX;
}
static inline uint32_t numbers_per_element(const Port *port) {
  return port_is_complex(port) ? 2 : 1;
}

// The integers that a port accepts: those of its type, and in the range that it declares. A
// signless type takes both readings of its bits.
typedef struct {
  int64_t min;
  uint64_t max;
} IntegerRange;

IntegerRange port_range(const Port *port);
// Those of them that an output can be, since it is read in just one way.
IntegerRange port_output_range(const Port *port);
// Whether a port that is not encrypted accepts the number that has these bits.
bool port_takes_bits(const Port *port, uint64_t bits);
// What each element means, without how it is encrypted: "esint<4>", "f32".
const char *port_element_text(Context *context, const Port *port);
// Whether a declared range leaves out some integers of its type.
bool port_is_narrowed(const Port *port);
// Whether its outputs are read as signed.
bool port_is_signed(const Port *port);

// What a port holds in the clear: each number as 64 bits, integers sign-extended if negative.
typedef struct {
  uint32_t rank;
  int64_t shape[MAX_RANK];
  VEC(uint64_t) numbers;
  bool is_absent; // the other party gives this argument
} Plain;

size_t plain_element_count(const Plain *plain);
bool port_takes_shape(const Port *port, const Plain *plain);

// One zeroed Plain for each port.
Plain *allocate_plains(Ports ports);
void free_plains(Plain *plains, Ports ports);

// A client or a server may leave out any argument: by `null`, or by not naming it. It may also list
// just its usual ones, which are the encrypted arguments for a client and the clear for a server.
typedef enum { INPUTS_OF_RUN, INPUTS_OF_CLIENT, INPUTS_OF_SERVER } InputGiver;

// Reads `[[1, 2], "3"]`, or any form of docs/inputs.md, into one zeroed Plain for each argument.
bool read_inputs(Plain *inputs, Context *context, const Signature *signature, Text text,
                 InputGiver giver);
// Writes an array with the value of each port, in nested arrays. A complex number is [real,
// imaginary], and a float that JSON lacks is "NaN", "Infinity" or "-Infinity".
void write_plains(Json *json, const char *key, Ports ports, const Plain *plains);
void write_plain(Json *json, const char *key, const Port *port, const Plain *plain);
// Writes an integer as a number where a double holds it exactly, and else as a decimal string.
void write_integer(Json *json, const char *key, uint64_t bits, bool is_signed);
