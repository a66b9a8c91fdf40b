// The shape rules of FHELinalg.
#include "dialects/fhelinalg/hooks.h"
#include "ir/dense.h"
#include "ir/spelling.h"

#include <inttypes.h>

typedef struct {
  uint32_t rank;
  int64_t sizes[MAX_RANK];
} Shape;

static Shape leading_axes(const Type *type, uint32_t rank) {
  Shape shape = {.rank = rank};
  for (uint32_t i = 0; i < rank; i++)
    shape.sizes[i] = type->shape[i];
  return shape;
}

// `reason` completes "result must have type T, ...".
static bool check_shape(Context *context, Op *op, const char *what, Type *actual,
                        const Shape *shape, const char *reason) {
  Type *expected = tensor_type(context, shape->sizes, shape->rank, element_type(actual));
  return same_shape(actual, expected) ||
         op_error(context, op, "%s must have type '%s', %s, but has '%s'", what,
                  type_text(context, expected), reason, type_text(context, actual));
}

static bool check_result_shape(Context *context, Op *op, const Shape *shape, const char *reason) {
  return check_shape(context, op, "result", result_type(op, 0), shape, reason);
}

static bool check_result_element(Context *context, Op *op, uint32_t operand) {
  Type *element = element_type(operand_type(op, operand)), *result = result_type(op, 0)->element;
  return element == result ||
         op_error(context, op,
                  "operand #%u and the result must have the same element type, but have '%s' and "
                  "'%s'",
                  operand, type_text(context, element), type_text(context, result));
}

static bool check_axis(Context *context, Op *op, int64_t axis, uint32_t rank) {
  return (axis >= 0 && axis < rank) ||
         op_error(context, op, "axis %" PRId64 " does not exist in a tensor of rank %u", axis,
                  rank);
}

// Broadcasts the two operands against each other, but for their last `skipped` axes.
static bool broadcast_operands(Context *context, Op *op, uint32_t skipped, Shape *shape) {
  Type *a = operand_type(op, 0), *b = operand_type(op, 1);
  uint32_t rank = MAX(a->rank, b->rank);
  shape->rank = rank - skipped;
  for (uint32_t back = skipped + 1; back <= rank; back++) {
    int64_t x = back <= a->rank ? size_from_end(a, back) : 1;
    int64_t y = back <= b->rank ? size_from_end(b, back) : 1;
    if (x != y && x != 1 && y != 1)
      return op_error(context, op,
                      "operands cannot be broadcast together: axis %u of '%s' has size %" PRId64
                      ", and axis %u of '%s' has size %" PRId64,
                      a->rank - back, type_text(context, a), x, b->rank - back,
                      type_text(context, b), y);
    shape->sizes[rank - back] = x == 1 ? y : x;
  }
  return true;
}

bool fhelinalg_verify_binary(Context *context, Op *op) {
  Shape shape;
  return fhe_verify_same_operands(context, op) && broadcast_operands(context, op, 0, &shape) &&
         check_result_shape(context, op, &shape, "the broadcast of the operands' shapes");
}

bool fhelinalg_verify_mapped_lookup(Context *context, Op *op) {
  Type *input = operand_type(op, 0);
  Shape shape = leading_axes(input, input->rank);
  return fhe_verify_tables(context, op) &&
         check_shape(context, op, "the map", operand_type(op, 2), &shape,
                     "with a table number for each input element");
}

bool fhelinalg_verify_dot(Context *context, Op *op) {
  int64_t a = operand_type(op, 0)->shape[0], b = operand_type(op, 1)->shape[0];
  if (a != b)
    return op_error(context, op,
                    "operands must have the same length, but have %" PRId64 " and %" PRId64, a, b);
  return op->kind == FHELINALG_DOT_EINT_INT ? fhe_verify_same_types(context, op)
                                            : fhe_verify_same_operands(context, op);
}

bool fhelinalg_verify_matmul(Context *context, Op *op) {
  Type *a = operand_type(op, 0), *b = operand_type(op, 1);
  if (a->rank == 0 || b->rank == 0)
    return op_error(context, op, "operand #%d must have at least one axis", a->rank != 0);
  if (a->rank == 1 && b->rank == 1)
    return op_error(context, op,
                    "needs an operand of rank 2 or more; two vectors take a dot product op");
  uint32_t a_axis = a->rank - 1, b_axis = b->rank == 1 ? 0 : b->rank - 2;
  if (a->shape[a_axis] != b->shape[b_axis])
    return op_error(context, op,
                    "inner sizes must match, but axis %u of '%s' has size %" PRId64
                    " and axis %u of '%s' has size %" PRId64,
                    a_axis, type_text(context, a), a->shape[a_axis], b_axis, type_text(context, b),
                    b->shape[b_axis]);
  Shape shape;
  if (!fhe_verify_same_operands(context, op) || !broadcast_operands(context, op, 2, &shape))
    return false;
  if (a->rank > 1)
    shape.sizes[shape.rank++] = size_from_end(a, 2);
  if (b->rank > 1)
    shape.sizes[shape.rank++] = size_from_end(b, 1);
  return check_result_shape(context, op, &shape, "the shape of the matrix product");
}

