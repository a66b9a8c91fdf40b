#include "dialects/bufferization/bufferization.h"

const Dialect bufferization_dialect = {.name = "bufferization"};
