#include "dialects/tracing/tracing.h"

const Dialect tracing_dialect = {.name = "Tracing"};
