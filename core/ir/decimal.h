// Conversions between binary numbers and decimal digits.
#pragma once

#include "ir/floats.h"

// Converting takes quadratic time, so integers past this size are written in hexadecimal only.
enum { MAX_DECIMAL_BYTES = 512 };

// Into `size` zeroed little-endian bytes. False if the number does not fit them or is too long.
bool bytes_from_decimal(unsigned char *bytes, uint32_t size, Text digits);
// An unsigned little-endian integer.
void write_magnitude(Buffer *out, const unsigned char *bytes, uint32_t size);
// Two's complement negation of a `width`-bit integer.
void negate_bytes(unsigned char *bytes, uint32_t width);

// The double nearest to `1.5e3`. The character after the text must not continue the number.
double double_from_decimal(Text text);
// As MLIR prints a float: the first of `1.500000e+03`, all its digits, and its bits in hexadecimal
// that reads back exactly. False if that was hexadecimal.
bool write_float(Buffer *out, const FloatFormat *format, const unsigned char *bytes);
