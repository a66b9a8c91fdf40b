// The widths at which the arguments and results of a composable module travel from call to call.
// All the ports of one shape get the widest of their types, and declare the range that they had.
#pragma once

#include "dialects/func/func.h"
#include "rewrite/rewriter.h"

// An encrypted argument or result of a public function.
typedef struct {
  Op *function;
  FuncSide side;
  uint32_t index;
  Type *type;
  int64_t min;
  uint64_t max;
  bool is_digit; // of a wide integer, which wide-to-digits has made fit to be passed on
  uint32_t own_width;
  uint32_t width; // in which it travels; 0 for a result that fits no argument
} TravelPort;

typedef struct {
  Rewriter *rw;
  VEC(TravelPort) ports;
  uint32_t dynamic_ranks; // a bit for each rank in which some port has a dynamic size
} Travel;

// Sets the port's own width and the range of its type. Returns false if it takes no part.
typedef bool PortDescription(TravelPort *port);
// False after an error. The caller frees the ports either way.
bool plan_travel(Travel *travel, Rewriter *rw, Op *root, PortDescription *describe);
Type *travelling_element(Context *context, const TravelPort *port);

// Builds an argument's own value from what travels, or what travels from a result's own value.
typedef Value *PortConversion(Rewriter *rw, const TravelPort *port, Value *value, void *data);
// Converts that side of every function, and its signature. False after an error.
bool convert_travelling_ports(const Travel *travel, FuncSide side, PortConversion *convert,
                              void *data);
