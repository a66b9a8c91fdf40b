#include "dialects/affine/affine.h"

const Dialect affine_dialect = {.name = "affine"};
