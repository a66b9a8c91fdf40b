// The one bufferization op that stands in IR on tensors.
#pragma once

#include "dialects/dialects.h"

enum { BUFFERIZATION_ALLOC_TENSOR = FIRST_KIND(DIALECT_BUFFERIZATION) };
