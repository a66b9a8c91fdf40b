// Writes the JSON that the core answers with. `key` is NULL for an array's items and at the top.
#pragma once

#include "support/text.h"

typedef struct {
  Buffer buffer;
  bool needs_comma;
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);
void json_text(Json *json, const char *key, Text text);
// A NULL string is left out of an object.
void json_string(Json *json, const char *key, const char *string);
void json_integer(Json *json, const char *key, int64_t number);
// Infinities and NaN, which JSON lacks, are written as null.
void json_number(Json *json, const char *key, double number);
void json_bool(Json *json, const char *key, bool value);
// Starts a value that the caller writes itself.
Buffer *json_raw(Json *json, const char *key);
