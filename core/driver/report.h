// Places and diagnostics as JSON.
#pragma once

#include "ir/op.h"
#include "support/json.h"

// {source, line, column}; nothing for an unknown location.
void write_place_object(Json *json, const char *key, Context *context, Loc loc);
// {id, name, source, line, column}; nothing for NULL.
void write_op_reference(Json *json, const char *key, Context *context, const Op *op);
// `diagnostics`: those from number `first` on.
void write_diagnostics(Json *json, Context *context, uint32_t first);
