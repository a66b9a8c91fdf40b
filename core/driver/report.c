#include "driver/report.h"

// More than this would only bury the first ones, so the rest are counted.
enum { MAX_DIAGNOSTICS = 1000, MAX_NOTES = 200, EXCERPT_MARGIN = 100 };

static void write_position(Json *json, Place place) {
  json_string(json, "source", place.source ? place.source->name : NULL);
  json_integer(json, "line", place.line);
  json_integer(json, "column", place.column);
}

// Adds `source`, `line` and `column` to the open object. A line of 0 is nowhere.
static void write_place(Json *json, Context *context, Loc loc) {
  write_position(json, place_of(&context->diagnostics, loc_position(context, loc)));
}

void write_place_object(Json *json, const char *key, Context *context, Loc loc) {
  if (!loc)
    return;
  json_begin_object(json, key);
  write_place(json, context, loc);
  json_end_object(json);
}

void write_op_reference(Json *json, const char *key, Context *context, const Op *op) {
  if (!op)
    return;
  json_begin_object(json, key);
  json_integer(json, "id", op->id);
  json_text(json, "name", op->info->name->text);
  write_place(json, context, op->loc);
  json_end_object(json);
}

// The line around the place, in two parts, so that a caret can go between them.
static void write_excerpt(Json *json, Place place) {
  uint32_t before = MIN(place.byte_in_line, EXCERPT_MARGIN);
  Text after = text_from(place.line_text, place.byte_in_line);
  json_begin_array(json, "excerpt");
  json_text(json, NULL, (Text){after.data - before, before});
  json_text(json, NULL, (Text){after.data, MIN(after.length, EXCERPT_MARGIN)});
  json_end_array(json);
}

static void write_diagnostic(Json *json, Context *context, const Diagnostic *diagnostic) {
  static const char *const severities[] = {"error", "warning", "remark", "note"};
  Place place = place_of(&context->diagnostics, diagnostic->position);
  json_begin_object(json, NULL);
  json_string(json, "severity", severities[diagnostic->severity]);
  json_string(json, "message", diagnostic->message);
  json_string(json, "code", diagnostic->code);
  if (diagnostic->op)
    json_integer(json, "op", diagnostic->op);
  write_position(json, place);
  if (place.source)
    write_excerpt(json, place);
  json_begin_array(json, "notes");
  const Diagnostic *note = diagnostic->notes;
  for (uint32_t i = 0; note && i < MAX_NOTES; i++, note = note->next)
    write_diagnostic(json, context, note);
  if (note)
    write_diagnostic(json, context, &(Diagnostic){SEVERITY_NOTE, 0, "more notes are left out"});
  json_end_array(json);
  json_end_object(json);
}

void write_diagnostics(Json *json, Context *context, uint32_t first) {
  Diagnostics *all = &context->diagnostics;
  uint32_t written[SEVERITY_NOTE + 1] = {0}, omitted = 0;
  json_begin_array(json, "diagnostics");
  for (uint32_t i = first; i < all->reported.count; i++) {
    const Diagnostic *diagnostic = all->reported.items[i];
    if (written[diagnostic->severity]++ < MAX_DIAGNOSTICS)
      write_diagnostic(json, context, diagnostic);
    else
      omitted++;
  }
  if (omitted) {
    const char *message = arena_format(&all->arena, "%u more diagnostics are left out", omitted);
    write_diagnostic(json, context, &(Diagnostic){SEVERITY_REMARK, 0, message});
  }
  json_end_array(json);
}
