#include "passes/greedy_options.h"

static RegionSimplification simplification_named(Text name) {
  if (text_is(name, "aggressive"))
    return SIMPLIFY_AGGRESSIVE;
  return text_is(name, "normal") || text_is(name, "true") ? SIMPLIFY_NORMAL : SIMPLIFY_DISABLED;
}

bool read_greedy_options(const Pass *pass, GreedyConfig *config) {
  *config = (GreedyConfig){
      .top_down = option_bool(pass, "top-down"),
      .simplification = simplification_named(option_text(pass, "region-simplify")),
      .max_iterations = option_integer(pass, "max-iterations"),
      .max_rewrites = option_integer(pass, "max-num-rewrites"),
      .must_converge = option_bool(pass, "test-convergence"),
  };
  return MIN(config->max_iterations, config->max_rewrites) >= NO_LIMIT ||
         error_at(pass->context, pass->loc, "a limit must be a count, or -1 for none");
}

static bool list_names(Text list, const char *name) {
  for (Text item; next_list_item(&list, &item);)
    if (text_is(item, name))
      return true;
  return false;
}

bool is_pattern_enabled(Text enabled, Text disabled, const char *name) {
  return (!enabled.length || list_names(enabled, name)) && !list_names(disabled, name);
}
