// The record of a pipeline: steps, their changes, ancestry, declines and failures.
#include "dialects/arith/arith.h"
#include "rewrite/conversion.h"
#include "rewrite/greedy.h"
#include "rewrite_fixture.h"

static Fixture open_recorded(const char *source) {
  return open_fixture_with(source, (RewriterOptions){.recording = true}, (PassScope){0});
}

static bool leads_to(const DescentList *descents, const Op *op) {
  VEC_FOR_EACH (descent, descents)
    if (descent->from == op || descent->to == op)
      return true;
  return false;
}

static uint32_t count_descents(const Record *record, uint32_t step) {
  uint32_t count = 0;
  VEC_FOR_EACH (descent, &record->lineage)
    count += descent->step == step;
  return count;
}

static void ancestry_crosses_folds(void) {
  Fixture f = open_recorded("func.func @f() -> i32 {\n"
                            "  %two = arith.constant 2 : i32\n"
                            "  %sum = arith.addi %two, %two : i32\n"
                            "  %product = arith.muli %sum, %two : i32\n"
                            "  return %product : i32\n"
                            "}\n");
  Op *two = find_op(&f, "arith.constant"), *sum = find_op(&f, "arith.addi");
  Op *product = find_op(&f, "arith.muli"), *end = find_op(&f, "func.return");
  apply_greedily(f.rw, f.module, &(GreedyConfig){.top_down = true});
  end_pass(f.rw, true);
  expect_ir(&f, "%product = arith.constant 8 : i32");
  Op *eight = find_op(&f, "arith.constant");

  DescentList origins = {0}, heirs = {0};
  trace_origins(f.rw, eight, 100, &origins);
  trace_heirs(f.rw, sum, 100, &heirs);
  CHECK(origins.items[0].from == product && leads_to(&origins, sum) && leads_to(&origins, two) &&
            !leads_to(&origins, end),
        "%u origins", origins.count);
  CHECK(leads_to(&heirs, eight) && !leads_to(&heirs, two), "%u heirs", heirs.count);

  uint32_t step = op_lifetime(f.rw, eight).created;
  CHECK(op_lifetime(f.rw, product).erased == step &&
            op_lifetime(f.rw, product).created == NO_INDEX &&
            rewriter_record(f.rw)->steps.items[step].kind == STEP_FOLD &&
            count_descents(rewriter_record(f.rw), step) == 3,
        "step %u", step);
  seek_to_step(f.rw, step);
  expect_ir(&f, "%product = arith.muli %sum, %two");
  StepChanges changes = step_changes(f.rw, step);
  CHECK(changes.created.count == 1 && changes.created.items[0] == eight &&
            changes.erased.count == 1 && changes.erased.items[0] == product &&
            changes.modified.count == 1 && changes.modified.items[0] == end,
        "wrong changes");
  step_changes_free(&changes);
  VEC_FREE(&origins);
  VEC_FREE(&heirs);
  close_fixture(&f);
}

static void changes_outside_steps_are_gathered_under_the_pass(void) {
  Fixture f = open_recorded("\"t.a\"() : () -> ()");
  Op *op = find_op(&f, "t.a");
  set_attr(f.rw, op, "first", f.context->unit);
  begin_step(f.rw, "nothing", op);
  end_step(f.rw);
  end_pass(f.rw, true);
  begin_pass(f.rw, &(PassScope){"second"});
  begin_step(f.rw, "outer", op);
  begin_step(f.rw, "inner", op);
  erase_op(f.rw, op);
  end_step(f.rw);
  end_step(f.rw);
  end_pass(f.rw, true);
  const Record *record = rewriter_record(f.rw);
  CHECK(record->steps.count == 2 && pass_of_step(record, 1) == 1, "%u steps", record->steps.count);
  expect_in(step_name(f.context, &record->steps.items[0]), "test");
  expect_in(step_name(f.context, &record->steps.items[1]), "outer");
  close_fixture(&f);
}

static uint32_t reasons_made;

static bool explain(Rewriter *rw, Op *op, Value **operands) {
  return match_failure(rw, op, "reason %u", ++reasons_made);
}

static void reasons_are_made_only_when_wanted(void) {
  for (uint32_t recording = 0; recording < 2; recording++) {
    Fixture f =
        open_fixture_with("\"t.a\"() : () -> ()", (RewriterOptions){recording}, (PassScope){0});
    const Pattern patterns[] = {row(&f, "p", "t.a", explain, NULL), {0}};
    apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}});
    CHECK(reasons_made == recording, "%u were made", reasons_made);
    if (recording)
      expect_in(rewriter_record(f.rw)->attempts.items[0].reason.text, "reason 1");
    close_fixture(&f);
  }
}

