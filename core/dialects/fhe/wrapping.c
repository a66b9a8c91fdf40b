// Tells a value that wraps around on purpose from one that overflows.
#include "dialects/fhelinalg/fhelinalg.h"
#include "dialects/func/func.h"
#include "dialects/tensor/tensor.h"
#include "ir/symbols.h"

bool moves_elements(const Op *op) {
  switch (op->kind) {
  case TENSOR_EXTRACT:
  case TENSOR_INSERT:
  case TENSOR_EXTRACT_SLICE:
  case TENSOR_INSERT_SLICE:
  case TENSOR_FROM_ELEMENTS:
  case TENSOR_SPLAT:
  case TENSOR_CAST:
  case TENSOR_RESHAPE:
  case TENSOR_COLLAPSE_SHAPE:
  case TENSOR_EXPAND_SHAPE:
  case TENSOR_CONCAT:
  case FHE_CHANGE_PARTITION:
  case FHELINALG_CONCAT:
  case FHELINALG_TRANSPOSE:
  case FHELINALG_FROM_ELEMENT:
  case FHELINALG_BROADCAST:
  case FHELINALG_FANCY_INDEX:
  case FHELINALG_FANCY_ASSIGN:
    return true;
  default:
    return false;
  }
}

bool is_sign_cast(const Op *op) {
  OpKind kind = fhe_scalar_kind(op->kind);
  return kind == FHE_TO_SIGNED || kind == FHE_TO_UNSIGNED;
}

// The low bits of its result follow from the low bits of its operands.
static bool is_modular(const Op *op) {
  switch (fhe_scalar_kind(op->kind)) {
  case FHE_ADD_EINT_INT:
  case FHE_ADD_EINT:
  case FHE_SUB_EINT_INT:
  case FHE_SUB_INT_EINT:
  case FHE_SUB_EINT:
  case FHE_NEG_EINT:
  case FHE_MUL_EINT_INT:
  case FHE_REINTERPRET_PRECISION:
  case FHELINALG_DOT_EINT_INT:
  case FHELINALG_MATMUL_EINT_INT:
  case FHELINALG_MATMUL_INT_EINT:
  case FHELINALG_SUM:
    return true;
  default:
    return is_sign_cast(op) || moves_elements(op);
  }
}

// Its lowering is exact only for operands inside their type.
static bool is_product_or_maximum(const Op *op) {
  OpKind kind = fhe_scalar_kind(op->kind);
  return kind == FHE_MUL_EINT || kind == FHE_MAX_EINT || kind == FHELINALG_DOT_EINT_EINT ||
         kind == FHELINALG_MATMUL_EINT_EINT || kind == FHELINALG_MAXPOOL2D;
}

// Who reads its operands next is out of a short search's sight.
static bool hands_on(const Op *op) {
  bool gives_outputs = op->kind == FUNC_RETURN && symbol_is_public(op_parent(op));
  return op->region_count || (op_has_trait(op, CALL | TERMINATOR) && !gives_outputs);
}

// Bit extraction takes a few ops, so a short search finds it and keeps the cost per op constant.
enum { MAX_USES_FOLLOWED = 64 };

// Arithmetic may wrap if nothing but `lsb` reads it. A sign cast only renames bits, so for it one
// such reader is enough, unless a product or a maximum may read it too.
bool fhe_may_wrap(const Op *op) {
  if (op_attr(op, FHE_WRAPS))
    return true;
  if (!is_modular(op))
    return false;
  const Value *queue[MAX_USES_FOLLOWED + 1] = {op_result(op, 0)};
  uint32_t queued = 1, followed = 0;
  bool read_by_lsb = false, read_otherwise = false;
  for (uint32_t next = 0; next < queued; next++)
    for (Use *use = queue[next]->uses; use && followed++ < MAX_USES_FOLLOWED; use = use->next) {
      if (is_product_or_maximum(use->owner) || hands_on(use->owner))
        return false;
      if (fhe_scalar_kind(use->owner->kind) == FHE_LSB)
        read_by_lsb = true;
      else if (is_modular(use->owner))
        queue[queued++] = op_result(use->owner, 0);
      else
        read_otherwise = true;
    }
  return read_by_lsb && (!read_otherwise || is_sign_cast(op));
}
