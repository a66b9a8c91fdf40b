// Dialect conversion: its modes, legality, rollback, materializations and explanations.
#include "rewrite/conversion.h"
#include "rewrite_fixture.h"

static const LegalityRule old_to_new[] = {
    {ILLEGAL, .dialect = "old"}, {LEGAL, .dialect = "new"}, {LEGAL, .dialect = "builtin"}, {0}};

static bool refuse(Rewriter *rw, Op *op, Value **operands) {
  return match_failure(rw, op, "it has %u operands", op->operand_count);
}

static void partial_leaves_unknown_ops_and_full_does_not(void) {
  for (int full = 0; full < 2; full++) {
    Fixture f = open_fixture("\"old.a\"() : () -> ()\n\"t.unknown\"() : () -> ()\n"
                             "\"t.convertible\"() : () -> ()\n");
    const Pattern patterns[] = {row(&f, NULL, "old.a", one_to_one, "new.a"),
                                row(&f, NULL, "t.convertible", one_to_one, "new.b"),
                                {0}};
    bool ok = apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}, .full = full});
    CHECK(ok == !full, "%s", diagnostics_text(&f));
    expect_ir(&f, "\"new.a\"() : () -> ()\n  \"t.unknown\"() : () -> ()\n  \"new.b\"");
    expect_diagnostic_count(&f, full);
    if (full)
      expect_diagnostic(&f, "[illegal-op] failed to legalize operation 't.unknown'\n");
    close_fixture(&f);
  }
}

static void append_name(Op *op, void *names) { buffer_format(names, "%s ", op_name(op)); }

static void analysis_finds_what_could_be_legalized_and_changes_nothing(void) {
  Fixture f = open_fixture("\"old.a\"() ({ \"old.a\"() : () -> () }) : () -> ()\n"
                           "\"old.stuck\"() : () -> ()\n\"new.x\"() : () -> ()\n");
  const char *before = module_text(&f);
  const Pattern patterns[] = {row(&f, NULL, "old.a", one_to_one, "new.a"), {0}};
  Buffer names = {0};
  CHECK(analyze_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}}, append_name,
                           &names),
        "%s", diagnostics_text(&f));
  CHECK(text_is(buffer_view(&names), "builtin.module old.a old.a new.x "), "%.*s",
        TEXT_ARGS(buffer_view(&names)));
  CHECK(!rewriter_change_count(f.rw), "changes were left");
  expect_ir(&f, before);
  expect_clean(&f);
  buffer_free(&names);
  close_fixture(&f);
}

static bool is_marked(Rewriter *rw, Op *op, const LegalityRule *rule) { return op_attr(op, "ok"); }

static void legality_can_be_dynamic_and_recursive(void) {
  Fixture f = open_fixture("\"old.box\"() ({ \"old.a\"() {inside} : () -> () }) {ok} : () -> ()\n"
                           "\"old.box\"() ({ \"old.a\"() : () -> () }) : () -> ()\n");
  const LegalityRule target[] = {
      {LEGAL_IF, kind_named(f.context, "old.box"), .holds = is_marked, .recursive = true},
      {ILLEGAL, .dialect = "old"},
      {LEGAL},
      {0}};
  const Pattern patterns[] = {row(&f, NULL, "old.a", one_to_one, "new.a"),
                              row(&f, NULL, "old.box", one_to_one, "new.box"),
                              {0}};
  CHECK(apply_conversion(f.rw, f.module, &(Conversion){target, {patterns}, .full = true}), "%s",
        diagnostics_text(&f));
  expect_ir(&f, "\"old.box\"() ({\n    \"old.a\"() {inside}");
  expect_ir(&f, "\"new.box\"() ({\n    \"new.a\"");
  close_fixture(&f);
}

static const char *tree_text(const Fixture *f) {
  Buffer text = {0};
  VEC_FOR_EACH (attempt, &rewriter_record(f->rw)->attempts)
    buffer_format(&text, "%*s%s %s\n", attempt->depth, "",
                  attempt->pattern ? pattern_name(f->context, attempt->pattern)
                                   : op_name(attempt->op),
                  outcome_name(attempt->outcome));
  return buffer_finish(&text, &f->context->arena).data;
}

