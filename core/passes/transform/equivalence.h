// Whether two ops compute the same thing from the same values.
#pragma once

#include "ir/op.h"

// Locations are ignored, and so is the order of a commutative op's operands. Regions of several
// blocks are never equivalent.
bool ops_are_equivalent(const Op *a, const Op *b);

// Both are equal for equivalent ops, and leave out the op's regions.
uint32_t hash_op(const Op *op);
// For an op inside the regions that are compared, whose operands may be counterparts and not the
// same values. It knows a result by its op's `scratch`, which must be that op's place in its block.
uint32_t hash_nested_op(const Op *op);
