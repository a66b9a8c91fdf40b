// The hooks of the tensor dialect's rows.
#pragma once

#include "dialects/tensor/casts.h"
#include "dialects/tensor/shapes.h"
#include "eval/datum.h"
#include "rewrite/pattern.h"

// verify.c
bool tensor_verify_sizes(Context *context, Op *op);
bool tensor_verify_indices(Context *context, Op *op);
bool tensor_verify_slice(Context *context, Op *op);
bool tensor_verify_from_elements(Context *context, Op *op);
bool tensor_verify_generate(Context *context, Op *op);
bool tensor_verify_cast(Context *context, Op *op);
bool tensor_verify_bitcast(Context *context, Op *op);
bool tensor_verify_dim(Context *context, Op *op);
bool tensor_verify_reshape(Context *context, Op *op);
bool tensor_verify_regrouping(Context *context, Op *op);
bool tensor_verify_pad(Context *context, Op *op);
bool tensor_verify_concat(Context *context, Op *op);

// verify_gather.c
bool tensor_verify_gather(Context *context, Op *op);

// syntax.c
bool tensor_parse_expand_shape(Parser *parser, OpState *state);
void tensor_print_expand_shape(Printer *printer, Op *op);

// eval.c
bool tensor_eval_empty(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_extract(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_insert(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_from_elements(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_plan_elements(RunPlan *plan, Op *op);
bool tensor_eval_generate(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_splat(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_cast(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_dim(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_rank(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_reshape(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_collapse_shape(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_expand_shape(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_pad(Eval *eval, Op *op, Datum *operands, Datum *results);
// Gives every element of `tensor` the value of `scalar`.
void fill_tensor(Tensor *tensor, const Datum *scalar);
// Of this shape, which must agree with the result's type. Its words are unset.
bool allocate_result(Eval *eval, const Op *op, const int64_t *shape, Datum *result);
// Fills a mixed list from its constants and the operands at `values`. Returns those that follow.
const Datum *resolve_mixed(int64_t *list, const Attr *constants, const Datum *values);
bool index_error(Eval *eval, int64_t index, uint32_t axis, int64_t size);

// eval_slices.c
bool tensor_plan_slice(RunPlan *plan, Op *op);
bool tensor_eval_extract_slice(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_insert_slice(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_parallel_insert_slice(Eval *eval, Op *op, Datum *operands, Datum *results);
bool tensor_eval_concat(Eval *eval, Op *op, Datum *operands, Datum *results);

// fold.c
bool tensor_fold_extract(Fold *fold, Op *op);
bool tensor_fold_insert(Fold *fold, Op *op);
bool tensor_fold_extract_slice(Fold *fold, Op *op);
bool tensor_fold_insert_slice(Fold *fold, Op *op);
bool tensor_fold_from_elements(Fold *fold, Op *op);
bool tensor_fold_splat(Fold *fold, Op *op);
bool tensor_fold_cast(Fold *fold, Op *op);
bool tensor_fold_dim(Fold *fold, Op *op);
bool tensor_fold_rank(Fold *fold, Op *op);
bool tensor_fold_reshaping(Fold *fold, Op *op);
bool tensor_fold_pad(Fold *fold, Op *op);
bool tensor_fold_concat(Fold *fold, Op *op);

// canonicalize.c and canonicalize_shapes.c.
// The first serves every op that makes a tensor from its dynamic sizes.
extern const Pattern tensor_size_patterns[], tensor_extract_patterns[], tensor_slice_patterns[],
    tensor_cast_patterns[], tensor_dim_patterns[], tensor_collapse_patterns[],
    tensor_expand_patterns[], tensor_pad_patterns[], tensor_concat_patterns[];
