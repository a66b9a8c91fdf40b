// Narrows a long list of patterns for one kind of op to those that can match a given op. Patterns
// that share a root mostly differ in a producer's name, an attribute or a type, so one look at that
// place and one hash lookup replace an attempt for each.
#pragma once

#include "rewrite/pattern.h"

typedef struct Decision Decision;

// A zeroed Dispatch is ready.
typedef struct {
  Arena arena;
  Map by_list;
  VEC(Decision *) splits;
} Dispatch;

// Both lists end with NULL and are in the same order. Not for a conversion, whose patterns see
// other operands.
const Pattern *const *narrow_patterns(Dispatch *dispatch, const Pattern *const *patterns, Op *op);
void dispatch_free(Dispatch *dispatch);
