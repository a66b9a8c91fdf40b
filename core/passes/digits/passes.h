// The passes from wide integers to narrow FHE ops.
#pragma once

#include "passes/pass.h"

#define DIGIT_BITS_OPTION                                                                          \
  {"digit-bits", OPTION_INTEGER, "0",                                                              \
   "The bits of each digit of a wide integer, from 1 to 8; with 0, whichever is cheapest."}

#define INLINE_LOOKUPS_OPTION                                                                      \
  {"inline-lookups", OPTION_INTEGER, "4096",                                                       \
   "About how many lookups of wide ops are written out in place. More make a faster run and a "    \
   "slower compilation."}

extern const PassDef wide_compose_pass, wide_unroll_pass, wide_forward_elements_pass,
    wide_outline_pass, wide_to_digits_pass;

// About how many lookups a wide op becomes, or 0 for any other op.
double estimated_lookups(const Op *op);
