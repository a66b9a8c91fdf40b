// Reshaping, bitcasting and mapping dense elements.
#include "check.h"
#include "dialects/dialects.h"
#include "ir/dense.h"
#include "ir/spelling.h"
#include "syntax/parser.h"

static Attr *attr(Context *context, const char *text) {
  uint32_t offset = 0;
  return parse_attr_at(context, add_source(&context->diagnostics, "test", text_of(text)), &offset);
}

static Type *type(Context *context, const char *text) { return attr(context, text)->type; }

static void check_is(Context *context, Attr *actual, const char *expected) {
  CHECK(actual && actual == attr(context, expected), "%s is not %s",
        actual ? attr_text(context, actual) : "NULL", expected);
}

static void bitcast_shares_the_bytes(void) {
  Context *context = context_create(all_dialects);
  Attr *integers = attr(context, "dense<[0x7FA00001, 0x3F800000]> : tensor<2xi32>");
  Attr *floats = dense_bitcast(context, integers, type(context, "f32"));
  CHECK(floats->bytes.data == integers->bytes.data, "the bytes were copied");
  check_is(context, floats, "dense<[0x7FA00001, 1.0]> : tensor<2xf32>"); // a signalling NaN
  CHECK(dense_bitcast(context, floats, context->i32) == integers, "no way back");
  CHECK(!dense_bitcast(context, integers, context->i64), "the width changed");
  context_destroy(context);
}

static void bitcast_takes_complex_elements_and_splats(void) {
  Context *context = context_create(all_dialects);
  Attr *splat = attr(context, "dense<(1.0, -2.0)> : tensor<1000000000xcomplex<f16>>");
  check_is(context, dense_bitcast(context, splat, context->i32),
           "dense<0xC0003C00> : tensor<1000000000xi32>");
  check_is(context, dense_bitcast(context, splat, type(context, "complex<i16>")),
           "dense<(0x3C00, 0xC000)> : tensor<1000000000xcomplex<i16>>");
  context_destroy(context);
}

static void reshape_keeps_the_count_and_the_bytes(void) {
  Context *context = context_create(all_dialects);
  Attr *row = attr(context, "dense<[1, 2, 3, -4]> : tensor<4xi12>");
  Attr *square = dense_reshape(context, row, type(context, "tensor<2x2xi12>"));
  CHECK(square->bytes.data == row->bytes.data, "the bytes were copied");
  check_is(context, square, "dense<[[1, 2], [3, -4]]> : tensor<2x2xi12>");
  CHECK(!dense_reshape(context, row, type(context, "tensor<5xi12>")), "the count changed");
  context_destroy(context);
}

static uint64_t is_odd(uint64_t word, void *calls) {
  ++*(int *)calls;
  return word & 1;
}

static void mapping_visits_a_splat_once(void) {
  Context *context = context_create(all_dialects);
  int calls = 0;
  Attr *list = attr(context, "dense<[1, 2, 3]> : tensor<3xi8>");
  check_is(context, dense_map_values(context, list, context->i1, is_odd, &calls),
           "dense<[true, false, true]> : tensor<3xi1>");
  Attr *splat = attr(context, "dense<5> : tensor<1000xi8>");
  check_is(context, dense_map_values(context, splat, context->i1, is_odd, &calls),
           "dense<true> : tensor<1000xi1>");
  CHECK(calls == 4, "%d calls", calls);
  context_destroy(context);
}

int main(void) {
  RUN_TEST(bitcast_shares_the_bytes);
  RUN_TEST(bitcast_takes_complex_elements_and_splats);
  RUN_TEST(reshape_keeps_the_count_and_the_bytes);
  RUN_TEST(mapping_visits_a_splat_once);
}
