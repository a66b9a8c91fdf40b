#include "passes/pass.h"

const PassDef *const loop_passes[] = {NULL};
