// The stated limits. Input past one is refused with a diagnostic that names it.
#pragma once

#include <stdint.h>

#define MAX_SOURCE_BYTES (64 << 20)
#define MAX_NESTING 256
#define MAX_RANK 32
#define MAX_CALL_DEPTH 256
// Of one tensor that is evaluated or expanded. A splat that stays a splat may be any size.
#define MAX_TENSOR_BYTES (UINT64_C(1) << 30)
// Ops that one compilation may create, erased ones included.
#define MAX_OPS 10000000
#define DEFAULT_KEY_BUDGET_BYTES (UINT64_C(2) << 30)
