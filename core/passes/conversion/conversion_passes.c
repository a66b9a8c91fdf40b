#include "passes/pass.h"

const PassDef *const conversion_passes[] = {NULL};
