// Reshaping, mapping and bitcasting dense elements.
#include "check.h"
#include "dialects/arith/arith.h"
#include "ir/dense.h"
#include "ir/floats.h"
#include "rewrite/lifecycle.h"

static Context *context;

static Type *vector_of(int64_t size, Type *element) {
  return tensor_type(context, &size, 1, element);
}
static Type *f32(void) { return float_type(context, &FLOAT_F32); }

#define DENSE(type, ...)                                                                           \
  dense_from_words(context, type, (uint64_t[]){__VA_ARGS__},                                       \
                   sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void reshape_shares_the_bytes(void) {
  Attr *flat = DENSE(vector_of(6, context->i32), 1, 2, 3, 4, 5, 6);
  Type *matrix = tensor_type(context, (int64_t[]){2, 3}, 2, context->i32);
  Attr *reshaped = dense_reshape(context, flat, matrix);
  CHECK(reshaped->type == matrix && reshaped->bytes.data == flat->bytes.data, "not shared");
  CHECK(reshaped == DENSE(matrix, 1, 2, 3, 4, 5, 6), "not interned with an equal literal");
  CHECK(dense_reshape(context, reshaped, flat->type) == flat, "no way back");
  CHECK(!dense_reshape(context, flat, vector_of(5, context->i32)), "the count changed");
  CHECK(!dense_reshape(context, flat, vector_of(6, f32())), "the element type changed");
}

// A bitcast that maps each value gives the same numbers, but in a copy.
static void bitcast_shares_the_bytes(void) {
  Attr *integers = DENSE(vector_of(2, context->i32), 0x3F800000, 0xC0000000);
  Attr *floats = dense_bitcast(context, integers, f32());
  CHECK(floats->type == vector_of(2, f32()), "wrong type");
  CHECK(floats->bytes.data == integers->bytes.data, "the bytes were copied");
  CHECK(dense_element_attr(context, floats, 1) == float_attr(context, f32(), -2), "wrong value");
  CHECK(dense_bitcast(context, floats, context->i32) == integers, "no way back");
  CHECK(dense_bitcast(context, floats, f32()) == floats, "the same type is another attribute");
}

static void arith_bitcast_folds_without_a_copy(void) {
  Op *module = op_create(context, &(OpState){.kind = BUILTIN_MODULE, .region_count = 1});
  Rewriter *rw = rewriter_create(context, (RewriterOptions){0});
  begin_pass(rw, &(PassScope){"test"});
  build_block(rw, &module->regions[0], NULL, NO_TYPES);
  Attr *integers = DENSE(vector_of(3, context->i32), 7, 8, 9);
  const Attr *floats =
      constant_of(build_arith_cast(rw, ARITH_BITCAST, build_constant(rw, integers), f32()));
  CHECK(floats && floats->type == vector_of(3, f32()), "not folded");
  CHECK(floats->bytes.data == integers->bytes.data, "the bytes were copied");
  CHECK(end_pass(rw, true), "the rewriter failed");
  rewriter_destroy(rw);
}

static void bitcast_keeps_nan_payloads(void) {
  const uint64_t signalling = 0x7F800001;
  const uint64_t negative_quiet = 0xFFC12345;
  Attr *floats =
      dense_bitcast(context, DENSE(vector_of(2, context->i32), signalling, negative_quiet), f32());
  CHECK(dense_element_attr(context, floats, 0)->bits == signalling, "the NaN was quieted");
  CHECK(dense_word(floats, 1) == negative_quiet, "the payload or the sign was lost");
}

static void bitcast_takes_complex_elements(void) {
  Attr *pairs = DENSE(vector_of(2, complex_type(context, f32())), 1, 2, 3, 4);
  Attr *words = dense_bitcast(context, pairs, context->i64);
  CHECK(words && words->bytes.data == pairs->bytes.data, "complex<f32> to i64 is not shared");
  CHECK(dense_word(words, 1) == (UINT64_C(4) << 32 | 3), "the real part is not the low half");
  Attr *integer_pairs = dense_bitcast(context, words, complex_type(context, context->i32));
  CHECK(integer_pairs && dense_word(integer_pairs, 3) == 4, "i64 to complex<i32> is wrong");
  CHECK(!dense_bitcast(context, pairs, f32()), "a complex number is as wide as one part");
}

static void bitcast_needs_the_same_bit_width(void) {
  Attr *sevens = DENSE(vector_of(2, integer_type(context, 7)), 1, 2);
  CHECK(!dense_bitcast(context, sevens, integer_type(context, 8)), "equal bytes sufficed");
  CHECK(!dense_bitcast(context, sevens, context->i1), "i7 became i1");
  CHECK(dense_bitcast(context, sevens, integer_type_with_sign(context, 7, UNSIGNED)),
        "ui7 refused");
}

static uint64_t count_and_double(uint64_t word, void *calls) {
  ++*(uint32_t *)calls;
  return 2 * word;
}

static void a_huge_splat_stays_one_element(void) {
  const int64_t size = INT64_C(1) << 40;
  Attr *splat = DENSE(vector_of(size, context->i32), 21);
  uint32_t calls = 0;
  Attr *results[] = {
      dense_bitcast(context, splat, f32()),
      dense_reshape(context, splat,
                    tensor_type(context, (int64_t[]){2, size / 2}, 2, context->i32)),
      dense_map_values(context, splat, context->i32, count_and_double, &calls),
  };
  for (uint32_t i = 0; i < LENGTH_OF(results); i++)
    CHECK(results[i]->splat && results[i]->bytes.length == 4, "result %u is no splat", i);
  CHECK(calls == 1, "mapped %u times", calls);
  CHECK(dense_word(results[2], (uint64_t)size - 1) == 42, "wrong last element");
}

static void map_wraps_to_the_new_type(void) {
  Type *i3 = integer_type(context, 3);
  uint32_t calls = 0;
  Attr *mapped = dense_map_values(context, DENSE(vector_of(3, context->i32), 1, 3, 6), i3,
                                  count_and_double, &calls);
  CHECK(mapped == DENSE(vector_of(3, i3), 2, 6, 4), "wrong values");
  CHECK(dense_integer(mapped, 1) == -2, "not sign-extended from three bits");
  Attr *equal = dense_map_values(context, DENSE(vector_of(2, context->i32), 1, 5), i3,
                                 count_and_double, &calls);
  CHECK(equal->splat, "equal results are not a splat");
}

static void map_visits_both_parts_of_a_complex_splat(void) {
  Type *type = vector_of(9, complex_type(context, context->i32));
  uint32_t calls = 0;
  Attr *mapped =
      dense_map_values(context, DENSE(type, 1, 2), type->element, count_and_double, &calls);
  CHECK(mapped == DENSE(type, 2, 4) && calls == 2, "wrong after %u calls", calls);
}

int main(void) {
  context = context_create(all_dialects);
  RUN_TEST(reshape_shares_the_bytes);
  RUN_TEST(bitcast_shares_the_bytes);
  RUN_TEST(arith_bitcast_folds_without_a_copy);
  RUN_TEST(bitcast_keeps_nan_payloads);
  RUN_TEST(bitcast_takes_complex_elements);
  RUN_TEST(bitcast_needs_the_same_bit_width);
  RUN_TEST(a_huge_splat_stays_one_element);
  RUN_TEST(map_wraps_to_the_new_type);
  RUN_TEST(map_visits_both_parts_of_a_complex_splat);
  context_destroy(context);
}
