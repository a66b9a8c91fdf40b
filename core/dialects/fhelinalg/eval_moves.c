// The meaning of the ops that only move elements, which may be of any type.
#include "dialects/fhe/word.h"
#include "dialects/fhelinalg/hooks.h"

#include <inttypes.h>

static void copy_elements(Datum *to, size_t to_index, Datum *from, size_t from_index,
                          size_t count) {
  size_t words = datum_element_words(to);
  memcpy(datum_words(to) + to_index * words, datum_words(from) + from_index * words,
         count * words * sizeof(uint64_t));
}

bool fhelinalg_eval_concat(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Type *type = result_type(op, 0);
  if (!eval_allocate(eval, type, results))
    return false;
  size_t row_count = 1, total = datum_count(results);
  for (int64_t axis = op_integer(op, "axis", 0); axis-- > 0;)
    row_count *= (size_t)type->shape[axis];
  for (size_t row = 0, next = 0; next < total; row++)
    for (uint32_t i = 0; i < op->operand_count; i++) {
      size_t length = datum_count(&operands[i]) / row_count;
      copy_elements(results, next, &operands[i], row * length, length);
      next += length;
    }
  return eval_work(eval, total);
}

// Each result element is the operand's at the cursor's first follower.
static bool copy_along(Eval *eval, Op *op, Cursor *cursor, Datum *operand, Datum *result) {
  if (!eval_allocate(eval, result_type(op, 0), result))
    return false;
  for (size_t i = 0; i < datum_count(result); i++, cursor_advance(cursor))
    copy_elements(result, i, operand, cursor->offsets[0], 1);
  return eval_work(eval, datum_count(result));
}

bool fhelinalg_eval_transpose(Eval *eval, Op *op, Datum *operands, Datum *results) {
  uint32_t axes[MAX_RANK];
  int64_t sizes[MAX_RANK];
  Cursor cursor;
  fhelinalg_permutation(axes, op);
  cursor_start_permuted(&cursor, sizes, operand_type(op, 0), axes);
  return copy_along(eval, op, &cursor, operands, results);
}

bool fhelinalg_eval_broadcast(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Type *input = operand_type(op, 0), *result = result_type(op, 0);
  Cursor cursor;
  cursor_start(&cursor, result->shape, result->rank);
  cursor_broadcast(&cursor, 0, input->shape, input->rank);
  return copy_along(eval, op, &cursor, operands, results);
}

// The input element at the position that is number `i` in the indices.
static bool locate(Eval *eval, const Op *op, Datum *operands, size_t i, size_t *element) {
  const Type *input = operand_type(op, 0);
  const uint64_t *coordinates = datum_words(&operands[1]) + i * input->rank;
  *element = 0;
  for (uint32_t axis = 0; axis < input->rank; axis++) {
    if (coordinates[axis] >= (uint64_t)input->shape[axis])
      return eval_error(eval, "index %" PRId64 " is out of bounds for axis %u, of size %" PRId64,
                        (int64_t)coordinates[axis], axis, input->shape[axis]);
    *element = *element * (size_t)input->shape[axis] + (size_t)coordinates[axis];
  }
  return true;
}

bool fhelinalg_eval_fancy_index(Eval *eval, Op *op, Datum *operands, Datum *results) {
  if (!eval_allocate(eval, result_type(op, 0), results))
    return false;
  for (size_t i = 0, element; i < datum_count(results); i++) {
    if (!locate(eval, op, operands, i, &element))
      return false;
    copy_elements(results, i, operands, element, 1);
  }
  return eval_work(eval, datum_count(results));
}

bool fhelinalg_eval_fancy_assign(Eval *eval, Op *op, Datum *operands, Datum *results) {
  if (!eval_take_writable(eval, operands, results))
    return false;
  for (size_t i = 0, element; i < datum_count(&operands[2]); i++) {
    if (!locate(eval, op, operands, i, &element))
      return false;
    copy_elements(results, element, &operands[2], i, 1);
  }
  return eval_work(eval, datum_count(&operands[2]));
}
