#include "passes/pass.h"

const PassDef *const tfhe_passes[] = {NULL};
