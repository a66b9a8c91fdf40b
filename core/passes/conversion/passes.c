#include "passes/conversion/conversion_passes.h"

const PassDef *const conversion_passes[] = {&reconcile_casts_pass, &complex_to_pairs_pass, NULL};
