// Replacing or erasing an op ends its life and that of what is left inside it.
#include "rewrite/conversion.h"
#include "rewrite/greedy.h"
#include "rewrite_fixture.h"

static const char nest[] = "func.func @f() {\n"
                           "  %r = \"t.a\"() ({\n"
                           "    \"t.b\"() ({\n"
                           "      \"t.b\"() ({ \"t.old\"() : () -> () }) : () -> ()\n"
                           "    }) : () -> ()\n"
                           "  }) : () -> i32\n"
                           "  \"t.use\"(%r) : (i32) -> ()\n"
                           "  return\n"
                           "}\n";

static Op *build_heir(Rewriter *rw) {
  return BUILD_OP(rw, rw->pattern->to, .types = TYPES(rw->context->i32), .region_count = 1);
}

static bool move_then_replace(Rewriter *rw, Op *op, Value **operands) {
  Op *heir = build_heir(rw);
  inline_region(rw, &op->regions[0], &heir->regions[0], NULL);
  replace_op_with_op(rw, op, heir);
  return true;
}

static bool replace_then_move(Rewriter *rw, Op *op, Value **operands) {
  Op *heir = build_heir(rw);
  replace_op_with_op(rw, op, heir);
  inline_region(rw, &op->regions[0], &heir->regions[0], NULL);
  return true;
}

static bool replace_only(Rewriter *rw, Op *op, Value **operands) {
  replace_op_with_op(rw, op, build_heir(rw));
  return true;
}

static bool convert_nest(Fixture *f, RewriteFunction rewrite, RewriteFunction inner) {
  const LegalityRule target[] = {{LEGAL},
                                 {ILLEGAL, kind_named(f->context, "t.a")},
                                 {ILLEGAL, kind_named(f->context, "t.old")},
                                 {0}};
  const Pattern patterns[] = {row(f, "lower_a", "t.a", rewrite, "t.heir"),
                              row(f, "lower_old", "t.old", inner, "t.new"),
                              {0}};
  return apply_conversion(f->rw, f->module, &(Conversion){target, {patterns}});
}

static void a_region_moved_out_is_legalized_however_deep(void) {
  Fixture f = open_fixture(nest);
  CHECK(convert_nest(&f, move_then_replace, rename_op), "%s", diagnostics_text(&f));
  CHECK(count_named(&f, "t.new") == 1 && !count_named(&f, "t.old"), "%s", module_text(&f));
  expect_clean(&f);
  close_fixture(&f);
}

static bool must_not_run(Rewriter *rw, Op *op, Value **operands) {
  fatal("'%s' was legalized after its life had ended", op_name(op));
}

static void ops_left_inside_are_not_legalized(void) {
  Fixture f = open_fixture(nest);
  CHECK(convert_nest(&f, replace_only, must_not_run), "%s", diagnostics_text(&f));
  expect_clean(&f);
  close_fixture(&f);
}

static void moving_a_region_after_the_replacement_is_a_located_error(void) {
  Fixture f = open_fixture(nest);
  CHECK(!convert_nest(&f, replace_then_move, must_not_run), "%s", module_text(&f));
  expect_diagnostic_count(&f, 1);
  expect_diagnostic(&f,
                    "[dead-op] pattern 'lower_a' moves a region of 't.a' after it was replaced");
  Position position = f.context->diagnostics.reported.items[0]->position;
  CHECK(place_of(&f.context->diagnostics, position).line == 2, "the error is misplaced");
  CHECK(!end_pass(f.rw, true), "the pass must fail");
  close_fixture(&f);
}

static Op *inner_op(const Op *op) { return op_body(op, 0)->first; }

static void erase_again(Rewriter *rw, Op *op) { erase_op(rw, op); }
static void set_an_attr(Rewriter *rw, Op *op) { set_attr(rw, op, "x", rw->context->unit); }
static void clone_it(Rewriter *rw, Op *op) { clone_op(rw, op, NULL); }
static void use_result(Rewriter *rw, Op *op) { BUILD_OP(rw, op->kind, results_of(rw, op)); }
static void move_inner(Rewriter *rw, Op *op) { move_op(rw, inner_op(inner_op(op)), rw->at); }
static void inline_body(Rewriter *rw, Op *op) {
  inline_block(rw, op_body(op, 0), rw->at, NO_VALUES);
}
static void split_body(Rewriter *rw, Op *op) { split_block(rw, before_op(inner_op(op))); }
static void build_before(Rewriter *rw, Op *op) {
  rw->at = before_op(op);
  BUILD(rw, op->kind, rw->context->i32);
}

typedef struct {
  void (*touch)(Rewriter *rw, Op *op);
  const char *message;
} Touch;

static bool replace_then_touch(Rewriter *rw, Op *op, Value **operands) {
  replace_only(rw, op, operands);
  ((const Touch *)rw->pattern->data)->touch(rw, op);
  return true;
}

static void every_way_to_touch_a_dead_op_is_caught(void) {
  static const Touch touches[] = {
      {erase_again, "erases 't.a' after it was replaced or erased"},
      {set_an_attr, "changes 't.a' after"},
      {clone_it, "clones 't.a' after"},
      {use_result, "uses a result of 't.a' after"},
      {move_inner, "moves 't.b' after the 't.a' around it was replaced or erased"},
      {inline_body, "inlines a block of 't.a' after"},
      {split_body, "inserts before 't.b' after the 't.a' around it"},
      {build_before, "inserts before 't.a' after"},
  };
  for (size_t i = 0; i < LENGTH_OF(touches); i++) {
    Fixture f = open_fixture(nest);
    Pattern patterns[] = {row(&f, "careless", "t.a", replace_then_touch, "t.heir"), {0}};
    patterns[0].data = &touches[i];
    CHECK(!apply_greedily(f.rw, f.module, &(GreedyConfig){{patterns}}).ok, "%s",
          touches[i].message);
    expect_diagnostic_count(&f, 1);
    expect_diagnostic(&f, "[dead-op] pattern 'careless' ");
    expect_diagnostic(&f, touches[i].message);
    expect_ir(&f, "t.heir");
    close_fixture(&f);
  }
}

static void a_value_cannot_outlive_its_op(void) {
  const char *source = "\"t.a\"() ({\n"
                       "^bb0(%x: i32):\n"
                       "  %y = \"t.b\"(%x) : (i32) -> i32\n"
                       "  \"t.c\"(%y) : (i32) -> ()\n"
                       "}) : () -> ()\n";
  Fixture f = open_fixture(source);
  erase_op(f.rw, find_op(&f, "t.b"));
  expect_diagnostic(&f, "[bad-pattern] pass 'test' erases 't.b' while 't.c' still uses its result");
  close_fixture(&f);

  f = open_fixture(source);
  move_op(f.rw, find_op(&f, "t.c"), after_op(find_op(&f, "t.a")));
  erase_op(f.rw, find_op(&f, "t.a"));
  expect_diagnostic(&f, "[dead-op] pass 'test' erases a value while 't.c' still uses it");
  close_fixture(&f);
}

int main(void) {
  RUN_TEST(a_region_moved_out_is_legalized_however_deep);
  RUN_TEST(ops_left_inside_are_not_legalized);
  RUN_TEST(moving_a_region_after_the_replacement_is_a_located_error);
  RUN_TEST(every_way_to_touch_a_dead_op_is_caught);
  RUN_TEST(a_value_cannot_outlive_its_op);
}
