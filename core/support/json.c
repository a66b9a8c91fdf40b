#include "support/json.h"

#include <math.h>

Buffer *json_raw(Json *json, const char *key) {
  Buffer *out = &json->buffer;
  if (json->needs_comma)
    buffer_char(out, ',');
  if (key) {
    buffer_char(out, '"');
    buffer_string(out, key);
    buffer_string(out, "\":");
  }
  json->needs_comma = true;
  return out;
}

static void begin(Json *json, const char *key, char bracket) {
  buffer_char(json_raw(json, key), bracket);
  json->needs_comma = false;
}

static void end(Json *json, char bracket) {
  buffer_char(&json->buffer, bracket);
  json->needs_comma = true;
}

void json_begin_object(Json *json, const char *key) { begin(json, key, '{'); }
void json_end_object(Json *json) { end(json, '}'); }
void json_begin_array(Json *json, const char *key) { begin(json, key, '['); }
void json_end_array(Json *json) { end(json, ']'); }

void json_text(Json *json, const char *key, Text text) {
  Buffer *out = json_raw(json, key);
  buffer_char(out, '"');
  for (uint32_t i = 0; i < text.length; i++) {
    char byte = text.data[i];
    if (byte == '"' || byte == '\\')
      buffer_char(out, '\\');
    if (byte == '\n')
      buffer_string(out, "\\n");
    else if ((unsigned char)byte < ' ')
      buffer_format(out, "\\u%04x", byte);
    else
      buffer_char(out, byte);
  }
  buffer_char(out, '"');
}

void json_string(Json *json, const char *key, const char *string) {
  if (string)
    json_text(json, key, text_of(string));
}

void json_integer(Json *json, const char *key, int64_t number) {
  buffer_signed(json_raw(json, key), number);
}

void json_number(Json *json, const char *key, double number) {
  if (isfinite(number))
    buffer_format(json_raw(json, key), "%.17g", number);
  else
    buffer_string(json_raw(json, key), "null");
}

void json_bool(Json *json, const char *key, bool value) {
  buffer_string(json_raw(json, key), value ? "true" : "false");
}
