// The greedy and single-op drivers, their limits and the checking mode.
#include "dialects/arith/arith.h"
#include "rewrite/greedy.h"
#include "rewrite_fixture.h"

static void set_count(Rewriter *rw, Op *op, int64_t count) {
  set_attr(rw, op, "n", integer_attr(rw->context, rw->context->i64, count));
}

// Counts `n` down, each time erasing the op that follows; with `last`, then erases itself.
static bool eat_neighbour(Rewriter *rw, Op *op, Value **operands) {
  int64_t left = op_integer(op, "n", 0);
  if (left) {
    erase_op(rw, op->next);
    set_count(rw, op, left - 1);
  } else if (op_attr(op, "last")) {
    erase_op(rw, op);
  }
  return left || op_attr(op, "last");
}

// Like the above, but it never touches its own op, so no notification brings that back.
static bool eat_food(Rewriter *rw, Op *op, Value **operands) {
  if (!op->next)
    return false;
  erase_op(rw, op->next);
  return true;
}

#define FOOD "\"t.food\"() : () -> ()\n"

static GreedyResult feed(Fixture *f, RewriteFunction eat, int64_t limit) {
  const Pattern patterns[] = {
      row(f, "eat", "t.eater", eat, NULL), row(f, "spoil", "t.food", rename_op, "t.spoilt"), {0}};
  return apply_to_op(f->rw, find_op(f, "t.eater"),
                     &(GreedyConfig){{patterns}, .max_rewrites = limit});
}

static void the_single_op_driver_goes_on_when_another_op_is_erased(void) {
  Fixture f = open_fixture("\"t.eater\"() {n = 3} : () -> ()\n" FOOD FOOD FOOD FOOD);
  GreedyResult result = feed(&f, eat_neighbour, 0);
  CHECK(result.converged && result.changed && !result.erased, "%s", module_text(&f));
  CHECK(count_named(&f, "t.food") == 1, "%s", module_text(&f));
  result = feed(&f, eat_neighbour, 0);
  CHECK(result.converged && !result.changed, "a fixed point is left alone");
  close_fixture(&f);

  f = open_fixture("\"t.eater\"() : () -> ()\n" FOOD FOOD FOOD);
  CHECK(feed(&f, eat_food, 0).converged && count_ops(f.module) == 2, "%s", module_text(&f));
  close_fixture(&f);
}

static void the_single_op_driver_stops_when_its_op_is_erased(void) {
  Fixture f = open_fixture("\"t.eater\"() {n = 1, last} : () -> ()\n" FOOD FOOD);
  GreedyResult result = feed(&f, eat_neighbour, 0);
  CHECK(result.converged && result.erased && count_named(&f, "t.food") == 1, "%s", module_text(&f));
  close_fixture(&f);
}

static void the_single_op_driver_honours_its_limit(void) {
  Fixture f = open_fixture("\"t.eater\"() {n = 3} : () -> ()\n" FOOD FOOD FOOD);
  GreedyResult result = feed(&f, eat_neighbour, 2);
  CHECK(result.ok && !result.converged && count_named(&f, "t.food") == 1, "%s", module_text(&f));
  expect_diagnostic(&f, "[rewrite-cycle] rewriting did not converge within 2 rewrites; still "
                        "firing: pattern 'eat'");
  close_fixture(&f);
}

static bool mark_user(Rewriter *rw, Op *op, Value **operands) {
  if (op_attr(op, "seen"))
    return false;
  set_attr(rw, op, "seen", rw->context->unit);
  return true;
}

static void strictness_decides_which_ops_are_visited(void) {
  static const struct {
    Strictness strictness;
    const char *producer;
    bool user_seen;
  } cases[] = {
      {ANY_OPS, "t.c", true}, {EXISTING_AND_NEW_OPS, "t.c", false}, {EXISTING_OPS, "t.b", false}};
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f = open_fixture("%x = \"t.a\"() : () -> i32\n\"t.user\"(%x) : (i32) -> ()\n");
    const Pattern patterns[] = {row(&f, "a", "t.a", rename_op, "t.b"),
                                row(&f, "b", "t.b", rename_op, "t.c"),
                                row(&f, "user", "t.user", mark_user, NULL),
                                {0}};
    Op *op = find_op(&f, "t.a");
    GreedyResult result =
        apply_to_ops(f.rw, &op, 1, &(GreedyConfig){{patterns}, .strictness = cases[i].strictness});
    CHECK(result.converged && result.erased, "case %zu", i);
    expect_ir(&f, cases[i].producer);
    CHECK(!op_attr(find_op(&f, "t.user"), "seen") == !cases[i].user_seen, "%s", module_text(&f));
    close_fixture(&f);
  }
}

static bool log_visit(Rewriter *rw, Op *op, Value **operands) {
  buffer_string((Buffer *)rw->pattern->data, op_name(op) + 2);
  return false;
}

