#include "dialects/cf/cf.h"

const Dialect cf_dialect = {.name = "cf"};
