// Serves one request natively, for sanitizers and debuggers. The source is standard input:
//   request compile pipeline=cse < x.mlir
//   request run mode=clear 'inputs=[[1, 2], 3]' < x.mlir
// Prints the attachments, then the JSON. Each further command, after a lone `+`, is one more
// request.
#include "driver/request.h"

#include <stdio.h>

static Buffer read_input(void) {
  enum { CHUNK = 1 << 16 };
  Buffer input = {0};
  for (size_t read; (read = fread(buffer_reserve(&input, CHUNK), 1, CHUNK, stdin));)
    input.length += (uint32_t)read;
  return input;
}

static bool print_reply(Reply *reply) {
  VEC_FOR_EACH (attachment, &reply->attachments)
    printf("%.*s", TEXT_ARGS(*attachment));
  buffer_char(&reply->json.buffer, 0);
  puts(reply->json.buffer.data);
  return strstr(reply->json.buffer.data, "\"ok\":true") != NULL;
}

int main(int count, char **arguments) {
  Buffer source = read_input();
  Core *core = core_create(2);
  bool ok = count > 1;
  for (int i = 1; i < count; i++) {
    Request request = {0};
    request_set(&request, "command", text_of(arguments[i]));
    request_set(&request, "source", buffer_view(&source));
    while (++i < count && strchr(arguments[i], '=')) {
      char *value = strchr(arguments[i], '=');
      *value++ = 0;
      request_set(&request, arguments[i], text_of(value));
    }
    request_set(&request, "pipeline", text_of("fhe-pipeline")); // the first of a name counts
    Reply reply = core_serve(core, &request);
    ok &= print_reply(&reply);
    reply_free(&reply);
  }
  core_destroy(core);
  buffer_free(&source);
  return !ok;
}
