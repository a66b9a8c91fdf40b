#include "dialects/fhe/fhe.h"

const Dialect fhe_dialect = {.name = "FHE"};
