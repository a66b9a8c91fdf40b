// An op that needs evaluation keys, with its attributes decoded: what its plan leaves for its run.
#pragma once

#include "dialects/tfhe/lwe.h"

typedef struct {
  LweOperation operation;
  int64_t poly_size;     // UNCHOSEN if any will do
  TfheResidues residues; // that a WoP-PBS reads
  TableForm table_form;  // of a wide lookup
  uint32_t refinement;   // of a bootstrap, as in TfheTables
  bool factored, paired;
  // The rest is unset in a clear run, which needs no key to have been chosen.
  TfheParameters parameters;
  TfheKeySpec spec;            // of a keyswitch or a bootstrap
  uint32_t key;                // the number of that key, or of a WoP-PBS's bootstrap key
  uint32_t keyswitch, packing; // of its other two
  uint32_t input_dimension, output_dimension;
} KeyedOp;
