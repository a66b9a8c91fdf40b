#include "dialects/fhe/fhe.h"

const TypeDef fhe_eint_def = {.name = "FHE.eint"}, fhe_esint_def = {.name = "FHE.esint"},
              fhe_ebool_def = {.name = "FHE.ebool"};
