// Concrete's Tracing dialect: prints from a running program.
#pragma once

#include "dialects/dialects.h"

enum {
  TRACING_TRACE_CIPHERTEXT = FIRST_KIND(DIALECT_TRACING),
  TRACING_TRACE_PLAINTEXT,
  TRACING_TRACE_MESSAGE,
};
