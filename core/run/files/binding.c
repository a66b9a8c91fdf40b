#include "run/files/binding.h"

#include "ir/spelling.h"

// Returns why the value cannot be this argument, or NULL if it can.
static const char *obstacle(const IncomingValue *value, const Circuit *circuit, const Port *port) {
  if (!port_takes_shape(port, &value->shape))
    return "their shapes differ";
  if (!port->encrypted)
    return element_type(port->type) == element_type(value->port->type) ? NULL
                                                                       : "their types differ";
  if (!circuit->composes)
    return "the circuit was compiled without `compose`, so it takes only what was encrypted for "
           "each argument";
  if (value->bits < 64)
    return "it was made final, and now only the client can use it";
  IntegerRange inner = (value->is_result ? port_output_range : port_range)(value->port);
  IntegerRange outer = port_range(port);
  if (inner.min < outer.min || inner.max > outer.max)
    return "the argument's type does not hold all of its values";
  bool may_be_negative = port_is_signed(value->port) && inner.min < 0;
  return encoding_feeds(&value->port->encoding, &port->encoding, may_be_negative)
             ? NULL
             : "they are encoded differently";
}

static const char *describe_value(Context *context, const IncomingValue *value) {
  return arena_format(&context->arena, "%s of @%s, of type %s", value->port->label,
                      value->signature->name, type_text(context, value->port->declared_type));
}

// `*next` is where the search for an argument of the value's kind goes on.
static bool bind_in_order(const IncomingValue **sources, const Circuit *circuit,
                          const Signature *signature, const IncomingValue *value, uint32_t *next) {
  Context *context = circuit->context;
  Ports ports = signature->arguments;
  while (*next < ports.count &&
         (sources[*next] || ports.items[*next].encrypted != value->port->encrypted))
    ++*next;
  if (*next == ports.count)
    return refuse_file(context, value->title, "wrong-value",
                       "holds %s, but @%s has no %s argument left for it",
                       describe_value(context, value), signature->name,
                       value->port->encrypted ? "encrypted" : "clear");
  const Port *port = &ports.items[*next];
  sources[*next] = value;
  const char *reason = obstacle(value, circuit, port);
  return !reason || refuse_file(context, value->title, "wrong-value",
                                "holds %s, which cannot be %s of @%s, of type %s: %s",
                                describe_value(context, value), port->label, signature->name,
                                type_text(context, port->declared_type), reason);
}

static bool was_encrypted_for(const IncomingValue *value, const Signature *signature) {
  return !value->is_result && value->signature->function == signature->function;
}

bool bind_values(const IncomingValue **sources, const Circuit *circuit, const Signature *signature,
                 const IncomingValues *values) {
  VEC_FOR_EACH (value, values)
    if (was_encrypted_for(value, signature) && !sources[value->position])
      sources[value->position] = value;
  uint32_t next_encrypted = 0, next_clear = 0;
  VEC_FOR_EACH (value, values) {
    bool is_bound = was_encrypted_for(value, signature) && sources[value->position] == value;
    uint32_t *next = value->port->encrypted ? &next_encrypted : &next_clear;
    if (!is_bound && !bind_in_order(sources, circuit, signature, value, next))
      return false;
  }
  return true;
}
