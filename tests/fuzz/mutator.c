// Mutates whole words and lines, which leaves far more inputs valid than changing bytes does.
#include "harness.h"

#include <ctype.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { TRIES = 200 };

static const char *const edge_numbers[] = {
    "0",   "1",          "2",          "3",
    "7",   "8",          "16",         "17",
    "32",  "63",         "64",         "65",
    "128", "2147483647", "4294967296", "9223372036854775807",
    "-1",  "-2",         "?",          "-9223372036854775808"};

static bool in_word(int c) { return isalnum(c) || (c && strchr("%^@#!._", c)); }
static bool in_number(int c) { return isdigit(c); }
static bool in_line(int c) { return c != '\n'; }

// A run of characters that `belongs` accepts, around a random place. It may be empty.
static Text pick(Text text, bool (*belongs)(int), unsigned *seed) {
  uint32_t start = (uint32_t)rand_r(seed) % text.length;
  for (int i = 0; i < TRIES && !belongs((uint8_t)text.data[start]); i++)
    start = (uint32_t)rand_r(seed) % text.length;
  uint32_t end = start;
  while (start && belongs((uint8_t)text.data[start - 1]))
    start--;
  while (end < text.length && belongs((uint8_t)text.data[end]))
    end++;
  return (Text){text.data + start, end - start};
}

// Another word that begins alike: a value for a value, an op for one of its dialect.
static Text pick_alike(Text text, Text word, unsigned *seed) {
  for (int i = 0; word.length && i < TRIES; i++) {
    Text other = pick(text, in_word, seed);
    if (other.length && other.data[0] == word.data[0] && !text_equal(other, word))
      return other;
  }
  return word;
}

static void replace_part(Buffer *out, Text text, Text part, Text replacement, bool everywhere) {
  for (uint32_t i = 0; i < text.length;) {
    bool again = everywhere && part.length <= text.length - i &&
                 !memcmp(text.data + i, part.data, part.length) &&
                 !(i && isdigit((uint8_t)text.data[i - 1]));
    if (part.length && (text.data + i == part.data || again)) {
      buffer_text(out, replacement);
      i += part.length;
    } else {
      buffer_char(out, text.data[i++]);
    }
  }
}

static void mutate(Buffer *out, Text text, unsigned *seed) {
  int choice = rand_r(seed) % 8;
  bool everywhere = rand_r(seed) % 3 == 0;
  if (choice < 3) {
    Text number = text_of(edge_numbers[(unsigned)rand_r(seed) % LENGTH_OF(edge_numbers)]);
    replace_part(out, text, pick(text, in_number, seed), number, everywhere);
  } else if (choice < 7) {
    Text word = pick(text, in_word, seed);
    replace_part(out, text, word, pick_alike(text, word, seed), everywhere);
  } else {
    Text line = everywhere ? text_of("") : pick(text, in_line, seed);
    replace_part(out, text, pick(text, in_line, seed), line, false);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  if (!size || rand_r(&seed) % 3 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  Buffer out = {0};
  mutate(&out, (Text){(const char *)data, (uint32_t)size}, &seed);
  if (out.length && out.length <= max_size) {
    size = out.length;
    memcpy(data, out.data, size);
  }
  buffer_free(&out);
  return size;
}
