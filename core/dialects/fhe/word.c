#include "dialects/fhe/word.h"

#include <inttypes.h>
#include <math.h>

int64_t word_to_integer(uint64_t word, const Type *type) {
  unsigned shift = fraction_bits(type);
  uint64_t half = (UINT64_C(1) << shift) >> 1;
  uint64_t middle = eint_is_signed(type) ? 0 : UINT64_C(1) << 62;
  int64_t from_middle = (int64_t)(word + half - middle) >> shift;
  return (int64_t)((uint64_t)from_middle + (middle >> shift));
}

Number read_number(Datum *datum, size_t index, const Type *type) {
  uint64_t word = datum_words(datum)[index * datum_element_words(datum)];
  if (!is_fhe_scalar(type)) {
    int64_t integer = sign_extend(word, type->width);
    return (Number){(uint64_t)integer, (double)integer};
  }
  int64_t integer = word_to_integer(word, type);
  int64_t fraction = (int64_t)(word - number_of_integer(integer, type).word);
  double unit = (double)(UINT64_C(1) << fraction_bits(type));
  return (Number){word, (double)integer + (fraction ? (double)fraction / unit : 0)};
}

Number encrypted_product(Number a, Number b, const Type *type, const Type *result) {
  int64_t factor = word_to_integer(b.word, type);
  return number_multiply(number_of_integer(word_to_integer(a.word, type), result),
                         (Number){(uint64_t)factor, (double)factor});
}

Number encrypted_maximum(Number a, Number b, const Type *type) {
  int64_t x = word_to_integer(a.word, type), y = word_to_integer(b.word, type);
  return number_of_integer(MAX(x, y), type);
}

static bool fits(uint64_t word, const Type *type) {
  int64_t integer = word_to_integer(word, type);
  return integer >= eint_min(type) && integer <= eint_max(type);
}

bool begin_output(Eval *eval, const Op *op, Datum *result, Output *output) {
  if (!eval_allocate(eval, result_type(op, 0), result))
    return false;
  *output = (Output){element_type(result_type(op, 0)), datum_words(result), datum_count(result)};
  return true;
}

void store_number(Output *output, size_t index, Number number) {
  output->words[index] = number.word;
  // A word that has gone all the way round fits again, but is 2^(p+1) or more from the number.
  double distance = fabs(number.unwrapped - (double)word_to_integer(number.word, output->type));
  bool wrapped = distance > (double)(UINT64_C(1) << eint_width(output->type));
  output->wrapped |= wrapped;
  if (!output->overflowed && (wrapped || !fits(number.word, output->type))) {
    output->overflowed = true;
    output->first_overflow = floor(number.unwrapped + 0.5);
  }
}

static bool all_fit(const uint64_t *words, size_t count, const Type *type) {
  for (size_t i = 0; i < count; i++)
    if (!fits(words[i], type))
      return false;
  return true;
}

static bool operands_fit(const Op *op, Datum *operands) {
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = element_type(operand_type(op, i));
    if (is_fhe_scalar(type) && !all_fit(datum_words(&operands[i]), datum_count(&operands[i]), type))
      return false;
  }
  return true;
}

// Concrete's frontend moves a value into the other signedness's range first, and casts it then.
static bool fits_once_cast(const Op *op, const Output *output) {
  const Use *use = op_result(op, 0)->uses;
  return has_one_use(op_result(op, 0)) && is_sign_cast(use->owner) && !output->wrapped &&
         all_fit(output->words, output->count, element_type(result_type(use->owner, 0)));
}

bool end_output(Eval *eval, const Op *op, Datum *operands, const Output *output) {
  // An operand that is already outside its type is the fault of an earlier op.
  if (output->overflowed && operands_fit(op, operands) && !fits_once_cast(op, output) &&
      !fhe_may_wrap(op))
    eval_warning(eval, "overflow",
                 "gives %.0f, which is outside %" PRId64 " to %" PRId64
                 ", the range of its result type; what is computed from it may be wrong",
                 output->first_overflow, eint_min(output->type), eint_max(output->type));
  return eval_work(eval, output->count);
}

void cursor_start(Cursor *cursor, const int64_t *sizes, uint32_t rank) {
  cursor->rank = rank;
  cursor->sizes = sizes;
  memset(cursor->position, 0, rank * sizeof cursor->position[0]);
  for (uint32_t follower = 0; follower < MAX_FOLLOWERS; follower++) {
    memset(cursor->strides[follower], 0, rank * sizeof(size_t));
    cursor->offsets[follower] = 0;
  }
}

void cursor_broadcast(Cursor *cursor, uint32_t follower, const int64_t *sizes, uint32_t rank) {
  size_t stride = 1;
  for (uint32_t back = 1; back <= rank; back++) {
    size_t size = (size_t)sizes[rank - back];
    cursor->strides[follower][cursor->rank - back] = size == 1 ? 0 : stride;
    stride *= size;
  }
}

void cursor_start_permuted(Cursor *cursor, int64_t *sizes, const Type *type, const uint32_t *axes) {
  Cursor unpermuted;
  cursor_start(&unpermuted, type->shape, type->rank);
  cursor_broadcast(&unpermuted, 0, type->shape, type->rank);
  cursor_start(cursor, sizes, type->rank);
  for (uint32_t i = 0; i < type->rank; i++) {
    sizes[i] = type->shape[axes[i]];
    cursor->strides[0][i] = unpermuted.strides[0][axes[i]];
  }
}

void cursor_advance(Cursor *cursor) {
  for (uint32_t axis = cursor->rank; axis-- > 0;) {
    bool carries = ++cursor->position[axis] == cursor->sizes[axis];
    size_t steps = carries ? 1 - (size_t)cursor->sizes[axis] : 1;
    for (uint32_t follower = 0; follower < MAX_FOLLOWERS; follower++)
      cursor->offsets[follower] += steps * cursor->strides[follower][axis];
    if (!carries)
      return;
    cursor->position[axis] = 0;
  }
}
