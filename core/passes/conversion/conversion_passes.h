// The passes of this folder.
#pragma once

#include "passes/pass.h"

extern const PassDef reconcile_casts_pass, complex_to_pairs_pass;
