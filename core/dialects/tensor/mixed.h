// Lists of indices of which some are constants, kept in an `array<i64>` property, and the others
// operands, for which the array holds DYNAMIC_SIZE: `[0, %i, 4]`.
#pragma once

#include "ir/op.h"

typedef struct {
  Value *value;     // NULL for a constant
  int64_t constant; // DYNAMIC_SIZE for a value
} Mixed;

static inline Mixed mixed_constant(int64_t constant) { return (Mixed){NULL, constant}; }
static inline Mixed mixed_value(Value *value) { return (Mixed){value, DYNAMIC_SIZE}; }
