// What the generators of the kinds of key share.
#pragma once

#include "tfhe/key.h"
#include "tfhe/secret.h"

typedef struct {
  TfheKey *key;
  const TfheSecretKey *input, *output;
  TfheSeed seed; // of this key alone
  Pool *pool;
  Control *control;
} TfheKeygen;

// Reports the parts from `first` up to `end` as made, of `total`.
void tfhe_keygen_advance(const TfheKeygen *keygen, uint64_t first, uint64_t end, uint64_t total);

// Fills a bootstrap or packing key. False if memory runs out or the control is cancelled.
bool tfhe_fill_ring_key(const TfheKeygen *keygen);