static void a_dead_end_is_rolled_back_and_the_next_pattern_tried(void) {
  Fixture f = open_fixture_with("\"old.a\"() : () -> ()", (RewriterOptions){true}, (PassScope){0});
  Pattern patterns[] = {row(&f, "detour", "old.a", rename_op, "old.b"),
                        row(&f, "dead_end", "old.a", rename_op, "old.stuck"),
                        row(&f, "picky", "old.stuck", refuse, NULL),
                        row(&f, "finish", "old.b", rename_op, "new.b"),
                        {0}};
  patterns[1].benefit = 1;
  CHECK(apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}}), "%s",
        diagnostics_text(&f));
  CHECK(count_ops(f.module) == 2 && count_named(&f, "new.b"), "%s", module_text(&f));
  expect_in(tree_text(&f), "old.a legalized\n"
                           " dead_end rolled-back\n"
                           "  old.stuck illegal\n"
                           "   picky declined\n"
                           " detour applied\n"
                           "  old.b legalized\n"
                           "   finish applied\n"
                           "    new.b legal\n");
  CHECK(rewriter_record(f.rw)->steps.count == 2, "a rolled-back step was kept");
  close_fixture(&f);
}

static void a_failure_lists_every_op_pattern_and_reason(void) {
  Fixture f = open_fixture("\"old.a\"() : () -> ()\n\"old.lonely\"() : () -> ()\n");
  const Pattern patterns[] = {row(&f, "picky", "old.a", refuse, NULL),
                              row(&f, "forth", "old.a", rename_op, "old.b"),
                              row(&f, "back", "old.b", rename_op, "old.a"),
                              {0}};
  CHECK(!apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}}), "it converted");
  expect_diagnostic(
      &f, "[illegal-op] failed to legalize operation 'old.a' that was explicitly marked illegal\n"
          "  pattern 'picky' declined 'old.a': it has 0 operands\n"
          "  pattern 'forth' rewrote 'old.a', and was rolled back: 'old.b' could not be legalized");
  expect_diagnostic(&f, "pattern 'forth' declined 'old.a': it is already being applied");
  expect_diagnostic(&f, "'old.lonely' that was explicitly marked illegal\n"
                        "  no pattern converts 'old.lonely'\n");
  close_fixture(&f);
}

static bool count_down(Rewriter *rw, Op *op, Value **operands) {
  int64_t left = op_integer(op, "n", 0);
  REPLACE_WITH_NEW(rw, op, left ? op->kind : rw->pattern->to,
                   .attrs =
                       ATTRS(rw, {"n", integer_attr(rw->context, rw->context->i64, left - 1)}));
  return true;
}

static void recursion_must_be_declared_and_must_end(void) {
  static const struct {
    const char *source, *error;
    bool recursive;
  } cases[] = {
      {"\"old.a\"() {n = 50} : () -> ()", NULL, true},
      {"\"old.a\"() {n = 50} : () -> ()", "not marked recursive", false},
      {"\"old.a\"() {n = -1} : () -> ()", "[rewrite-cycle] legalization does not end", true},
  };
  for (size_t i = 0; i < LENGTH_OF(cases); i++) {
    Fixture f = open_fixture(cases[i].source);
    Pattern patterns[] = {row(&f, "count_down", "old.a", count_down, "new.a"), {0}};
    patterns[0].recursive = cases[i].recursive;
    bool ok = apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}});
    CHECK(ok == !cases[i].error, "case %zu: %s", i, diagnostics_text(&f));
    if (!ok)
      expect_diagnostic(&f, cases[i].error);
    close_fixture(&f);
  }
}

static void backtracking_without_end_is_stopped(void) {
  Fixture f = open_fixture("\"old.a\"() : () -> ()");
  Pattern patterns[21] = {0};
  for (size_t i = 0; i + 1 < LENGTH_OF(patterns); i++)
    patterns[i] = row(&f, "again", "old.a", rename_op, "old.a");
  CHECK(!apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}}), "it converted");
  expect_diagnostic(&f, "rollbacks; still firing: pattern 'again'");
  close_fixture(&f);
}

