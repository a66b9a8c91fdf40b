// All that JavaScript can call: it adds fields, serves them as a request, and reads the reply.
// See driver/request.h. An instance has one core.
#include "driver/request.h"

// Emscripten exports what is marked as used.
#define EXPORT(declaration)                                                                        \
  declaration;                                                                                     \
  __attribute__((used)) declaration

static Core *core;
static Request request;
static Reply reply;
static char field_name[64];

EXPORT(Control *start(uint32_t threads)) {
  core = core_create(threads);
  return core_control(core);
}

// Where to write the next field's name, with a NUL after it.
EXPORT(char *name_room(void)) { return field_name; }

// Where to write that field's value.
EXPORT(char *value_room(uint32_t length)) { return request_add(&request, field_name, length); }

// Returns the number of parts in the reply: its JSON, then its attachments.
EXPORT(uint32_t serve(void)) {
  reply = core_serve(core, &request);
  return 1 + reply.attachments.count;
}

static const Buffer *part(uint32_t index) {
  return index ? &reply.attachments.items[index - 1] : &reply.json.buffer;
}

EXPORT(const char *part_data(uint32_t index)) { return part(index)->data; }
EXPORT(uint32_t part_length(uint32_t index)) { return part(index)->length; }
EXPORT(void forget_reply(void)) { reply_free(&reply); }
