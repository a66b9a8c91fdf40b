// Locations, and the diagnostics that point at them.
#include "ir/op.h"

#define EXPLICIT_BIT UINT32_C(0x80000000)

// Fusing a chain of n ops one by one would otherwise store n^2 / 2 locations.
enum { MAX_FUSED_LOCATIONS = 16 };

Loc explicit_loc(Context *context, Position position, Attr *location) {
  VEC_PUSH(&context->locations, (ExplicitLocation){position, location});
  return (context->locations.count - 1) | EXPLICIT_BIT;
}

Position loc_position(const Context *context, Loc loc) {
  return loc & EXPLICIT_BIT ? context->locations.items[loc & ~EXPLICIT_BIT].position : loc;
}

Attr *loc_attr(Context *context, Loc loc) {
  if (loc & EXPLICIT_BIT)
    return context->locations.items[loc & ~EXPLICIT_BIT].attr;
  Place place = place_of(&context->diagnostics, loc);
  if (!place.source)
    return intern_attr(context, &(Attr){.kind = ATTR_LOC_UNKNOWN});
  return intern_attr(context, &(Attr){.kind = ATTR_LOC_FILE,
                                      .bytes = text_of(place.source->name),
                                      .count = 2,
                                      .integers = (int64_t[]){place.line, place.column}});
}

typedef struct {
  Attr *items[1 + MAX_FUSED_LOCATIONS]; // the metadata comes first
  uint32_t count;
} Fusion;

static void fuse(Fusion *fusion, Attr *location) {
  if (location->kind == ATTR_LOC_FUSED && location->items[0] == fusion->items[0]) {
    for (uint32_t i = 1; i < location->count; i++)
      fuse(fusion, location->items[i]);
    return;
  }
  for (uint32_t i = 1; i < fusion->count; i++)
    if (fusion->items[i] == location)
      return;
  if (location->kind != ATTR_LOC_UNKNOWN && fusion->count < LENGTH_OF(fusion->items))
    fusion->items[fusion->count++] = location;
}

Loc fused_loc(Context *context, const Loc *locs, uint32_t count, Attr *metadata) {
  Fusion fusion = {{metadata}, 1};
  Loc first = 0;
  for (uint32_t i = 0; i < count; i++) {
    fuse(&fusion, loc_attr(context, locs[i]));
    if (!first && fusion.count > 1)
      first = locs[i];
  }
  if (!metadata && fusion.count <= 2)
    return first;
  Attr key = {.kind = ATTR_LOC_FUSED, .items = fusion.items, .count = fusion.count};
  return explicit_loc(context, loc_position(context, first), intern_attr(context, &key));
}

bool error_at(Context *context, Loc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vreport(&context->diagnostics, SEVERITY_ERROR, loc_position(context, loc), format, arguments);
  va_end(arguments);
  return false;
}

// An op without a position of its own is reported where the nearest op around it stands.
static Position op_position(const Context *context, const Op *op) {
  while (!loc_position(context, op->loc) && op_parent(op))
    op = op_parent(op);
  return loc_position(context, op->loc);
}

Diagnostic *op_report(Context *context, Severity severity, const Op *op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Diagnostic *diagnostic =
      vreport(&context->diagnostics, severity, op_position(context, op), format, arguments);
  va_end(arguments);
  diagnostic->op = op->id;
  return diagnostic;
}

bool op_error(Context *context, const Op *op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(&context->diagnostics.arena, format, arguments);
  va_end(arguments);
  op_report(context, SEVERITY_ERROR, op, "'%s' op %s", op_name(op), message);
  return false;
}

void note_at(Context *context, Loc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(&context->diagnostics.arena, format, arguments);
  va_end(arguments);
  add_note(&context->diagnostics, loc_position(context, loc), "%s", message);
}
