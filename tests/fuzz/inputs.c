// Any bytes as the inputs of a function with every kind of argument.
#include "harness.h"

static const char source[] =
    "!a = tensor<2x!FHE.esint<4>>\n"
    "func.func @main(%a: !a, %b: i64, %c: tensor<?x?xi8>, %d: f16, %e: complex<f32>,\n"
    "    %f: !FHE.ebool) -> (!a, i64, tensor<?x?xi8>, f16, complex<f32>, !FHE.ebool) {\n"
    "  return %a, %b, %c, %d, %e, %f : !a, i64, tensor<?x?xi8>, f16, complex<f32>, !FHE.ebool\n"
    "}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_request("run",
               FIELDS({"source", text_of(source)}, {"mode", text_of("clear")},
                      {"inputs", {(const char *)data, (uint32_t)size}}),
               NULL);
  return 0;
}
