// A *rekey* is a keyswitch between big keys. It takes the result of a lookup from the key of the
// lookup's own set to that of the group into which it writes.
#pragma once

#include "tfhe/parameters.h"

// The key with the fewest levels that adds at most this variance, or the quietest if none does.
TfheKeySpec tfhe_cheapest_rekey(uint32_t from, uint32_t to, double variance);
