// The cost model: milliseconds on one core of the WebAssembly SIMD build.
#pragma once

#include "tfhe/parameters.h"

double tfhe_keygen_ms(const TfheKeySpec *key);
double tfhe_encrypt_ms(uint32_t dimension);
double tfhe_leveled_ms(uint32_t dimension);
double tfhe_keyswitch_ms(const TfheKeySpec *key);
double tfhe_bootstrap_ms(const TfheKeySpec *key);
double tfhe_wop_ms(const TfheParameters *parameters, const TfheResidues *residues,
                   uint32_t outputs);

// The blind rotations in one WoP-PBS.
uint32_t tfhe_wop_rotations(const TfheResidues *residues);
