#include "passes/pass.h"

const PassDef *const fhe_passes[] = {NULL};
