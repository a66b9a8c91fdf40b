// The complex dialect: the ops on complex numbers that can be written with arith on their parts.
#pragma once

#include "dialects/dialects.h"

enum {
  COMPLEX_CONSTANT = FIRST_KIND(DIALECT_COMPLEX), // `value` is an array: real, imaginary
  COMPLEX_CREATE,
  COMPLEX_RE,
  COMPLEX_IM,
  COMPLEX_ADD,
  COMPLEX_SUB,
  COMPLEX_MUL,
  COMPLEX_NEG,
  COMPLEX_CONJ,
  COMPLEX_EQ,
  COMPLEX_NEQ,
};
