#include "dialects/dialects.h"

const Dialect builtin_dialect = {.name = "builtin"};
