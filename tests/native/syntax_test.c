// What the parser and printer offer to the rest of the core, and not through the API.
#include "check.h"
#include "dialects/dialects.h"
#include "ir/spelling.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

static const char PROGRAM[] =
    "func.func @f(%x: i32) -> i32 attributes {a.b = affine_map<() -> ()>} {\n"
    "  %7 = arith.constant 1 : i32\n"
    "  %sum = arith.addi %x, %7 : i32\n"
    "  return %sum : i32\n"
    "}";

typedef struct {
  Context *context;
  Op *module, *function, *constant, *sum;
} Fixture;

static Fixture load(void) {
  Context *context = context_create(all_dialects);
  Op *module = parse_module(context, add_source(&context->diagnostics, "source", text_of(PROGRAM)));
  Op *function = op_body(module, 0)->first, *constant = op_body(function, 0)->first;
  return (Fixture){context, module, function, constant, constant->next};
}

static const char *op_text(Context *context, Op *op, PrintOptions options) {
  Buffer out = {0};
  print_module(&out, context, op, &options);
  return buffer_finish(&out, &context->arena).data;
}

static void check_contains(const char *text, const char *part) {
  CHECK(strstr(text, part), "no \"%s\" in %s", part, text);
}

static void spans_count_the_alias_lines(void) {
  Fixture f = load();
  Buffer out = {0};
  OpSpans spans = {0};
  print_module(&out, f.context, f.module, &(PrintOptions){.spans = &spans});
  const OpSpan expected[] = {
      {f.module, 2, 8}, {f.function, 3, 7}, {f.constant, 4, 4}, {f.sum, 5, 5}};
  CHECK(spans.count == 5, "%u spans", spans.count);
  CHECK(memcmp(spans.items, expected, sizeof expected) == 0, "%.*s", TEXT_ARGS(out));
  VEC_FREE(&spans);
  buffer_free(&out);
  context_destroy(f.context);
}

static void a_clone_does_not_take_the_name_of_its_original(void) {
  Fixture f = load();
  Op *clone = op_create(f.context, &(OpState){f.constant->kind, .attrs = f.constant->attrs,
                                              .result_types = &f.context->i32, .result_count = 1});
  clone->results[0].name = f.constant->results[0].name;
  block_insert_op(f.constant->block, f.constant, clone);
  Buffer out = {0};
  print_module(&out, f.context, f.module, &(PrintOptions){.stable_names = true});
  const char *text = buffer_finish(&out, &f.context->arena).data;
  check_contains(text, "%c1_i32_4 = arith.constant 1 : i32\n    %7 = arith.constant");
  check_contains(text, "arith.addi %x, %7");
  context_destroy(f.context);
}

static void broken_ir_takes_the_generic_form(void) {
  Fixture f = load();
  PrintOptions options = {.unverified = true};
  op_detach(f.constant);
  check_contains(op_text(f.context, f.module, options), "arith.addi %arg0, <<UNKNOWN SSA VALUE>>");
  f.constant->attrs = NULL;
  check_contains(op_text(f.context, f.constant, options), "%0 = \"arith.constant\"() : () -> i32");
  f.sum->operands[1].value = NULL;
  op_detach(f.sum->next);
  const char *text = op_text(f.context, f.module, options);
  check_contains(text, "\"func.func\"()");
  check_contains(text, "\"arith.addi\"(%arg0, <<NULL VALUE>>)");
  CHECK(!f.context->diagnostics.reported.count, "printing reported something");
  context_destroy(f.context);
}

static void types_and_attributes_parse_inside_other_text(void) {
  Context *context = context_create(all_dialects);
  const Source *source =
      add_source(&context->diagnostics, "patterns", text_of("x tensor<2xi8> 3 ~"));
  uint32_t offset = 1;
  check_contains(type_text(context, parse_type_at(context, source, &offset)), "tensor<2xi8>");
  check_contains(attr_text(context, parse_attr_at(context, source, &offset)), "3 : i64");
  CHECK(offset == 16 && !context->diagnostics.error_count, "stopped at %u", offset);
  context_destroy(context);
}

int main(void) {
  RUN_TEST(spans_count_the_alias_lines);
  RUN_TEST(a_clone_does_not_take_the_name_of_its_original);
  RUN_TEST(broken_ir_takes_the_generic_form);
  RUN_TEST(types_and_attributes_parse_inside_other_text);
}