static bool check_listed_axes(Context *context, Op *op) {
  const Attr *axes = fhelinalg_listed_axes(op);
  for (uint32_t i = 0; axes && i < axes->count; i++)
    if (!check_axis(context, op, attr_integer(axes->items[i]), operand_type(op, 0)->rank))
      return false;
  return true;
}

bool fhelinalg_verify_sum(Context *context, Op *op) {
  if (!fhe_verify_same_types(context, op) || !check_listed_axes(context, op))
    return false;
  Type *input = operand_type(op, 0), *result = result_type(op, 0);
  uint32_t summed = fhelinalg_summed_axes(op);
  bool keep_dims = op_integer(op, "keep_dims", false);
  Shape shape = {0};
  for (uint32_t i = 0; i < input->rank; i++)
    if (!(summed >> i & 1) || keep_dims)
      shape.sizes[shape.rank++] = summed >> i & 1 ? 1 : input->shape[i];
  if (shape.rank == 0)
    return result->rank == 0 ||
           op_error(context, op,
                    "result must be the scalar '%s', as all axes are summed, but is '%s'",
                    type_text(context, input->element), type_text(context, result));
  return check_result_shape(context, op, &shape,
                            keep_dims ? "with size 1 on each summed axis"
                                      : "without the summed axes");
}

static bool check_length(Context *context, Op *op, const char *name, int64_t length) {
  const Attr *attr = op_attr(op, name);
  return !attr || (attr->type->rank == 1 && attr->type->shape[0] == length) ||
         op_error(context, op, "'%s' must be a list of %" PRId64 " numbers, but has type '%s'",
                  name, length, type_text(context, attr->type));
}

static bool check_positive_pair(Context *context, Op *op, const char *name) {
  if (!check_length(context, op, name, 2))
    return false;
  int64_t least = MIN(fhelinalg_window_number(op, name, 0), fhelinalg_window_number(op, name, 1));
  return least >= 1 ||
         op_error(context, op, "'%s' must be at least 1, but holds %" PRId64, name, least);
}

// The result has one element for each place of the window in the input.
static bool check_window(Context *context, Op *op, int64_t channels) {
  if (!check_positive_pair(context, op, "strides") ||
      !check_positive_pair(context, op, "dilations"))
    return false;
  Type *input = operand_type(op, 0);
  Window window = fhelinalg_window(op);
  Shape shape = {4, {input->shape[0], channels}};
  for (uint32_t i = 0; i < 2; i++) {
    int64_t size = input->shape[2 + i], reach;
    if (window.size[i] < 1)
      return op_error(context, op, "the kernel must not be empty");
    if (__builtin_mul_overflow(window.dilation[i], window.size[i] - 1, &reach) || reach >= size)
      return op_error(context, op,
                      "a kernel of %s %" PRId64 " with dilation %" PRId64
                      " does not fit in the input's %" PRId64,
                      i ? "width" : "height", window.size[i], window.dilation[i], size);
    shape.sizes[2 + i] = (size - reach - 1) / window.stride[i] + 1;
  }
  return check_result_shape(context, op, &shape,
                            "which follows from the input, kernel, strides and dilations");
}

static bool check_no_padding(Context *context, Op *op) {
  const Attr *padding = op_attr(op, "padding");
  if (!check_length(context, op, "padding", 4))
    return false;
  for (uint32_t i = 0; padding && i < 4; i++)
    if (dense_integer(padding, i))
      return op_error(context, op,
                      "'padding' must be all 0, but holds %" PRId64
                      "; insert the input into a larger FHE.zero_tensor instead",
                      dense_integer(padding, i));
  return true;
}

bool fhelinalg_verify_conv2d(Context *context, Op *op) {
  Type *weight = operand_type(op, 1);
  int64_t groups = op_integer(op, "group", 1);
  int64_t channels = operand_type(op, 0)->shape[1], filters = weight->shape[0];
  if (groups < 1)
    return op_error(context, op, "'group' must be at least 1, but is %" PRId64, groups);
  if (weight->shape[1] != channels / groups)
    return op_error(context, op,
                    "the weight must have %" PRId64 " channels (the input's %" PRId64
                    " over %" PRId64 " groups), but has %" PRId64,
                    channels / groups, channels, groups, weight->shape[1]);
  if (filters % groups)
    return op_error(context, op,
                    "the number of filters, %" PRId64 ", must be a multiple of 'group', %" PRId64,
                    filters, groups);
  if (op->operand_count == 3 && !check_shape(context, op, "the bias", operand_type(op, 2),
                                             &(Shape){1, {filters}}, "one number for each filter"))
    return false;
  return check_no_padding(context, op) && check_window(context, op, filters);
}

