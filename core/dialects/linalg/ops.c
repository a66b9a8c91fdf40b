#include "dialects/linalg/linalg.h"

const Dialect linalg_dialect = {.name = "linalg"};
