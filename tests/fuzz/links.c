// Links are decoded in TypeScript. Each input goes to links.js, which answers with the coverage
// that guides libFuzzer, or dies of a finding.
#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[4096];

static FILE *start_decoder(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    fatal("cannot make a channel to Node");
  signal(SIGPIPE, SIG_IGN);
  // libFuzzer's timer must not cut a read short.
  struct sigaction on_timer;
  sigaction(SIGALRM, NULL, &on_timer);
  on_timer.sa_flags |= SA_RESTART;
  sigaction(SIGALRM, &on_timer, NULL);
  if (!fork()) {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execlp("node", "node", "tests/fuzz/links.js", NULL);
    _exit(1);
  }
  close(ends[1]);
  return fdopen(ends[0], "r");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static FILE *decoder;
  if (!decoder)
    decoder = start_decoder();
  Buffer line = {0};
  for (size_t i = 0; i < size; i++)
    buffer_format(&line, "%02x", data[i]);
  buffer_char(&line, '\n');
  if (write(fileno(decoder), line.data, line.length) < 0 ||
      !fread(counters, sizeof counters, 1, decoder))
    fatal("the decoder stopped");
  buffer_free(&line);
  return 0;
}
