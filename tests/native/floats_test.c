// Float formats and decimal conversion, against the C library and the processor.
#include "check.h"
#include "ir/decimal.h"

#include <math.h>

static void every_small_value_survives_a_double(void) {
  static const char *const names[] = {
      "f16",       "bf16",       "tf32",       "f8E5M2",        "f8E4M3",   "f8E3M4",   "f8E4M3FN",
      "f8E8M0FNU", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"};
  for (size_t i = 0; i < LENGTH_OF(names); i++) {
    const FloatFormat *format = float_format_named(text_of(names[i]));
    for (uint64_t bits = 0; bits >> format->width == 0; bits++) {
      double value = float_to_double(format, bits);
      uint64_t back = float_from_double(format, value);
      CHECK(isnan(value) ? isnan(float_to_double(format, back)) : back == bits, "%s 0x%x", names[i],
            (unsigned)bits);
    }
  }
}

static void rounding_matches_the_processor(void) {
  uint64_t seed = 1;
  for (int i = 0; i < 200000; i++) {
    // Short significands make ties common.
    double significand = (double)(next_random(&seed) >> (i % 2 ? 38 : 11));
    double value = ldexp(significand, (int)random_below(&seed, 340) - 210);
    float rounded = (float)value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    CHECK(float_from_double(&FLOAT_F32, value) == bits, "%a", value);
  }
}

static void reading_matches_strtod(void) {
  uint64_t seed = 2;
  for (int i = 0; i < 200000; i++) {
    char text[64];
    snprintf(text, sizeof text, "%u.%llue%d", random_below(&seed, 100),
             (unsigned long long)(next_random(&seed) >> random_below(&seed, 64)),
             (int)random_below(&seed, 70) - 30);
    CHECK(double_from_decimal(text_of(text)) == strtod(text, NULL), "%s", text);
  }
}

static void printed_doubles_read_back(void) {
  uint64_t seed = 3;
  for (int i = 0; i < 20000; i++) {
    uint64_t bits = next_random(&seed) >> 1;
    Buffer text = {0};
    bool decimal = write_float(&text, &FLOAT_F64, (const unsigned char *)&bits);
    buffer_char(&text, '\0');
    uint64_t read = decimal ? float_from_double(&FLOAT_F64, strtod(text.data, NULL))
                            : strtoull(text.data, NULL, 16);
    CHECK(read == bits, "%s", text.data);
    buffer_free(&text);
  }
}

int main(void) {
  RUN_TEST(every_small_value_survives_a_double);
  RUN_TEST(rounding_matches_the_processor);
  RUN_TEST(reading_matches_strtod);
  RUN_TEST(printed_doubles_read_back);
}
