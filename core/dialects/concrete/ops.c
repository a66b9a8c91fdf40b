#include "dialects/dialects.h"

const Dialect concrete_dialect = {.name = "Concrete"};
