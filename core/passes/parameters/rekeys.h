// The keyswitches between big keys, which tfhe/model/rekey.h describes, as ops.
#pragma once

#include "rewrite/rewriter.h"

// Whether the op is a bootstrap whose results are only used one by one.
bool can_rekey(const Op *lookup);
// Gives the results of such a bootstrap the input key of `key`, and switches each to its output
// key.
void add_rekey(Rewriter *rw, Op *lookup, Attr *key);
// Takes out those that an earlier choice of keys put in. False after an error.
bool remove_rekeys(Rewriter *rw, Op *root);
