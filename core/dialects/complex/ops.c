#include "dialects/complex/complex.h"

const Dialect complex_dialect = {.name = "complex"};
