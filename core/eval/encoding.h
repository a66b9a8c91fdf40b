// How a value carries an encrypted integer. The `encoding` hooks of its type and of its attributes
// each fill in what they know.
#pragma once

#include "ir/op.h"

enum { MAX_CRT_MODULI = 16, MAX_CRT_MODULUS = 1 << 22, MAX_NATIVE_WIDTH = 63 };
enum { MAX_ENCODING_PARTS = 64 };

typedef enum {
  ENCODING_UNKNOWN,      // a ciphertext, but nothing says of what
  ENCODING_ABSTRACT,     // its type is not lowered yet, so a run holds just its word
  ENCODING_NATIVE,       // one ciphertext of m << (63 - width)
  ENCODING_RESIDUE,      // one of several consecutive values, each with a residue of m
  ENCODING_RESIDUE_AXIS, // a tensor whose last axis has a ciphertext for each residue of m
} EncodingKind;

typedef struct {
  uint32_t count;
  int64_t moduli[MAX_CRT_MODULI];
} CrtBasis;

struct Encoding {
  EncodingKind kind;
  union {
    const char *advice; // ENCODING_UNKNOWN: tells the user how to give an encoding
    struct {
      CrtBasis basis;
      uint32_t residue; // which one an ENCODING_RESIDUE holds
    } crt;              // see `encoding_is_crt`
  };
  // These describe the integer m. The width is 0 only for ENCODING_UNKNOWN, and a boolean is stored
  // with width 2.
  uint32_t width;
  bool is_signed, is_boolean;
  // If m is the first of the digits of a wide integer: the type of that, and the bits of each
  // digit.
  Type *whole;
  uint32_t digit_bits;
  // These describe each ciphertext.
  uint32_t dimension; // of the secret key; 0 if none has been chosen
  bool words_axis;    // it is the last axis of a tensor of i64
};

static inline bool encoding_is_crt(const Encoding *encoding) {
  return encoding->kind == ENCODING_RESIDUE || encoding->kind == ENCODING_RESIDUE_AXIS;
}

// Whether the last axis of the type could hold the words of a ciphertext.
static inline bool is_tensor_of_words(const Type *type) {
  return is_ranked_tensor(type) && type->rank && is_signless(type->element) &&
         type->element->width == 64;
}

// False if neither the type nor `attrs`, which may be NULL, says that the value is encrypted.
bool find_encoding(Encoding *encoding, const Type *type, const Attr *attrs);

// HEIR's mark for an argument or a result that must be encrypted, whatever its type.
#define SECRET_MARK "secret.secret"

// Whether `attrs` have that mark, and nothing has encrypted the value yet.
static inline bool awaits_encryption(const Type *type, const Attr *attrs) {
  Encoding encoding;
  return dictionary_get(attrs, SECRET_MARK) && !find_encoding(&encoding, type, attrs);
}

// Cuts the bounds down to the range that an argument with these attributes declares, if any.
void apply_declared_range(const Attr *attrs, int64_t *min, uint64_t *max);
// `[i32, 2]` on an argument or a result: with the next 15, it is an i32 in digits of 2 bits.
#define DIGITS_MARK "wide.digits"

// Reads that mark, if `attrs` have it. False if it is malformed.
bool read_digits_mark(Encoding *encoding, const Attr *attrs);

// The number of ciphertexts that one integer takes.
static inline uint32_t encoding_parts(const Encoding *encoding) {
  if (encoding->whole)
    return (encoding->whole->width - 1) / encoding->digit_bits + 1;
  return encoding_is_crt(encoding) ? encoding->crt.basis.count : 1;
}
// Whether a value that both encodings can hold has the same ciphertexts in each, but for
// leading digits of zero.
bool encoding_feeds(const Encoding *from, const Encoding *to, bool may_be_negative);
int64_t encoding_min(const Encoding *encoding);
int64_t encoding_max(const Encoding *encoding);
// The integer that equals `value` modulo `period` and is nearest to the middle of the type.
int64_t nearest_to_range(const Encoding *encoding, int64_t value, int64_t period);
// The noise, as a fraction of the torus, at which a residue of this modulus decodes wrongly.
static inline double residue_margin(int64_t modulus) { return 0.5 / (double)modulus; }

// floor((value mod m) * 2^64 / m)
uint64_t encode_residue(int64_t value, int64_t modulus);
// round(phase * m / 2^64) mod m
int64_t decode_residue(uint64_t phase, int64_t modulus);

// The plaintext of one of the value's ciphertexts.
uint64_t encode_value(const Encoding *encoding, int64_t value, uint32_t part);
// Decodes the phases of all of them. An unsigned native value keeps its padding bit.
uint64_t decode_value(const Encoding *encoding, const uint64_t *phases);
