// Any bytes as IR. What is accepted must print as text that is accepted too.
#include "harness.h"

static bool reprint(Text source, bool generic, Buffer *printed) {
  return fuzz_request("compile",
                      FIELDS({"source", source}, {"allowUnregisteredDialects", text_of("true")},
                             {"generic", text_of(generic ? "true" : "false")}),
                      printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Buffer printed = {0};
  if (reprint((Text){(const char *)data, (uint32_t)size}, size % 2, &printed) &&
      !reprint(buffer_view(&printed), false, NULL) && !fuzz_was_cancelled())
    fatal("the printed IR cannot be read back:\n%.*s", TEXT_ARGS(printed));
  buffer_free(&printed);
  return 0;
}
