// Evaluation of the tensor ops that do not copy slices. An element may be any number of words.
#include "eval/eval.h"
#include "dialects/tensor/hooks.h"
#include "ir/dense.h"

static bool check_sizes(Eval *eval, const int64_t *shape, uint32_t rank) {
  for (uint32_t axis = 0; axis < rank; axis++)
    if (shape[axis] < 0)
      return eval_error(eval, "size %lld of axis %u is negative", (long long)shape[axis], axis);
  return true;
}

// A shape that was only known at run time agrees with the result's type.
static bool check_result_shape(Eval *eval, const Op *op, const int64_t *shape, uint32_t rank) {
  const Type *type = result_type(op, 0);
  if (!type->unranked && type->rank != rank)
    return eval_error(eval, "gives a tensor of rank %u, not %u", rank, type->rank);
  for (uint32_t axis = 0; axis < type->rank; axis++)
    if (type->shape[axis] != DYNAMIC_SIZE && type->shape[axis] != shape[axis])
      return eval_error(eval, "gives size %lld along axis %u, not %lld", (long long)shape[axis],
                        axis, (long long)type->shape[axis]);
  return check_sizes(eval, shape, rank);
}

bool allocate_result(Eval *eval, const Op *op, const int64_t *shape, Datum *result) {
  const Type *type = result_type(op, 0);
  return check_result_shape(eval, op, shape, type->rank) &&
         eval_allocate_shaped(eval, type, shape, type->rank, result);
}

static bool allocate_sized(Eval *eval, const Op *op, const Datum *sizes, Datum *result) {
  const Type *type = result_type(op, 0);
  int64_t shape[MAX_RANK];
  for (uint32_t axis = 0; axis < type->rank; axis++)
    shape[axis] = type->shape[axis] == DYNAMIC_SIZE ? (int64_t)sizes++->bits : type->shape[axis];
  return allocate_result(eval, op, shape, result);
}

bool tensor_eval_empty(Eval *eval, Op *op, Datum *operands, Datum *results) {
  if (!allocate_sized(eval, op, operands, results))
    return false;
  memset(results->tensor->words, 0, datum_word_count(results) * sizeof(uint64_t));
  return true;
}

static bool locate(Eval *eval, const Tensor *tensor, const Datum *indices, size_t *position) {
  *position = 0;
  for (uint32_t axis = 0; axis < tensor->rank; axis++) {
    if (UNLIKELY(indices[axis].bits >= (uint64_t)tensor->shape[axis]))
      return index_error(eval, (int64_t)indices[axis].bits, axis, tensor->shape[axis]);
    *position = *position * (size_t)tensor->shape[axis] + (size_t)indices[axis].bits;
  }
  return true;
}

bool index_error(Eval *eval, int64_t index, uint32_t axis, int64_t size) {
  return eval_error(eval, "index %lld is out of range for axis %u, of size %lld", (long long)index,
                    axis, (long long)size);
}

bool tensor_eval_extract(Eval *eval, Op *op, Datum *operands, Datum *results) {
  size_t position;
  return locate(eval, operands[0].tensor, operands + 1, &position) &&
         eval_load_element(eval, operands[0].tensor, position, results);
}

bool tensor_eval_insert(Eval *eval, Op *op, Datum *operands, Datum *results) {
  size_t position;
  if (!locate(eval, operands[1].tensor, operands + 2, &position) ||
      !eval_take_writable(eval, &operands[1], results))
    return false;
  datum_store_element(results->tensor, position, &operands[0]);
  return true;
}

bool tensor_eval_from_elements(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Type *type = result_type(op, 0);
  if (op->operand_count == 1 && operands[0].tensor)
    return eval_reshape(eval, operands, type->shape, type->rank, results);
  if (!eval_allocate(eval, type, results))
    return false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    datum_store_element(results->tensor, i, &operands[i]);
  return true;
}

void fill_tensor(Tensor *tensor, const Datum *scalar) {
  for (size_t i = 0; i < tensor->count; i++)
    datum_store_element(tensor, i, scalar);
}

bool tensor_eval_splat(Eval *eval, Op *op, Datum *operands, Datum *results) {
  if (!allocate_sized(eval, op, operands + 1, results))
    return false;
  fill_tensor(results->tensor, operands);
  return true;
}

// A result whose elements come from the op's body, or for tensor.pad from a source if it has them.
typedef struct {
  Op *op;
  Tensor *result;
  const Tensor *source;
  const int64_t *low;
} Elements;

static bool copy_from_source(const Elements *elements, const Datum *indices, size_t position) {
  const Tensor *source = elements->source;
  size_t from = 0;
  for (uint32_t axis = 0; axis < source->rank; axis++) {
    uint64_t index = indices[axis].bits - (uint64_t)elements->low[axis];
    if (index >= (uint64_t)source->shape[axis])
      return false;
    from = from * (size_t)source->shape[axis] + (size_t)index;
  }
  size_t words = source->element_words;
  memcpy(elements->result->words + position * words, source->words + from * words,
         words * sizeof(uint64_t));
  return true;
}

