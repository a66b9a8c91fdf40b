#include "dialects/tensor/tensor.h"

const Dialect tensor_dialect = {.name = "tensor"};
