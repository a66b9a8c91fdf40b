#pragma once

#include "rewrite/rewriter.h"

// The verifier refuses an scf.parallel whose step is a constant that is not positive, and any pass
// that folds or inlines can make one, even where it never runs. Each becomes a failing cf.assert.
void replace_failing_loops(Rewriter *rw, Op *module);