static bool compute_element(Eval *eval, uint64_t position, void *data) {
  const Elements *elements = data;
  Tensor *result = elements->result;
  Datum *indices = eval_scratch_data(eval, result->rank + 1);
  size_t rest = (size_t)position;
  for (uint32_t axis = result->rank; axis-- > 0; rest /= (size_t)result->shape[axis])
    indices[axis] = datum_of_bits(rest % (size_t)result->shape[axis]);
  if (elements->source && copy_from_source(elements, indices, (size_t)position))
    return true;
  Datum *element = &indices[result->rank];
  if (!eval_region(eval, elements->op->regions, indices, element))
    return false;
  datum_store_element(result, (size_t)position, element);
  return true;
}

bool tensor_plan_elements(RunPlan *plan, Op *op) {
  plan_repeat(plan, result_type(op, 0)->element_count, true);
  return true;
}

bool tensor_eval_generate(Eval *eval, Op *op, Datum *operands, Datum *results) {
  return allocate_sized(eval, op, operands, results) &&
         eval_parallel(eval, results->tensor->count, compute_element,
                       &(Elements){op, results->tensor});
}

const Datum *resolve_mixed(int64_t *list, const Attr *constants, const Datum *values) {
  for (uint32_t i = 0; i < constants->count; i++) {
    list[i] = dense_integer(constants, i);
    if (list[i] == DYNAMIC_SIZE)
      list[i] = (int64_t)values++->bits;
  }
  return values;
}

bool tensor_eval_pad(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Tensor *source = operands[0].tensor;
  int64_t *low = eval_scratch(eval, 2 * sizeof *low * source->rank);
  int64_t *shape = low + source->rank;
  resolve_mixed(shape, op_attr(op, "static_high"),
                resolve_mixed(low, op_attr(op, "static_low"), operands + 1));
  for (uint32_t axis = 0; axis < source->rank; axis++)
    if (__builtin_add_overflow(shape[axis], low[axis], &shape[axis]) ||
        __builtin_add_overflow(shape[axis], source->shape[axis], &shape[axis]))
      return eval_error(eval, "the size of axis %u overflows", axis);
  return allocate_result(eval, op, shape, results) &&
         eval_parallel(eval, results->tensor->count, compute_element,
                       &(Elements){op, results->tensor, source, low});
}

bool tensor_eval_cast(Eval *eval, Op *op, Datum *operands, Datum *results) {
  *results = datum_take(operands);
  return check_result_shape(eval, op, results->tensor->shape, results->tensor->rank);
}

bool tensor_eval_dim(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Tensor *tensor = operands[0].tensor;
  if (operands[1].bits >= tensor->rank)
    return eval_error(eval, "axis %lld is out of range for a tensor of rank %u",
                      (long long)operands[1].bits, tensor->rank);
  *results = datum_of_bits((uint64_t)tensor->shape[operands[1].bits]);
  return true;
}

bool tensor_eval_rank(Eval *eval, Op *op, Datum *operands, Datum *results) {
  *results = datum_of_bits(operands[0].tensor->rank);
  return true;
}

bool tensor_eval_reshape(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Tensor *sizes = operands[1].tensor;
  if (sizes->count > MAX_RANK)
    return eval_error(eval, "gives a tensor of rank %zu; the limit is %d", sizes->count, MAX_RANK);
  uint32_t rank = (uint32_t)sizes->count;
  int64_t shape[MAX_RANK];
  for (size_t axis = 0; axis < rank; axis++)
    shape[axis] =
        sign_extend(sizes->words[axis * sizes->element_words], operand_type(op, 1)->element->width);
  return check_result_shape(eval, op, shape, rank) &&
         eval_reshape(eval, operands, shape, rank, results);
}

bool tensor_eval_collapse_shape(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Type *type = result_type(op, 0);
  if (has_static_shape(type))
    return eval_reshape(eval, operands, type->shape, type->rank, results);
  Reassociation groups;
  reassociation_of(&groups, op);
  int64_t shape[MAX_RANK];
  for (uint32_t group = 0; group < groups.count; group++)
    shape[group] = merged_size(operands[0].tensor->shape, &groups, group);
  return check_sizes(eval, shape, groups.count) &&
         eval_reshape(eval, operands, shape, groups.count, results);
}

bool tensor_eval_expand_shape(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Type *type = result_type(op, 0);
  if (has_static_shape(type) || !op_attr(op, "static_output_shape"))
    return eval_reshape(eval, operands, type->shape, type->rank, results);
  int64_t shape[MAX_RANK];
  resolve_mixed(shape, op_attr(op, "static_output_shape"), operands + 1);
  if (!check_result_shape(eval, op, shape, type->rank))
    return false;
  Reassociation groups;
  reassociation_of(&groups, op);
  for (uint32_t group = 0; group < groups.count; group++)
    if (merged_size(shape, &groups, group) != operands[0].tensor->shape[group])
      return eval_error(eval, "output_shape does not multiply to size %lld of axis %u",
                        (long long)operands[0].tensor->shape[group], group);
  return eval_reshape(eval, operands, shape, type->rank, results);
}
