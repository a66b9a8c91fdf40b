// Repeats the body of an affine.for, and leaves the iterations that do not fill a round to a second
// loop.
#include "dialects/affine/affine.h"
#include "dialects/scf/editing.h"
#include "passes/affine/passes.h"
#include "rewrite/greedy.h"

enum { WHOLE_LOOP = -1, MAX_UNROLLED_OPS = 1 << 18 };

typedef struct {
  int64_t factor;
  int64_t most_trips; // of a loop that is unrolled whole; negative for any number
  bool up_to_factor, unrolls_rest;
} UnrollSettings;

// Copies the body for `count` iterations from the index `first` on. Returns what the last yields.
static ValueRange copy_iterations(Rewriter *rw, const Op *loop, AppliedMap first, uint64_t count,
                                  ValueRange carried) {
  for (uint64_t copy = 0; copy < count && !rw->failed; copy++) {
    Value *index = NULL;
    if (for_index(loop)->uses) {
      AppliedMap map = shifted_map(rw, first, (int64_t)(copy * (uint64_t)affine_step(loop)));
      index = build_mixed(rw, build_composed_map(rw, map, EACH_RESULT));
    }
    carried = copy_iteration(rw, loop, index, carried, NULL);
  }
  return carried;
}

// A loop between these bounds, each of whose iterations is `copies` of those of `loop`.
static ValueRange build_rounds(Rewriter *rw, const Op *loop, AppliedMap lower, AppliedMap upper,
                               uint64_t copies, ValueRange inits) {
  Op *rounds = begin_affine_for(rw, compose_map(rw, lower, GREATEST_RESULT),
                                compose_map(rw, upper, LEAST_RESULT),
                                affine_step(loop) * (int64_t)copies, inits);
  set_attrs(rw, rounds, dictionary_merge(rw->context, discardable_attrs(rw, loop), rounds->attrs));
  ValueRange carried = values_from(arguments_of(rw, op_body(rounds, 0)), 1);
  AppliedMap index = mixed_as_map(rw, mixed_value(for_index(rounds)));
  end_affine_for(rw, rounds, copy_iterations(rw, loop, index, copies, carried).items);
  return results_of(rw, rounds);
}

static ValueRange unroll_counted(Rewriter *rw, const Op *loop, uint64_t trips, uint64_t factor,
                                 bool unrolls_rest) {
  AppliedMap lower = applied_map(rw, loop, LOWER_BOUND);
  uint64_t rest = trips % factor;
  AppliedMap split =
      shifted_map(rw, lower, (int64_t)((trips - rest) * (uint64_t)affine_step(loop)));
  ValueRange carried = inits_of(rw, loop);
  if (trips - rest > factor)
    carried = build_rounds(rw, loop, lower, split, factor, carried);
  else
    carried = copy_iterations(rw, loop, lower, trips - rest, carried);
  if (rest <= 1 || unrolls_rest)
    return copy_iterations(rw, loop, split, rest, carried);
  return build_rounds(rw, loop, split, applied_map(rw, loop, UPPER_BOUND), 1, carried);
}

// The rounds end at lower + (trips floordiv factor) * factor * step. Where the upper bound is below
// the lower one, so is that, and the second loop must not start there.
static ValueRange unroll_uncounted(Rewriter *rw, const Op *loop, AppliedMap distance,
                                   int64_t factor) {
  Context *context = rw->context;
  int64_t step = affine_step(loop);
  AppliedMap lower = applied_map(rw, loop, LOWER_BOUND), both = join_maps(rw, lower, distance);
  AffineExpr *trips = affine_with(context, AFFINE_CEIL_DIV, both.map->exprs[1], step);
  AffineExpr *rounds = affine_with(context, AFFINE_FLOOR_DIV, trips, factor);
  AffineExpr *split = affine_binary(context, AFFINE_ADD, both.map->exprs[0],
                                    affine_with(context, AFFINE_MUL, rounds, factor * step));
  ValueRange carried = build_rounds(rw, loop, lower, with_results(rw, both, &split, 1),
                                    (uint64_t)factor, inits_of(rw, loop));
  if (trips->divisor % (uint64_t)factor == 0)
    return carried;
  AppliedMap rest = with_results(rw, both, (AffineExpr *[]){split, both.map->exprs[0]}, 2);
  return build_rounds(rw, loop, rest, applied_map(rw, loop, UPPER_BOUND), 1, carried);
}

