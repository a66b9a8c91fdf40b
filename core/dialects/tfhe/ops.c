#include "dialects/tfhe/tfhe.h"

const Dialect tfhe_dialect = {.name = "TFHE"};
