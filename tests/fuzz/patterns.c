// Any bytes as patterns and conversions, then `// -----`, a pipeline on that line, and the IR.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Text source = {(const char *)data, (uint32_t)size};
  Text patterns = fuzz_take_until(&source, "// -----");
  Text pipeline = fuzz_take_until(&source, "\n");
  fuzz_request("compile",
               FIELDS({"source", source}, {"patterns", patterns}, {"pipeline", pipeline},
                      {"allowUnregisteredDialects", text_of("true")}),
               NULL);
  return 0;
}