static bool unroll_loop(Rewriter *rw, Op *op, Value **operands) {
  const UnrollSettings *settings = rw->pattern->data;
  uint64_t trips = 0, factor = (uint64_t)settings->factor;
  if (applied_map(rw, op, LOWER_BOUND).map->count > 1)
    return match_failure(rw, op, "it starts at the greatest of several bounds");
  bool is_counted = affine_trip_count(rw, op, &trips);
  if (settings->factor == WHOLE_LOOP && !is_counted)
    return match_failure(rw, op, "the number of its iterations is not a constant");
  if (settings->factor == WHOLE_LOOP && trips > (uint64_t)settings->most_trips)
    return match_failure(rw, op, "it has more iterations than unroll-full-threshold");
  if (is_counted && trips < factor) {
    if (settings->factor != WHOLE_LOOP && !settings->up_to_factor && !settings->unrolls_rest)
      return match_failure(rw, op, "it has fewer iterations than the factor");
    factor = MAX(trips, 1);
  }
  if (factor == 1 && (!is_counted || trips > 1))
    return match_failure(rw, op, "a factor of 1 changes nothing");
  if (factor > MAX_UNROLLED_OPS / count_ops(op) || !is_modest(affine_step(op)))
    return match_failure(rw, op, "its step is too large, or it would become more than %d ops",
                         MAX_UNROLLED_OPS);
  AppliedMap distance = bound_distances(rw, op);
  if (!is_counted && distance.map->count > 1)
    return match_failure(rw, op, "it ends at the least of several bounds");
  replace_op_with_values(rw, op,
                         is_counted ? unroll_counted(rw, op, trips, factor, settings->unrolls_rest)
                                    : unroll_uncounted(rw, op, distance, (int64_t)factor));
  return true;
}

static const Pattern patterns[] = {
    PATTERN(AFFINE_FOR, unroll_loop, "Each iteration does the work of several."),
    {0},
};

// Collects loops from the inside out, and returns whether `op` is or holds one.
static bool collect_loops(OpList *loops, Op *op, bool only_innermost) {
  bool holds_loop = false;
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, &op->regions[i])
      FOR_EACH_OP (inner, block)
        holds_loop |= collect_loops(loops, inner, only_innermost);
  if (op->kind == AFFINE_FOR && !(holds_loop && only_innermost))
    VEC_PUSH(loops, op);
  return holds_loop || op->kind == AFFINE_FOR;
}

static bool run_unroll(Pass *pass) {
  UnrollSettings settings = {
      option_bool(pass, "unroll-full") ? WHOLE_LOOP : option_integer(pass, "unroll-factor"),
      option_integer(pass, "unroll-full-threshold"), option_bool(pass, "unroll-up-to-factor"),
      option_bool(pass, "cleanup-unroll")};
  if (settings.factor < 1 && settings.factor != WHOLE_LOOP)
    return error_at(pass->context, pass->loc, "unroll-factor must be positive, or -1 for all");
  if (!pass->state)
    patterns_with_settings(pass, patterns, &settings, sizeof settings);
  GreedyConfig config = {.patterns = {pass->state}, .no_folding = true};
  bool takes_all = settings.factor == WHOLE_LOOP && settings.most_trips >= 0;
  int64_t repetitions = takes_all ? 1 : option_integer(pass, "unroll-num-reps");
  OpList loops = {0};
  for (bool changed = true; changed && repetitions-- > 0;) {
    changed = false;
    loops.count = 0;
    collect_loops(&loops, pass->root, !takes_all);
    VEC_FOR_EACH (loop, &loops)
      if (*loop != pass->root && !pass->rewriter->failed)
        changed |= apply_to_op(pass->rewriter, *loop, &config).changed;
  }
  VEC_FREE(&loops);
  return !pass->rewriter->failed;
}

static const OptionDef options[] = {
    {"unroll-factor", OPTION_INTEGER, "4", "The copies of the body; -1 unrolls the whole loop."},
    {"unroll-full", OPTION_BOOL, "false", "How MLIR 16 spells `unroll-factor=-1`."},
    {"unroll-full-threshold", OPTION_INTEGER, "-1",
     "With a factor of -1: unrolls every loop, innermost or not, of at most this many iterations."},
    {"unroll-up-to-factor", OPTION_BOOL, "false",
     "Unrolls a whole loop that has fewer iterations than the factor."},
    {"unroll-num-reps", OPTION_INTEGER, "1", "How many times the innermost loops are unrolled."},
    {"cleanup-unroll", OPTION_BOOL, "false", "Also unrolls the iterations that are left over."},
    {0},
};

const PassDef loop_unroll_pass = {
    .name = "affine-loop-unroll",
    .doc = "Unrolls the innermost affine.for loops.",
    .options = options,
    .run = run_unroll,
};
