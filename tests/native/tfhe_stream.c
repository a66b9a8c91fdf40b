// Prints a random stream in hexadecimal, drawn in pieces of the given lengths:
//   tfhe_stream KEY_IN_HEX PURPOSE INDEX LENGTH...
#include "check.h"
#include "tfhe/random.h"

int main(int argc, char **argv) {
  TfheSeed seed;
  CHECK(argc > 4 && strlen(argv[1]) == 2 * sizeof seed, "bad arguments");
  for (size_t i = 0; i < sizeof seed; i++) {
    const char digits[] = {argv[1][2 * i], argv[1][2 * i + 1], 0};
    ((uint8_t *)&seed)[i] = (uint8_t)strtoul(digits, NULL, 16);
  }
  TfheStream stream;
  tfhe_stream_open(&stream, &seed, (TfhePurpose)strtoul(argv[2], NULL, 10),
                   strtoull(argv[3], NULL, 10));
  for (int piece = 4; piece < argc; piece++) {
    size_t length = strtoul(argv[piece], NULL, 10);
    uint8_t *bytes = allocate(length, 1);
    tfhe_stream_bytes(&stream, bytes, length);
    for (size_t i = 0; i < length; i++)
      printf("%02x", bytes[i]);
    free(bytes);
  }
}
