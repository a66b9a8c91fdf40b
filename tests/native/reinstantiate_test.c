// The generic patterns keep attributes unless told otherwise, and a loss that matters is reported.
#include "dialects/scf/scf.h"
#include "rewrite/conversion.h"
#include "rewrite/greedy.h"
#include "rewrite_fixture.h"

static const char loops[] = "func.func @f(%x: i32, %n: index) -> i32 {\n"
                            "  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 {\n"
                            "    %s = scf.for %j = %n to %n step %n iter_args(%b = %a) -> i32 {\n"
                            "      scf.yield %b : i32\n"
                            "    } {parallel = false}\n"
                            "    scf.yield %s : i32\n"
                            "  } {note, parallel = true}\n"
                            "  return %r : i32\n"
                            "}\n";

static const LegalityRule by_types[] = {{LEGAL_IF_TYPES_ARE}, {0}};
static const AttributeReader reader = {"spread", "other,parallel"};

static Type *to_residues(Rewriter *rw, Type *type) {
  return type == rw->context->i32 ? tensor_type(rw->context, (int64_t[]){3}, 1, rw->context->i64)
                                  : type;
}

static Fixture open_watched(const char *source, const char *own_reads) {
  return open_fixture_with(source, (RewriterOptions){true},
                           (PassScope){NULL, own_reads, &reader, 1});
}

// The record points at the rows.
static Pattern rows[] = {{ANY_OP, reinstantiate}, {0}, {0}};

static void convert_loops(Fixture *f, Pattern for_loops, const char *dismissed_ops) {
  rows[1] = for_loops;
  Conversion conversion = {by_types,
                           {rows},
                           {to_residues},
                           .full = true,
                           .dismiss_attributes_of = text_of(dismissed_ops)};
  CHECK(apply_conversion(f->rw, f->module, &conversion) && verify(f->context, f->module), "%s",
        diagnostics_text(f));
  expect_ir(f, "iter_args(%b = %a) -> (tensor<3xi64>)");
}

static void attributes_are_kept_by_default(void) {
  Fixture f = open_watched(loops, NULL);
  convert_loops(&f, (Pattern){0}, "");
  expect_ir(&f, "} {parallel = false}");
  expect_ir(&f, "} {note, parallel = true}");
  expect_clean(&f);
  CHECK(!rewriter_record(f.rw)->losses.count, "a loss was recorded");
  close_fixture(&f);
}

static void dismissing_a_watched_attribute_warns_once_for_each_op(void) {
  for (int at_run_time = 0; at_run_time < 2; at_run_time++) {
    Fixture f = open_watched(loops, NULL);
    convert_loops(&f, (Pattern){SCF_FOR, reinstantiate, .dismiss = at_run_time ? NULL : "*"},
                  at_run_time ? "scf.if,scf.for" : "");
    CHECK(!find_op(&f, "scf.for")->attrs, "%s", module_text(&f));
    expect_diagnostic_count(&f, 2);
    expect_diagnostic(&f, "[lost-attribute] pattern 'reinstantiate' dropped the attribute "
                          "'parallel' of 'scf.for', which the later pass 'spread' reads");
    CHECK(rewriter_record(f.rw)->losses.count == 3, "'note' must be in the record too");
    close_fixture(&f);
  }
}

static void other_losses_are_only_recorded(void) {
  Fixture f = open_watched(loops, NULL);
  convert_loops(&f, (Pattern){SCF_FOR, reinstantiate, .dismiss = "absent,note"}, "");
  expect_ir(&f, "} {parallel = true}");
  expect_clean(&f);
  const Record *record = rewriter_record(f.rw);
  CHECK(record->losses.count == 1 && text_is(record->losses.items->attribute->text, "note") &&
            step_losses(record, record->losses.items->step).count == 1,
        "%u losses", record->losses.count);
  close_fixture(&f);
}

static void the_reader_may_consume_the_attribute(void) {
  Fixture f = open_watched(loops, "parallel");
  convert_loops(&f, (Pattern){0}, "scf.for");
  expect_clean(&f);
  close_fixture(&f);
}

static bool rebuild_and_tag(Rewriter *rw, Op *op, Value **operands) {
  return rebuild_as(rw, op, op->kind,
                    dictionary_set(rw->context, op->attrs, "custom", rw->context->unit));
}

static void an_op_can_override_the_generic_pattern(void) {
  Fixture f = open_watched(loops, NULL);
  convert_loops(&f, (Pattern){SCF_FOR, rebuild_and_tag}, "");
  expect_ir(&f, "} {custom, note, parallel = true}");
  close_fixture(&f);
}

static bool remove_mark(Rewriter *rw, Op *op, Value **operands) {
  bool was_marked = op_attr(op, "parallel");
  set_attr(rw, op, "parallel", NULL);
  return was_marked;
}

static bool clone_whole(Rewriter *rw, Op *op, Value **operands) {
  if (op_attr(op, "again"))
    return false;
  Op *copy = clone_op(rw, op, NULL);
  set_attr(rw, copy, "again", rw->context->unit);
  replace_op_with_op(rw, op, copy);
  return true;
}

