#include "dialects/fhelinalg/fhelinalg.h"

const Dialect fhelinalg_dialect = {.name = "FHELinalg"};
