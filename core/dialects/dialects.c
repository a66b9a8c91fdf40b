#include "dialects/dialects.h"

const Dialect *const all_dialects[] = {
    [DIALECT_BUILTIN] = &builtin_dialect,
    [DIALECT_FUNC] = &func_dialect,
    [DIALECT_ARITH] = &arith_dialect,
    [DIALECT_COMPLEX] = &complex_dialect,
    [DIALECT_CF] = &cf_dialect,
    [DIALECT_SCF] = &scf_dialect,
    [DIALECT_TENSOR] = &tensor_dialect,
    [DIALECT_BUFFERIZATION] = &bufferization_dialect,
    [DIALECT_AFFINE] = &affine_dialect,
    [DIALECT_LINALG] = &linalg_dialect,
    [DIALECT_FHE] = &fhe_dialect,
    [DIALECT_FHELINALG] = &fhelinalg_dialect,
    [DIALECT_TRACING] = &tracing_dialect,
    [DIALECT_TFHE] = &tfhe_dialect,
    [DIALECT_CONCRETE] = &concrete_dialect,
    NULL,
};
