#include "dialects/scf/scf.h"

const Dialect scf_dialect = {.name = "scf"};