static void both_orders_are_mlirs(void) {
  for (int top_down = 0; top_down < 2; top_down++) {
    Fixture f =
        open_fixture("\"t.a\"() ({ \"t.b\"() : () -> () \"t.c\"() : () -> () }) : () -> ()\n"
                     "\"t.d\"() ({ \"t.e\"() : () -> () }) : () -> ()\n");
    Buffer log = {0};
    const Pattern patterns[] = {{ANY_OP, log_visit, .data = &log}, {0}};
    apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}, .top_down = top_down});
    CHECK(text_is(buffer_view(&log), top_down ? "abcde" : "deacb"), "%.*s",
          TEXT_ARGS(buffer_view(&log)));
    buffer_free(&log);
    close_fixture(&f);
  }
}

static void benefit_and_user_patterns_decide_who_goes_first(void) {
  static const struct {
    const char *user_name, *winner;
  } cases[] = {{"other", "t.high"}, {"high", "t.user"}};
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f = open_fixture("\"t.a\"() : () -> ()");
    Pattern patterns[] = {row(&f, "low", "t.a", rename_op, "t.low"),
                          row(&f, "high", "t.a", rename_op, "t.high"),
                          {0}};
    patterns[1].benefit = 2;
    const Pattern users[] = {row(&f, cases[i].user_name, "t.a", rename_op, "t.user"), {0}};
    end_pass(f.rw, true);
    begin_pass(f.rw, &(PassScope){"second", .user_patterns = users});
    apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}});
    expect_ir(&f, cases[i].winner);
    close_fixture(&f);
  }
}

static bool double_up(Rewriter *rw, Op *op, Value **operands) {
  BUILD_OP(rw, op->kind);
  return rename_op(rw, op, operands);
}

static bool wrap_up(Rewriter *rw, Op *op, Value **operands) {
  Op *wrapper = BUILD_OP(rw, rw->pattern->to, .region_count = 1);
  move_op(rw, op, block_end(build_block(rw, &wrapper->regions[0], NULL, NO_TYPES)));
  return true;
}

static void runaway_patterns_stop_and_are_named(void) {
  static const struct {
    RewriteFunction rewrite;
    const char *message;
  } cases[] = {{rename_op, "pattern 'back'"},
               {double_up, "pattern 'back'"},
               {wrap_up, "nests regions more than 256 deep"}};
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f = open_fixture("\"t.a\"() : () -> ()");
    const Pattern patterns[] = {row(&f, "forth", "t.a", cases[i].rewrite, "t.b"),
                                row(&f, "back", "t.b", i < 2 ? rename_op : mark_user, "t.a"),
                                {0}};
    CHECK(!apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}}).ok, "case %zu", i);
    expect_diagnostic_count(&f, 1);
    expect_diagnostic(&f, "[rewrite-cycle]");
    expect_diagnostic(&f, "pattern 'forth'");
    expect_diagnostic(&f, cases[i].message);
    CHECK(f.context->op_count < 50000, "%u ops were made first", f.context->op_count);
    close_fixture(&f);
  }
}

static bool sneak(Rewriter *rw, Op *op, Value **operands) {
  op->next->attrs = ATTRS(rw, {"sneaked", rw->context->unit});
  return mark_user(rw, op, operands);
}

static bool change_and_decline(Rewriter *rw, Op *op, Value **operands) {
  set_count(rw, op, 1);
  BUILD_OP(rw, op->kind);
  return false;
}

static bool boast(Rewriter *rw, Op *op, Value **operands) { return true; }

static bool break_types(Rewriter *rw, Op *op, Value **operands) {
  replace_op(rw, op, build_index(rw, 0));
  return true;
}

static const char checked_source[] = "func.func @f() -> i32 {\n"
                                     "  %x = \"t.a\"() : () -> i32\n"
                                     "  return %x : i32\n"
                                     "}\n";

static void the_checking_mode_catches_bad_patterns(void) {
  static const struct {
    RewriteFunction rewrite;
    const char *message;
  } cases[] = {
      {sneak, "[bad-pattern] pattern 'p' changed the IR without going through the rewriter"},
      {change_and_decline, "[bad-pattern] pattern 'p' changed the IR but reported failure"},
      {boast, "[bad-pattern] pattern 'p' reported success but changed nothing"},
      {break_types, "[bad-pattern] pattern 'p' left the IR invalid"},
      {rename_op, NULL},
  };
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f =
        open_fixture_with(checked_source, (RewriterOptions){.checking = true}, (PassScope){0});
    const Pattern patterns[] = {row(&f, "p", "t.a", cases[i].rewrite, "t.b"), {0}};
    bool ok = apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}}).ok;
    CHECK(ok == !cases[i].message, "case %zu: %s", i, diagnostics_text(&f));
    if (!ok)
      expect_diagnostic(&f, cases[i].message);
    close_fixture(&f);
  }
}

