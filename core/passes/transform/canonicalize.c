#include "passes/greedy_options.h"
#include "passes/transform/transform.h"

typedef VEC(Pattern) PatternList;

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
    VEC_FOR_EACH (pattern, &patterns)
      if (is_pattern_enabled(enabled, disabled, pattern_name(pass->context, pattern)))
        kept[count++] = *pattern;
  }
  VEC_FREE(&patterns);
  return kept;
}

static bool run_canonicalize(Pass *pass) {
  Text enabled = option_text(pass, "enable-patterns");
  Text disabled = option_text(pass, "disable-patterns");
  GreedyConfig config;
  if (!read_greedy_options(pass, &config))
    return false;
  config.canonicalize = !enabled.length && !disabled.length;
  if (config.max_iterations == 0 || config.max_rewrites == 0)
    return true;
  if (!config.canonicalize) {
    config.patterns[0] = filter_patterns(pass, enabled, disabled);
    if (!config.patterns[0])
      return false;
  }
  return apply_greedily(pass->rewriter, pass->root, &config).ok;
}

static const OptionDef options[] = {GREEDY_OPTIONS("true", "normal"), {0}};

const PassDef canonicalize_pass = {
    .name = "canonicalize",
    .doc = "Folds, erases dead ops and applies each op's own patterns until nothing changes.",
    .options = options,
    .run = run_canonicalize,
};
