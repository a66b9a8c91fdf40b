// The options that the passes on the greedy driver share.
#pragma once

#include "passes/pass.h"
#include "rewrite/greedy.h"

// clang-format off
#define GREEDY_OPTIONS(top_down, simplification)                                                   \
  {"top-down", OPTION_BOOL, top_down, "Visits ops in the order of the text, and not in reverse."}, \
  {"region-simplify", OPTION_CHOICE, simplification,                                               \
   "`normal` erases unreachable blocks and dead arguments; `aggressive` also merges equal "        \
   "blocks. `true` and `false` are MLIR 16's words for `normal` and `disabled`.",                  \
   "disabled|normal|aggressive|true|false"},                                                       \
  {"max-iterations", OPTION_INTEGER, "10", "Rounds over the IR; -1 for no limit."},                \
  {"max-num-rewrites", OPTION_INTEGER, "-1", "Rewrites in one round; -1 for no limit."},           \
  {"test-convergence", OPTION_BOOL, "false", "Makes reaching a limit an error."},                  \
  {"disable-patterns", OPTION_LIST, "", "The names of patterns to leave out."},                    \
  {"enable-patterns", OPTION_LIST, "", "The names of the only patterns to apply."}
// clang-format on

// Leaves the patterns to the caller. A limit of 0 means that there is nothing to do. False after an
// error.
bool read_greedy_options(const Pass *pass, GreedyConfig *config);
// Those of `all` that `enable-patterns` and `disable-patterns` allow: a list in the context's
// arena, and its length. NULL after an error, which calls an unknown name a `noun`.
Pattern *enabled_patterns(const Pass *pass, const PatternRows *all, const char *noun,
                          uint32_t *count);