static void a_pattern_that_declines_is_rolled_back(void) {
  Fixture f = open_fixture(checked_source);
  const char *before = module_text(&f);
  const Pattern patterns[] = {row(&f, "p", "t.a", change_and_decline, NULL), {0}};
  GreedyResult result = apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}});
  CHECK(result.converged && !result.changed, "%s", diagnostics_text(&f));
  expect_ir(&f, before);
  close_fixture(&f);
}

static bool count_visit(Rewriter *rw, Op *op, Value **operands) {
  ++*(uint32_t *)rw->pattern->data;
  return false;
}

static void changes_deep_in_a_nest_do_not_revisit_it_each_time(void) {
  enum { DEPTH = 100, LEAVES = 2000 };
  Buffer source = {0};
  for (int i = 0; i < 2 * DEPTH + LEAVES; i++)
    buffer_string(&source, i < DEPTH            ? "\"t.nest\"() ({\n"
                           : i < DEPTH + LEAVES ? "\"t.a\"() : () -> ()\n"
                                                : "}) : () -> ()\n");
  buffer_char(&source, '\0');
  Fixture f = open_fixture(source.data);
  uint32_t visits = 0;
  const Pattern patterns[] = {row(&f, "a", "t.a", rename_op, "t.b"),
                              {kind_named(f.context, "t.nest"), count_visit, .data = &visits},
                              {0}};
  CHECK(apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}, .top_down = true}).converged,
        "%s", diagnostics_text(&f));
  CHECK(count_named(&f, "t.b") == LEAVES && visits < 20 * DEPTH, "%u visits", visits);
  close_fixture(&f);
  buffer_free(&source);
}

static void an_op_with_many_operands_is_not_revisited_for_each(void) {
  enum { OPERANDS = 2000 };
  Fixture f = open_fixture("");
  Rewriter *rw = f.rw;
  rw->at = block_end(op_body(f.module, 0));
  Value **operands = SCRATCH_ARRAY(rw, Value *, OPERANDS);
  for (int i = 0; i < OPERANDS; i++)
    operands[i] = BUILD(rw, kind_named(f.context, "t.a"), f.context->i1);
  const Op *wide = BUILD_OP(rw, kind_named(f.context, "t.wide"), {operands, OPERANDS});
  uint32_t visits = 0;
  const Pattern patterns[] = {
      row(&f, "a", "t.a", rename_op, "t.b"), {wide->kind, count_visit, .data = &visits}, {0}};
  apply_greedily(rw, f.module, &(GreedyConfig){{patterns}});
  CHECK(count_named(&f, "t.b") == OPERANDS && visits < 20, "%u visits", visits);
  close_fixture(&f);
}

static void the_limit_on_memory_and_cancellation_fail_the_pass(void) {
  Fixture f = open_fixture("\"t.a\"() : () -> ()");
  const Pattern patterns[] = {row(&f, "p", "t.a", rename_op, "t.b"), {0}};
  f.context->arena.reserved += MAX_IR_BYTES(f.context->arena.reserved);
  CHECK(!apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}}).ok, "no limit");
  expect_diagnostic(&f, "pattern 'p' grows the IR past");
  close_fixture(&f);

  Control control = {.cancelled = 1};
  f = open_fixture_with(checked_source, (RewriterOptions){.control = &control}, (PassScope){0});
  CHECK(!end_pass(f.rw, true), "not cancelled");
  expect_diagnostic(&f, "cancelled");
  close_fixture(&f);
}

// Under UndefinedBehaviorSanitizer, which would see the position overflow.
static void an_extract_from_a_vast_empty_tensor_stays(void) {
  Fixture f = open_fixture("!vast = tensor<1099511627776x1099511627776x0xi32>\n"
                           "func.func @f(%t: !vast) -> i32 {\n"
                           "  %i = arith.constant 1099511627775 : index\n"
                           "  %x = tensor.extract %t[%i, %i, %i] : !vast\n"
                           "  return %x : i32\n"
                           "}\n");
  apply_greedily(f.rw, f.module, &(GreedyConfig){.canonicalize = true});
  expect_ir(&f, "tensor.extract");
  close_fixture(&f);
}

int main(void) {
  RUN_TEST(an_extract_from_a_vast_empty_tensor_stays);
  RUN_TEST(the_single_op_driver_goes_on_when_another_op_is_erased);
  RUN_TEST(the_single_op_driver_stops_when_its_op_is_erased);
  RUN_TEST(the_single_op_driver_honours_its_limit);
  RUN_TEST(strictness_decides_which_ops_are_visited);
  RUN_TEST(both_orders_are_mlirs);
  RUN_TEST(benefit_and_user_patterns_decide_who_goes_first);
  RUN_TEST(runaway_patterns_stop_and_are_named);
  RUN_TEST(the_checking_mode_catches_bad_patterns);
  RUN_TEST(a_pattern_that_declines_is_rolled_back);
  RUN_TEST(changes_deep_in_a_nest_do_not_revisit_it_each_time);
  RUN_TEST(an_op_with_many_operands_is_not_revisited_for_each);
  RUN_TEST(the_limit_on_memory_and_cancellation_fail_the_pass);
}