static Type *widen(Rewriter *rw, Type *type) {
  if (type->kind == TYPE_FLOAT)
    return NULL;
  return type == rw->context->i32 ? rw->context->i64 : type;
}

static Value *build_narrowing(Rewriter *rw, Type *type, ValueRange inputs) {
  return build_value(rw, kind_named(rw->context, "t.narrow"), type, NULL, inputs);
}

static bool build_widening(Rewriter *rw, TypeRange types, ValueRange inputs, Value **results) {
  results[0] = build_value(rw, kind_named(rw->context, "t.widen"), types.items[0], NULL, inputs);
  return true;
}

static const char chain[] = "%a = \"t.source\"() : () -> i32\n"
                            "%b = \"old.a\"(%a, %a) : (i32, i32) -> i32\n"
                            "%c = \"old.a\"(%b) : (i32) -> i32\n"
                            "\"t.sink\"(%c) : (i32) -> ()\n";

static bool convert_chain(Fixture *f, Conversion conversion) {
  const Pattern patterns[] = {row(f, NULL, "old.a", one_to_one, "new.a"), {0}};
  conversion.target = old_to_new;
  conversion.patterns[0] = patterns;
  conversion.types.convert = widen;
  return apply_conversion(f->rw, f->module, &conversion);
}

static void materializations_are_built_only_at_the_boundary(void) {
  Fixture f = open_fixture(chain);
  CHECK(convert_chain(&f, (Conversion){.types = {.materialize_source = build_narrowing,
                                                 .materialize_target = build_widening}}),
        "%s", diagnostics_text(&f));
  CHECK(count_named(&f, "t.widen") == 1 && count_named(&f, "t.narrow") == 1 &&
            count_ops(f.module) == 7,
        "%s", module_text(&f));
  expect_ir(&f, "%c = \"new.a\"(%b) : (i64) -> i64");
  expect_clean(&f);
  close_fixture(&f);
}

static void a_surviving_cast_names_its_producer_and_user(void) {
  Fixture f = open_fixture(chain);
  CHECK(!convert_chain(&f, (Conversion){0}), "it converted");
  expect_diagnostic_count(&f, 2);
  expect_diagnostic(&f, "[surviving-cast] a cast survives: 't.source' gives 'i32', but its user "
                        "'new.a' expects 'i64'");
  expect_diagnostic(&f, "'new.a' gives 'i64', but its user 't.sink' expects 'i32'");
  close_fixture(&f);

  f = open_fixture(chain);
  CHECK(convert_chain(&f, (Conversion){.keep_casts = true}), "%s", diagnostics_text(&f));
  CHECK(count_named(&f, "builtin.unrealized_conversion_cast") == 2, "%s", module_text(&f));
  close_fixture(&f);
}

static void a_use_converted_before_its_producer_leaves_no_cast(void) {
  Fixture f = open_fixture("\"old.a\"(%x) : (i32) -> ()\n%x = \"old.a\"() : () -> i32\n");
  CHECK(convert_chain(&f, (Conversion){0}) && count_ops(f.module) == 3, "%s", module_text(&f));
  expect_ir(&f, "\"new.a\"(%x) : (i64) -> ()");
  close_fixture(&f);
}

static void a_type_that_cannot_be_converted_is_named(void) {
  Fixture f = open_fixture("%x = \"old.a\"() : () -> f32");
  CHECK(!convert_chain(&f, (Conversion){0}), "it converted");
  expect_diagnostic(&f,
                    "pattern 'one_to_one' declined 'old.a': the type 'f32' cannot be converted");
  close_fixture(&f);
}

static bool just_erase(Rewriter *rw, Op *op, Value **operands) {
  erase_op(rw, op);
  return true;
}

