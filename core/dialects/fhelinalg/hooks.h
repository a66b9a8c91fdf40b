// The hooks that only FHELinalg's rows use.
#pragma once

#include "dialects/fhe/hooks.h"

bool fhelinalg_verify_binary(Context *context, Op *op);
bool fhelinalg_verify_mapped_lookup(Context *context, Op *op);
bool fhelinalg_verify_dot(Context *context, Op *op);
bool fhelinalg_verify_matmul(Context *context, Op *op);
bool fhelinalg_verify_sum(Context *context, Op *op);
bool fhelinalg_verify_conv2d(Context *context, Op *op);
bool fhelinalg_verify_maxpool2d(Context *context, Op *op);
bool fhelinalg_verify_concat(Context *context, Op *op);
bool fhelinalg_verify_transpose(Context *context, Op *op);
bool fhelinalg_verify_from_element(Context *context, Op *op);
bool fhelinalg_verify_broadcast(Context *context, Op *op);
bool fhelinalg_verify_fancy_index(Context *context, Op *op);
bool fhelinalg_verify_fancy_assign(Context *context, Op *op);

bool fhelinalg_eval_matmul(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_sum(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_conv2d(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_maxpool2d(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_concat(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_transpose(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_broadcast(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_fancy_index(Eval *eval, Op *op, Datum *operands, Datum *results);
bool fhelinalg_eval_fancy_assign(Eval *eval, Op *op, Datum *operands, Datum *results);
