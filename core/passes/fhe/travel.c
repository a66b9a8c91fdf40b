#include "passes/fhe/travel.h"

#include "dialects/fhe/fhe.h"
#include "dialects/func/ports.h"
#include "dialects/tfhe/tfhe.h"
#include "dialects/wide/wide.h"
#include "eval/encoding.h"
#include "ir/symbols.h"
#include "passes/fhe/build.h"
#include "rewrite/builder.h"

static void list_ports(Travel *self, Op *function, FuncSide side, PortDescription *describe) {
  const Type *signature = func_type(function);
  bool is_result = side == FUNC_RESULTS;
  uint32_t count = is_result ? function_result_count(signature) : signature->input_count;
  for (uint32_t i = 0, digits_end = 0; i < count; i++) {
    Type *type = (is_result ? function_results(signature) : signature->members)[i];
    TravelPort port = {function, side, i, type};
    if (!describe(&port))
      continue;
    const Attr *attrs = func_attrs_at(function, side, i);
    Encoding digits = {0};
    if (read_digits_mark(&digits, attrs) && digits.whole)
      digits_end = i + encoding_parts(&digits);
    port.is_digit = i < digits_end;
    apply_declared_range(attrs, &port.min, &port.max);
    self->dynamic_ranks |= (uint32_t)(is_shaped(type) && !has_static_shape(type)) << type->rank;
    VEC_PUSH(&self->ports, port);
  }
}

static bool may_have_one_shape(const Travel *self, const TravelPort *a, const TravelPort *b) {
  return a->is_digit == b->is_digit && a->type->rank == b->type->rank &&
         (!a->type->rank || self->dynamic_ranks >> a->type->rank & 1 ||
          same_shape(a->type, b->type));
}

static bool fits_an_argument(const Travel *self, const TravelPort *port) {
  VEC_FOR_EACH (other, &self->ports)
    if (other->side == FUNC_ARGUMENTS && may_have_one_shape(self, port, other) &&
        (port->is_digit || (other->min <= port->min && other->max >= port->max)))
      return true;
  return false;
}

static void choose_widths(Travel *self) {
  VEC_FOR_EACH (port, &self->ports)
    port->width = fits_an_argument(self, port) ? port->own_width : 0;
  VEC_FOR_EACH (port, &self->ports)
    VEC_FOR_EACH (other, &self->ports)
      if (port->width && may_have_one_shape(self, port, other))
        port->width = MAX(port->width, other->width);
}

bool plan_travel(Travel *self, Rewriter *rw, Op *root, PortDescription *describe) {
  *self = (Travel){rw};
  Context *context = rw->context;
  OpList functions = {0};
  Map called = {0};
  list_public_functions(&functions, root);
  walk_pre_order(root, note_callee, &called);
  bool ok = true;
  VEC_FOR_EACH (function, &functions) {
    if (ok && map_get(&called, symbol_name(context, *function)))
      ok = op_error(context, *function,
                    "is both public and called, but composition changes what a run passes to it; "
                    "make it private, or inline it");
    list_ports(self, *function, FUNC_ARGUMENTS, describe);
    list_ports(self, *function, FUNC_RESULTS, describe);
  }
  choose_widths(self);
  map_free(&called);
  VEC_FREE(&functions);
  return ok;
}

Type *travelling_element(Context *context, const TravelPort *port) {
  Type *element = element_type(port->type);
  if (port->width == port->own_width)
    return element;
  return is_wide(element) ? wide_type(context, port->width, element->signedness)
                          : eint_type(context, port->width, eint_is_signed(element));
}

static Type *travelling_type(Context *context, const TravelPort *port) {
  return with_element_type(context, port->type, travelling_element(context, port));
}

// Rewrites one side of a function's signature, for the ports from `first` to `end`.
static void declare_ports(Rewriter *rw, const TravelPort *first, const TravelPort *end) {
  Context *context = rw->context;
  Op *function = first->function;
  const Type *old = func_type(function);
  uint32_t inputs = old->input_count, results = function_result_count(old);
  uint32_t count = first->side == FUNC_RESULTS ? results : inputs;
  Type **types = ARENA_COPY(&context->arena, old->members, old->member_count);
  Attr **dictionaries = SCRATCH_ARRAY(rw, Attr *, count);
  for (uint32_t i = 0; i < count; i++)
    dictionaries[i] = func_attrs_at(function, first->side, i);
  for (const TravelPort *port = first; port < end; port++) {
    Attr **attrs = &dictionaries[port->index];
    if (!port->width)
      continue;
    *attrs = dictionary_set(context, *attrs, TFHE_COMPOSABLE, context->unit);
    if (port->width != port->own_width)
      *attrs = dictionary_set(context, *attrs, FHE_RANGE,
                              fhe_range_attr(context, port->min, (int64_t)port->max));
    types[port->index + (port->side == FUNC_RESULTS ? inputs : 0)] = travelling_type(context, port);
  }
  set_attrs(rw, function,
            with_func_attrs(context, function->attrs, first->side, dictionaries, count));
  set_attr(rw, function, "function_type",
           type_attr(context, function_type(context, types, inputs, types + inputs, results)));
  set_attr(rw, function, TFHE_COMPOSABLE, context->unit);
}

typedef struct {
  const TravelPort *port;
  PortConversion *convert;
  void *data;
} PortCall;

static Value *call_conversion(Rewriter *rw, Value *value, const void *data) {
  const PortCall *call = data;
  return call->convert(rw, call->port, value, call->data);
}

static void convert_port(Rewriter *rw, PortCall call) {
  const TravelPort *port = call.port;
  PortAdapter adapter = {call_conversion, &call};
  rw->at = block_start(op_body(port->function, 0));
  if (port->side == FUNC_RESULTS)
    adapt_result(rw, port->function, port->index, adapter);
  else if (port->width != port->own_width)
    adapt_argument(rw, port->function, port->index, travelling_type(rw->context, port), adapter);
}

bool convert_travelling_ports(const Travel *self, FuncSide side, PortConversion *convert,
                              void *data) {
  const TravelPort *all_end = self->ports.items + self->ports.count;
  for (const TravelPort *first = self->ports.items, *end; first < all_end; first = end) {
    for (end = first;
         end < all_end && end->function == first->function && end->side == first->side;)
      end++;
    if (first->side != side)
      continue;
    begin_step(self->rw,
               side == FUNC_RESULTS ? "make results fit to pass on" : "take earlier results",
               first->function);
    for (const TravelPort *port = first; port < end; port++)
      if (port->width && !port->is_digit)
        convert_port(self->rw, (PortCall){port, convert, data});
    declare_ports(self->rw, first, end);
    if (!end_step(self->rw))
      return false;
  }
  return true;
}
