#include "passes/user/user.h"

const PassDef *const user_passes[] = {&apply_patterns_pass, &apply_conversion_pass, NULL};
