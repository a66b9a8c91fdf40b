// wide-compose: lets a signed integer be a wider argument of a later call. A server can widen an
// unsigned one by itself, with digits of zero, but the digits that extend a sign take a lookup.
#include "dialects/wide/wide.h"
#include "passes/digits/passes.h"
#include "passes/fhe/travel.h"
#include "passes/secret/arithmetic.h"

// A signless argument takes both readings of its bits. A signless result is read as signed, unless
// it has one bit.
static bool describe_signed_port(TravelPort *port) {
  const Type *element = element_type(port->type);
  if (!is_wide(element) || element->signedness == UNSIGNED ||
      (element->signedness == SIGNLESS && element->width == 1))
    return false;
  uint64_t all = low_bits(UINT64_MAX, element->width);
  port->own_width = element->width;
  port->min = -(int64_t)(all >> 1) - 1;
  port->max = element->signedness == SIGNLESS && port->side == FUNC_ARGUMENTS ? all : all >> 1;
  return true;
}

static Value *resize_element(Rewriter *rw, Value *value, const void *data) {
  Type *type = (Type *)data;
  return BUILD(rw, type->width < value->type->width ? WIDE_TRUNCI : WIDE_EXTSI, type, value);
}

static Value *resize_port(Rewriter *rw, const TravelPort *port, Value *value, void *data) {
  if (port->width == port->own_width)
    return value;
  Type *element = port->side == FUNC_ARGUMENTS ? element_type(port->type)
                                               : travelling_element(rw->context, port);
  return build_per_element(rw, value, element, resize_element, element);
}

static bool run(Pass *pass) {
  Travel travel;
  bool ok = plan_travel(&travel, pass->rewriter, pass->root, describe_signed_port) &&
            convert_travelling_ports(&travel, FUNC_ARGUMENTS, resize_port, NULL) &&
            convert_travelling_ports(&travel, FUNC_RESULTS, resize_port, NULL);
  VEC_FREE(&travel.ports);
  return ok;
}

const PassDef wide_compose_pass = {
    .name = "wide-compose",
    .doc =
        "Gives the signed wide arguments and results of one shape the widest of their widths, so "
        "that each result can be any argument that it fits, in a later call.",
    .run = run,
    .whole_module = true,
};
