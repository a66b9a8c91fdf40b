// Pieces of the linalg.generic ops that the FHE passes build.
#pragma once

#include "dialects/linalg/linalg.h"
#include "passes/fhe/build.h"

static inline AffineExpr *loop_index(Context *context, uint32_t loop) {
  return affine_leaf(context, AFFINE_DIM, loop);
}

// Along the height (0) or width (1): result loop * stride + kernel loop * dilation.
AffineExpr *window_subscript(Context *context, const Window *window, uint32_t direction,
                             uint32_t result_loop, uint32_t kernel_loop);
// Subscripts for `rank` axes of these sizes, broadcast against the loops that end at `end_loop`.
void broadcast_subscripts(Context *context, AffineExpr **subscripts, const int64_t *sizes,
                          uint32_t rank, uint32_t end_loop);
// From the indices of a tensor of rank `result_rank` to those of one that is broadcast to it.
Attr *broadcast_map(Context *context, const Type *type, uint32_t result_rank);
// A tensor of `type`, whose element at each index is the input's at `map` of that index.
Value *build_copy(Rewriter *rw, Type *type, Value *input, Attr *map);