static bool clone_body(Rewriter *rw, Op *op, Value **operands) {
  clone_op(rw, op_body(op, 0)->first, NULL);
  erase_op(rw, op);
  return true;
}

static bool rebuild_around_clone(Rewriter *rw, Op *op, Value **operands) {
  clone_region(rw, &op->regions[0], &BUILD_OP(rw, rw->pattern->to, .region_count = 1)->regions[0],
               NULL, NULL);
  erase_op(rw, op);
  return true;
}

static void any_rewrite_is_watched_without_false_alarms(void) {
  static const struct {
    RewriteFunction rewrite;
    uint32_t warnings;
  } cases[] = {{remove_mark, 1}, {rebuild_around_clone, 1}, {clone_whole, 0}, {clone_body, 0}};
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f = open_fixture_with(
        "\"t.loop\"() ({ \"t.inner\"() {parallel} : () -> () }) {parallel} : () -> ()",
        (RewriterOptions){0}, (PassScope){.later_readers = &reader, 1});
    const Pattern patterns[] = {row(&f, "p", "t.loop", cases[i].rewrite, "t.other"), {0}};
    CHECK(apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}}).changed, "case %zu", i);
    expect_diagnostic_count(&f, cases[i].warnings);
    close_fixture(&f);
  }
}

static void a_loss_that_is_rolled_back_is_not_reported(void) {
  Fixture f = open_watched("\"old.a\"() {parallel} : () -> ()", NULL);
  const LegalityRule target[] = {{LEGAL}, {ILLEGAL, .dialect = "old"}, {0}};
  const Pattern patterns[] = {row(&f, "lossy", "old.a", rename_op, "old.stuck"),
                              row(&f, NULL, "old.a", one_to_one, "new.a"),
                              {0}};
  CHECK(apply_conversion(f.rw, f.module, &(Conversion){target, {patterns}}), "it failed");
  expect_ir(&f, "\"new.a\"() {parallel}");
  expect_clean(&f);
  close_fixture(&f);
}

// i32 becomes two values, and i8 none.
static bool split_or_drop(Rewriter *rw, Type *type, TypeRange *types) {
  Type *half = integer_type(rw->context, 16);
  *types = copy_types(rw, type == rw->context->i32 ? TYPES(half, half) : NO_TYPES);
  return type == rw->context->i32 || type == integer_type(rw->context, 8);
}

static bool convert_one_to_many(Fixture *f) {
  const Pattern patterns[] = {{ANY_OP, reinstantiate}, {0}};
  return apply_conversion(f->rw, f->module,
                          &(Conversion){by_types, {patterns}, {.expand = split_or_drop}});
}

static void group_sizes_follow_a_one_to_many_conversion(void) {
  Fixture f = open_fixture(
      "func.func @f(%c: i1, %x: i32 {t.x}, %gone: i8 {t.gone}, %k: i64) -> (i8, i32 {t.r}) {\n"
      "  cf.cond_br %c, ^a(%gone, %x : i8, i32), ^b(%x, %x : i32, i32)\n"
      "^a(%p: i8, %q: i32):\n"
      "  cf.switch %k : i64, [default: ^b(%q, %x : i32, i32), 1: ^a(%p, %q : i8, i32), 2: ^c]\n"
      "^b(%r: i32, %s: i32):\n"
      "  %t:2 = call @f(%c, %s, %gone, %k) : (i1, i32, i8, i64) -> (i8, i32)\n"
      "  return %t#0, %t#1 : i8, i32\n"
      "^c:\n"
      "  return %gone, %x : i8, i32\n"
      "}\n");
  CHECK(convert_one_to_many(&f), "%s", diagnostics_text(&f));
  expect_clean(&f);
  CHECK(operand_group(find_op(&f, "cf.cond_br"), 2).count == 4, "%s", module_text(&f));
  expect_ir(&f, ": i16 {t.x}, %k: i64) -> (i16 {t.r}, i16 {t.r})");
  close_fixture(&f);
}

static void an_op_that_takes_one_value_declines_several(void) {
  Fixture f = open_fixture("func.func @f(%x: i32) {\n"
                           "  %y = arith.muli %x, %x : i32\n"
                           "  return\n"
                           "}\n");
  CHECK(!convert_one_to_many(&f), "%s", module_text(&f));
  expect_diagnostic(&f, "an operand became several values or none, where 'arith.muli' takes one");
  close_fixture(&f);
}

int main(void) {
  RUN_TEST(attributes_are_kept_by_default);
  RUN_TEST(dismissing_a_watched_attribute_warns_once_for_each_op);
  RUN_TEST(other_losses_are_only_recorded);
  RUN_TEST(the_reader_may_consume_the_attribute);
  RUN_TEST(an_op_can_override_the_generic_pattern);
  RUN_TEST(any_rewrite_is_watched_without_false_alarms);
  RUN_TEST(a_loss_that_is_rolled_back_is_not_reported);
  RUN_TEST(group_sizes_follow_a_one_to_many_conversion);
  RUN_TEST(an_op_that_takes_one_value_declines_several);
}