static void a_pattern_can_be_asked_about_an_earlier_step(void) {
  Fixture f = open_recorded("\"t.a\"() : () -> ()");
  const Pattern patterns[] = {
      row(&f, "no", "t.a", explain, NULL), row(&f, "yes", "t.a", rename_op, "t.b"), {0}};
  Op *op = find_op(&f, "t.a");
  apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}});
  end_pass(f.rw, true);
  seek_to_step(f.rw, 0);
  Rewriter *second = rewriter_create(f.context, (RewriterOptions){0});
  Reason reason;
  CHECK(pattern_would_apply(second, &patterns[1], op, &reason), "it would");
  CHECK(!pattern_would_apply(second, &patterns[0], op, &reason), "it would not");
  expect_in(reason.text, "reason");
  rewriter_destroy(second);
  expect_ir(&f, "t.a");
  seek_to_step(f.rw, 1);
  expect_ir(&f, "t.b");
  close_fixture(&f);
}

static Type *widen(Rewriter *rw, Type *type) { return rw->context->i64; }

static void a_failed_conversion_keeps_its_steps_and_casts(void) {
  Fixture f = open_recorded("%a = \"old.a\"() : () -> i32\n"
                            "%b = \"old.a\"(%a) : (i32) -> i32\n"
                            "\"old.stuck\"(%b) : (i32) -> ()\n");
  const char *before = module_text(&f);
  const LegalityRule target[] = {{LEGAL}, {ILLEGAL, .dialect = "old"}, {0}};
  const Pattern patterns[] = {row(&f, NULL, "old.a", one_to_one, "new.a"), {0}};
  end_pass(f.rw, apply_conversion(f.rw, f.module, &(Conversion){target, {patterns}, {widen}}));
  const RecordedPass *pass = rewriter_record(f.rw)->passes.items;
  CHECK(pass->failed && pass->steps.count == 2, "%u steps", pass->steps.count);
  StepChanges changes = step_changes(f.rw, 1);
  CHECK(changes.casts_added.count == 1 && changes.casts_removed.count == 1, "wrong casts");
  step_changes_free(&changes);
  seek_to_step(f.rw, 0);
  expect_ir(&f, before);
  seek_to_step(f.rw, 2);
  expect_ir(&f, "unrealized_conversion_cast %b : i64 to i32");
  close_fixture(&f);
}

typedef struct {
  Listener listener;
  uint32_t events[PATTERN_DECLINED + 1];
} Counter;

static void count_event(Listener *listener, RewriteEvent event, Op *op, Block *block) {
  ((Counter *)listener)->events[event]++;
}

static void listeners_hear_of_each_change(void) {
  Fixture f = open_fixture("%x = \"t.a\"() ({ \"t.b\"() : () -> () }) : () -> i32\n"
                           "\"t.use\"(%x) : (i32) -> ()\n");
  Counter counter = {{count_event}};
  push_listener(f.rw, &counter.listener);
  Op *op = find_op(&f, "t.a");
  f.rw->at = before_op(op);
  Value *one = build_integer(f.rw, f.context->i32, 1);
  replace_op(f.rw, op, BUILD_OR_FOLD(f.rw, ARITH_MULI, one->type, one, one));
  pop_listener(f.rw);
  CHECK(!count_named(&f, "arith.muli"), "%s", module_text(&f));
  CHECK(counter.events[OP_REPLACED] == 1 && counter.events[OP_OPERAND_REPLACED] == 1 &&
            counter.events[OP_ERASED] == 3 && counter.events[BLOCK_ERASED] == 1 &&
            counter.events[OP_INSERTED] == count_ops(f.module) - 1,
        "wrong events");
  close_fixture(&f);
}

int main(void) {
  RUN_TEST(ancestry_crosses_folds);
  RUN_TEST(changes_outside_steps_are_gathered_under_the_pass);
  RUN_TEST(reasons_are_made_only_when_wanted);
  RUN_TEST(a_pattern_can_be_asked_about_an_earlier_step);
  RUN_TEST(a_failed_conversion_keeps_its_steps_and_casts);
  RUN_TEST(listeners_hear_of_each_change);
}
