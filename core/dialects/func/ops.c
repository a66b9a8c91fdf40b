#include "dialects/func/func.h"

const Dialect func_dialect = {.name = "func"};
