// Any bytes as a pipeline, over a program that gives every kind of pass some work.
#include "harness.h"

static const char source[] =
    "!e = !FHE.eint<3>\n"
    "func.func private @twice(%x: i4) -> i4 { %y = arith.addi %x, %x : i4 return %y : i4 }\n"
    "func.func @main(%x: tensor<2x!e>, %k: i4) -> !e {\n"
    "  %i = arith.constant 1 : index\n"
    "  %t = arith.constant dense<[0, 1, 4, 1, 0, 1, 4, 1]> : tensor<8xi64>\n"
    "  %y = \"FHELinalg.apply_lookup_table\"(%x, %t)\n"
    "      : (tensor<2x!e>, tensor<8xi64>) -> tensor<2x!e>\n"
    "  %z = tensor.extract %y[%i] : tensor<2x!e>\n"
    "  %m = \"FHE.max_eint\"(%z, %z) : (!e, !e) -> !e\n"
    "  %j = call @twice(%k) : (i4) -> i4\n"
    "  %r = \"FHE.add_eint_int\"(%m, %j) : (!e, i4) -> !e\n"
    "  return %r : !e\n"
    "}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_request(
      "compile",
      FIELDS({"source", text_of(source)}, {"pipeline", {(const char *)data, (uint32_t)size}}),
      NULL);
  return 0;
}