bool fhelinalg_verify_maxpool2d(Context *context, Op *op) {
  return fhe_verify_same_types(context, op) && check_positive_pair(context, op, "kernel_shape") &&
         check_window(context, op, operand_type(op, 0)->shape[1]);
}

static bool check_joinable(Context *context, Op *op, uint32_t operand, uint32_t axis) {
  Type *input = operand_type(op, operand), *result = result_type(op, 0);
  if (input->rank != result->rank)
    return op_error(context, op, "operand #%u has rank %u, but the result has rank %u", operand,
                    input->rank, result->rank);
  for (uint32_t i = 0; i < input->rank; i++)
    if (i != axis && input->shape[i] != result->shape[i])
      return op_error(context, op,
                      "operand #%u has size %" PRId64 " on axis %u, but the result has %" PRId64
                      "; only the joined axis %u may differ",
                      operand, input->shape[i], i, result->shape[i], axis);
  return check_result_element(context, op, operand);
}

bool fhelinalg_verify_concat(Context *context, Op *op) {
  Type *result = result_type(op, 0);
  int64_t axis = op_integer(op, "axis", 0);
  if (op->operand_count == 0)
    return op_error(context, op, "needs at least one operand");
  if (!check_axis(context, op, axis, result->rank))
    return false;
  Shape shape = leading_axes(result, result->rank);
  int64_t *total = &shape.sizes[axis];
  *total = 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (!check_joinable(context, op, i, (uint32_t)axis))
      return false;
    if (__builtin_add_overflow(*total, operand_type(op, i)->shape[axis], total))
      return op_error(context, op, "the sizes on the joined axis add up to more than 2^63");
  }
  return check_result_shape(context, op, &shape, "with the operands' total on the joined axis");
}

bool fhelinalg_verify_transpose(Context *context, Op *op) {
  Type *input = operand_type(op, 0);
  const Attr *listed = fhelinalg_listed_axes(op);
  if (listed && listed->count != input->rank)
    return op_error(context, op, "'axes' must list all %u axes of the operand, but lists %u",
                    input->rank, listed->count);
  if (!check_result_element(context, op, 0) || !check_listed_axes(context, op))
    return false;
  uint32_t axes[MAX_RANK], seen = 0;
  fhelinalg_permutation(axes, op);
  Shape shape = {.rank = input->rank};
  for (uint32_t i = 0; i < input->rank; i++) {
    if (seen >> axes[i] & 1)
      return op_error(context, op, "'axes' must be a permutation, but lists %u twice", axes[i]);
    seen |= UINT32_C(1) << axes[i];
    shape.sizes[i] = input->shape[axes[i]];
  }
  return check_result_shape(context, op, &shape, "the operand's with its axes permuted");
}

bool fhelinalg_verify_from_element(Context *context, Op *op) {
  if (is_shaped(operand_type(op, 0)))
    return op_error(context, op, "operand must be a scalar, but is '%s'",
                    type_text(context, operand_type(op, 0)));
  return check_result_element(context, op, 0) &&
         check_result_shape(context, op, &(Shape){1, {1}}, "holding just the operand");
}

bool fhelinalg_verify_broadcast(Context *context, Op *op) {
  Type *input = operand_type(op, 0), *result = result_type(op, 0);
  if (input->rank > result->rank)
    return op_error(context, op, "cannot drop axes, but the operand has rank %u and the result %u",
                    input->rank, result->rank);
  for (uint32_t back = 1; back <= input->rank; back++) {
    int64_t from = size_from_end(input, back), to = size_from_end(result, back);
    if (from != to && from != 1)
      return op_error(context, op,
                      "can only stretch a size of 1, but axis %u of the operand has size %" PRId64
                      " and the result's has %" PRId64,
                      input->rank - back, from, to);
  }
  return check_result_element(context, op, 0);
}

// `picked` holds one element for each position that the indices name.
static bool check_indices(Context *context, Op *op, const char *what, Type *picked) {
  Type *input = operand_type(op, 0), *indices = operand_type(op, 1);
  if (input->rank == 0)
    return op_error(context, op, "the input must have at least one axis");
  if (input->rank > 1 && (indices->rank == 0 || size_from_end(indices, 1) != input->rank))
    return op_error(context, op,
                    "the last size of the indices must be %u, the input's rank, but they have type "
                    "'%s'",
                    input->rank, type_text(context, indices));
  Shape shape = leading_axes(indices, indices->rank - (input->rank > 1));
  return check_shape(context, op, what, picked, &shape, "with one element for each index");
}

bool fhelinalg_verify_fancy_index(Context *context, Op *op) {
  return check_result_element(context, op, 0) &&
         check_indices(context, op, "result", result_type(op, 0));
}

bool fhelinalg_verify_fancy_assign(Context *context, Op *op) {
  return check_result_element(context, op, 0) && check_result_element(context, op, 2) &&
         fhe_verify_same_shape(context, op) &&
         check_indices(context, op, "the values operand", operand_type(op, 2));
}
