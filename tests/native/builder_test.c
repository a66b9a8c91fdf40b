// The parts of MLIR's builder and rewriter API that docs/rewriter.md offers and no pass here needs.
#include "ir/affine.h"
#include "ir/spelling.h"
#include "rewrite_fixture.h"

static const char two_blocks[] = "func.func @f() {\n"
                                 "  %a, %b = \"t.old\"() : () -> (i32, i32)\n"
                                 "  %c, %d = \"t.new\"() : () -> (i32, i32)\n"
                                 "  \"t.early\"(%a, %b) : (i32, i32) -> ()\n"
                                 "  cf.br ^next\n"
                                 "^next:\n"
                                 "  \"t.late\"(%a) : (i32) -> ()\n"
                                 "  return\n"
                                 "}\n";

static void replacing_the_uses_of_an_op_keeps_the_op(void) {
  Fixture f = open_fixture(two_blocks);
  Op *old = find_op(&f, "t.old"), *fresh = find_op(&f, "t.new"), *early = find_op(&f, "t.early");
  replace_op_uses(f.rw, old, VALUES(op_result(fresh, 1), op_result(fresh, 0)));
  CHECK(!op_has_uses(old) && count_named(&f, "t.old") == 1 &&
            op_operand(early, 0) == op_result(fresh, 1) &&
            op_operand(early, 1) == op_result(fresh, 0),
        "%s", module_text(&f));
  expect_clean(&f);
  close_fixture(&f);
}

static void uses_are_replaced_block_by_block(void) {
  Fixture f = open_fixture(two_blocks);
  Value *from = op_result(find_op(&f, "t.old"), 0), *to = op_result(find_op(&f, "t.new"), 0);
  Op *early = find_op(&f, "t.early"), *late = find_op(&f, "t.late");
  CHECK(!replace_uses_in_block(f.rw, from, to, late->block), "no use is said to be left");
  CHECK(op_operand(early, 0) == from && op_operand(late, 0) == to, "%s", module_text(&f));
  CHECK(replace_uses_in_block(f.rw, from, to, early->block), "a use is said to be left");
  expect_clean(&f);
  close_fixture(&f);
}

static void fusing_flattens_and_drops_repeats(void) {
  Fixture f = open_fixture(two_blocks);
  Loc a = find_op(&f, "t.old")->loc, b = find_op(&f, "t.new")->loc;
  CHECK(fused_loc(f.context, (Loc[]){0, a, a}, 3, NULL) == a, "one location is wrapped");
  Loc both = fused_loc(f.context, (Loc[]){a, 0, b}, 3, NULL);
  const Attr *fusion = loc_attr(f.context, both);
  CHECK(fusion->kind == ATTR_LOC_FUSED && fusion->count == 3 &&
            fusion->items[1] == loc_attr(f.context, a) &&
            fusion->items[2] == loc_attr(f.context, b),
        "the fusion has %u items", fusion->count);
  CHECK(loc_position(f.context, both) == a, "the fusion stands elsewhere than its first part");
  CHECK(loc_attr(f.context, fused_loc(f.context, (Loc[]){both, b}, 2, NULL)) == fusion,
        "a fusion is nested");
  close_fixture(&f);
}

static void expect_spelling(const Attr *attr, const char *expected) {
  Buffer text = {0};
  write_attr(&text, attr);
  CHECK(text_is(buffer_view(&text), expected), "it is %.*s", TEXT_ARGS(buffer_view(&text)));
  buffer_free(&text);
}

static void shifting_a_map_moves_every_result(void) {
  Context *context = context_create(all_dialects);
  expect_spelling(affine_shifted_map(context, affine_constant_map(context, 4), 3),
                  "affine_map<() -> (7)>");
  expect_spelling(affine_shifted_map(context, affine_identity_map(context, 2), -1),
                  "affine_map<(d0, d1) -> (d0 - 1, d1 - 1)>");
  context_destroy(context);
}

int main(void) {
  RUN_TEST(replacing_the_uses_of_an_op_keeps_the_op);
  RUN_TEST(uses_are_replaced_block_by_block);
  RUN_TEST(fusing_flattens_and_drops_repeats);
  RUN_TEST(shifting_a_map_moves_every_result);
}