static void an_op_may_be_erased_before_its_users(void) {
  for (int user_stays = 0; user_stays < 2; user_stays++) {
    Fixture f =
        open_fixture(user_stays ? "%x = \"old.a\"() : () -> i32\n\"t.b\"(%x) : (i32) -> ()"
                                : "%x = \"old.a\"() : () -> i32\n\"old.a\"(%x) : (i32) -> ()");
    const Pattern patterns[] = {row(&f, "erase", "old.a", just_erase, NULL), {0}};
    bool ok = apply_conversion(f.rw, f.module, &(Conversion){old_to_new, {patterns}});
    CHECK(user_stays ? !ok : ok && count_ops(f.module) == 1, "%s", module_text(&f));
    if (user_stays)
      expect_diagnostic(&f,
                        "an op or argument that was dropped gives no value, but its user 't.b'");
    close_fixture(&f);
  }
}

// Drops argument 0, gives argument 1 the op's operand, splits argument 2 and keeps argument 3.
static bool reshape_signature(Rewriter *rw, Op *op, Value **operands) {
  Context *context = rw->context;
  Op *heir = BUILD_OP(rw, rw->pattern->to, .region_count = 1);
  inline_region(rw, &op->regions[0], &heir->regions[0], NULL);
  const ArgumentConversion entry[] = {{NO_TYPES},
                                      {.replacement = VALUES(operands[0])},
                                      {TYPES(context->i1, context->i1)},
                                      {TYPES(context->index)}};
  erase_op(rw, op);
  return convert_region_types(rw, &heir->regions[0], entry);
}

static void arguments_can_be_dropped_remapped_and_split(void) {
  Fixture f = open_fixture("%x = \"t.source\"() : () -> i8\n"
                           "\"old.a\"(%x) ({\n"
                           "^bb0(%dropped: i8, %remapped: i8, %split: i2, %kept: index):\n"
                           "  \"t.use\"(%remapped, %split, %kept) : (i8, i2, index) -> ()\n"
                           "}) : (i8) -> ()\n");
  const Pattern patterns[] = {row(&f, "reshape", "old.a", reshape_signature, "new.a"), {0}};
  CHECK(apply_conversion(
            f.rw, f.module,
            &(Conversion){old_to_new, {patterns}, {.materialize_source = build_narrowing}}),
        "%s", diagnostics_text(&f));
  CHECK(op_body(find_op(&f, "new.a"), 0)->argument_count == 3, "%s", module_text(&f));
  expect_ir(&f, ": (i1, i1) -> i2\n    \"t.use\"(%x, ");
  expect_ir(&f, ", %kept) : (i8, i2, index)");
  expect_clean(&f);
  close_fixture(&f);
}

static void illegal_ops_are_folded_if_allowed(void) {
  static const LegalityRule target[] = {{LEGAL}, {ILLEGAL, BUILTIN_CAST}, {0}};
  for (ConversionFolding folding = FOLD_BEFORE_PATTERNS; folding <= FOLD_NEVER; folding++) {
    Fixture f = open_fixture("%x = \"t.a\"() : () -> i32\n"
                             "%y = builtin.unrealized_conversion_cast %x : i32 to i32\n");
    bool ok = apply_conversion(f.rw, f.module, &(Conversion){target, .folding = folding});
    CHECK(ok == (folding != FOLD_NEVER), "%s", diagnostics_text(&f));
    close_fixture(&f);
  }
}

int main(void) {
  RUN_TEST(partial_leaves_unknown_ops_and_full_does_not);
  RUN_TEST(analysis_finds_what_could_be_legalized_and_changes_nothing);
  RUN_TEST(legality_can_be_dynamic_and_recursive);
  RUN_TEST(a_dead_end_is_rolled_back_and_the_next_pattern_tried);
  RUN_TEST(a_failure_lists_every_op_pattern_and_reason);
  RUN_TEST(recursion_must_be_declared_and_must_end);
  RUN_TEST(backtracking_without_end_is_stopped);
  RUN_TEST(materializations_are_built_only_at_the_boundary);
  RUN_TEST(a_surviving_cast_names_its_producer_and_user);
  RUN_TEST(a_use_converted_before_its_producer_leaves_no_cast);
  RUN_TEST(a_type_that_cannot_be_converted_is_named);
  RUN_TEST(an_op_may_be_erased_before_its_users);
  RUN_TEST(arguments_can_be_dropped_remapped_and_split);
  RUN_TEST(illegal_ops_are_folded_if_allowed);
}
