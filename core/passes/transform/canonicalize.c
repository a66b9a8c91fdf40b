#include "passes/transform/transform.h"
#include "rewrite/greedy.h"

typedef VEC(Pattern) PatternList;

static bool list_names(Text list, const char *name) {
  for (Text item; next_list_item(&list, &item);)
    if (text_is(item, name))
      return true;
  return false;
}

static void collect_patterns(const Context *context, PatternList *patterns) {
  for (uint32_t number = 0; context->dialects[number]; number++) {
    const Dialect *dialect = context->dialects[number];
    for (uint32_t row = 0; row < dialect->op_count; row++)
      for (const Pattern *own = dialect->ops[row].canonicalize; own && own->rewrite; own++) {
        VEC_PUSH(patterns, *own);
        VEC_LAST(patterns).root = FIRST_KIND(number) + row;
      }
  }
}

static bool check_names(Pass *pass, const PatternList *patterns, Text list) {
  for (Text item; next_list_item(&list, &item);) {
    bool known = false;
    VEC_FOR_EACH (pattern, patterns)
      known |= text_is(item, pattern_name(pass->context, pattern));
    if (!known)
      return error_at(pass->context, pass->loc, "there is no canonicalization pattern '%.*s'",
                      TEXT_ARGS(item));
  }
  return true;
}

// The ops' own patterns that the two lists allow; NULL after an error.
static const Pattern *filter_patterns(Pass *pass, Text enabled, Text disabled) {
  PatternList patterns = {0};
  collect_patterns(pass->context, &patterns);
  Pattern *kept = NULL;
  if (check_names(pass, &patterns, enabled) && check_names(pass, &patterns, disabled)) {
    kept = ARENA_ARRAY(&pass->context->arena, Pattern, patterns.count + 1);
    uint32_t count = 0;
    VEC_FOR_EACH (pattern, &patterns) {
      const char *name = pattern_name(pass->context, pattern);
      if ((!enabled.length || list_names(enabled, name)) && !list_names(disabled, name))
        kept[count++] = *pattern;
    }
  }
  VEC_FREE(&patterns);
  return kept;
}

static RegionSimplification simplification_named(Text name) {
  if (text_is(name, "aggressive"))
    return SIMPLIFY_AGGRESSIVE;
  return text_is(name, "normal") || text_is(name, "true") ? SIMPLIFY_NORMAL : SIMPLIFY_DISABLED;
}

static bool run_canonicalize(Pass *pass) {
  Text enabled = option_text(pass, "enable-patterns");
  Text disabled = option_text(pass, "disable-patterns");
  GreedyConfig config = {
      .canonicalize = !enabled.length && !disabled.length,
      .top_down = option_bool(pass, "top-down"),
      .simplification = simplification_named(option_text(pass, "region-simplify")),
      .max_iterations = option_integer(pass, "max-iterations"),
      .max_rewrites = option_integer(pass, "max-num-rewrites"),
      .must_converge = option_bool(pass, "test-convergence"),
  };
  if (MIN(config.max_iterations, config.max_rewrites) < NO_LIMIT)
    return error_at(pass->context, pass->loc, "a limit must be a count, or -1 for none");
  if (config.max_iterations == 0 || config.max_rewrites == 0)
    return true;
  if (!config.canonicalize) {
    config.patterns[0] = filter_patterns(pass, enabled, disabled);
    if (!config.patterns[0])
      return false;
  }
  return apply_greedily(pass->rewriter, pass->root, &config).ok;
}

static const OptionDef options[] = {
    {"top-down", OPTION_BOOL, "true", "Visits ops in the order of the text, and not in reverse."},
    {"region-simplify", OPTION_CHOICE, "normal",
     "`normal` erases unreachable blocks and dead arguments; `aggressive` also merges equal "
     "blocks. `true` and `false` are MLIR 16's words for `normal` and `disabled`.",
     "disabled|normal|aggressive|true|false"},
    {"max-iterations", OPTION_INTEGER, "10", "Rounds over the IR; -1 for no limit."},
    {"max-num-rewrites", OPTION_INTEGER, "-1", "Rewrites in one round; -1 for no limit."},
    {"test-convergence", OPTION_BOOL, "false", "Makes reaching a limit an error."},
    {"disable-patterns", OPTION_LIST, "", "The names of patterns to leave out."},
    {"enable-patterns", OPTION_LIST, "", "The names of the only patterns to apply."},
    {0},
};

const PassDef canonicalize_pass = {
    .name = "canonicalize",
    .doc = "Folds, erases dead ops and applies each op's own patterns until nothing changes.",
    .options = options,
    .run = run_canonicalize,
};
