#include "passes/pass.h"

const PassDef *const transform_passes[] = {NULL};
