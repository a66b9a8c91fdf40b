#include "dialects/arith/arith.h"

const Dialect arith_dialect = {.name = "arith"};
