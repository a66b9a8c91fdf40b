#include "run/ports.h"

#include "eval/program.h"
#include "ir/spelling.h"
#include "ir/symbols.h"
#include "run/raising.h"

enum { MAX_LISTED_FUNCTIONS = 8 };

static bool refuse_entry(Context *context, Op *module, Text entry) {
  Buffer names = {0};
  uint32_t count = 0;
  FOR_EACH_BLOCK (block, module->regions) {
    FOR_EACH_OP (op, block) {
      if (is_defined_function(op) && ++count <= MAX_LISTED_FUNCTIONS)
        buffer_format(&names, "%s@%s", count > 1 ? ", " : "", symbol_name(context, op)->text.data);
    }
  }
  if (count > MAX_LISTED_FUNCTIONS)
    buffer_format(&names, " and %u more", count - MAX_LISTED_FUNCTIONS);
  const char *list = buffer_finish(&names, &context->arena).data;
  if (!count)
    return error_at(context, module->loc, "there is no function to run");
  if (entry.length)
    return error_at(context, module->loc, "there is no function @%.*s to run; the module has %s",
                    TEXT_ARGS(entry), list);
  return error_at(context, module->loc,
                  "there is no @main and no single public function; give one of %s as the entry",
                  list);
}

static Op *find_entry(Context *context, Op *module, Text entry) {
  if (text_starts_with(entry, "@"))
    entry = text_from(entry, 1);
  Text wanted = entry.length ? entry : text_of("main");
  Op *named = NULL, *public_one = NULL;
  uint32_t public_count = 0;
  FOR_EACH_BLOCK (block, module->regions) {
    FOR_EACH_OP (op, block) {
      if (!is_defined_function(op))
        continue;
      if (text_equal(symbol_name(context, op)->text, wanted))
        named = op;
      if (symbol_is_public(op)) {
        public_one = op;
        public_count++;
      }
    }
  }
  Op *found = !entry.length && public_count == 1 ? public_one : named;
  if (!found)
    refuse_entry(context, module, entry);
  return found;
}

static bool refuse_port(Context *context, const Port *port, const char *reason) {
  return error_at(context, port->loc, "%s has type %s, %s", port->label,
                  type_text(context, port->declared_type), reason);
}

static bool check_clear_port(Context *context, const Port *port) {
  const Type *number = port_number_type(port);
  if (!is_integer_or_index(number) && !is_secret_integer(number) && number->kind != TYPE_FLOAT)
    return refuse_port(context, port, "which a run can neither take nor give");
  return number->width <= 64 ||
         refuse_port(context, port, "but a run handles numbers of at most 64 bits");
}

// Checks that a run can handle the port, and lowers its rank by the axes that only hold residues or
// the words of a ciphertext, which the caller does not see.
static bool check_encrypted_port(Context *context, Port *port) {
  const Encoding *encoding = &port->encoding;
  if (encoding->kind == ENCODING_UNKNOWN)
    return error_at(context, port->loc, "%s is a ciphertext of unknown encoding. %s", port->label,
                    encoding->advice);
  if (encoding->width > MAX_NATIVE_WIDTH)
    return refuse_port(context, port, "but a run handles at most 63 encrypted bits");
  if (port->type->unranked)
    return refuse_port(context, port, "but encrypted values must be in ranked tensors or memrefs");
  if (encoding->words_axis && !encoding->dimension)
    return refuse_port(context, port,
                       "but an encoding belongs on ciphertexts, or on a tensor of i64 whose last "
                       "axis holds a mask and a body");
  port->rank -= encoding->words_axis;
  if (encoding->kind != ENCODING_RESIDUE_AXIS)
    return true;
  if (!port->rank || port->type->shape[--port->rank] != encoding->crt.basis.count)
    return refuse_port(context, port, "which lacks an axis with one ciphertext for each modulus");
  return true;
}

typedef struct {
  const char *noun;
  Type *const *types, *const *passed;
  uint32_t count;
  const Attr *attrs;  // a dictionary for each, or NULL
  const Block *block; // whose arguments they are, or NULL
} SignatureSide;

static const Attr *attrs_at(const SignatureSide *side, uint32_t index) {
  return side->attrs ? side->attrs->items[index] : NULL;
}

static bool join_residues(Context *context, Port *port, const SignatureSide *side) {
  const Encoding *first = &port->encoding;
  if (first->kind != ENCODING_RESIDUE)
    return true;
  port->value_count = first->crt.basis.count;
  for (uint32_t i = 0, index = port->first; i < port->value_count; i++, index++) {
    Encoding next;
    if (index == side->count || side->types[index] != port->type ||
        !find_encoding(&next, port->type, attrs_at(side, index)) || next.kind != ENCODING_RESIDUE ||
        next.crt.residue != i || next.width != first->width || next.is_signed != first->is_signed ||
        memcmp(next.crt.basis.moduli, first->crt.basis.moduli, sizeof next.crt.basis.moduli) != 0)
      return error_at(context, port->loc,
                      "%s must begin %u %ss of one type and CRT basis, residues 0 to %u in order",
                      port->label, port->value_count, side->noun, port->value_count - 1);
  }
  return true;
}

static bool join_digits(Context *context, Port *port, const SignatureSide *side) {
  Encoding *first = &port->encoding;
  if (!read_digits_mark(first, attrs_at(side, port->first)))
    return error_at(
        context, port->loc,
        "%s must have an integer type of 1 to 64 bits and the bits of a digit as its '" DIGITS_MARK
        "', such as [i32, 2]",
        port->label);
  if (!first->whole)
    return true;
  port->value_count = encoding_parts(first);
  for (uint32_t i = 0, index = port->first; i < port->value_count; i++, index++) {
    Encoding next;
    if (index == side->count || side->types[index] != port->type || port->buffer ||
        !find_encoding(&next, port->type, attrs_at(side, index)) || encoding_is_crt(&next) ||
        next.kind != first->kind || next.width != first->width || next.width < first->digit_bits ||
        next.is_signed)
      return error_at(
          context, port->loc,
          "%s must begin %u %ss of one type, each an unsigned digit of at least %u bits",
          port->label, port->value_count, side->noun, first->digit_bits);
  }
  return true;
}

void name_port(Context *context, Port *port, const char *noun, Text name) {
  port->name = name;
  port->label = arena_format(&context->arena, "%s %u", noun, port->number);
  if (name.length)
    port->label = arena_format(&context->arena, "%s (%%%.*s)", port->label, TEXT_ARGS(name));
}

static bool find_ports(Ports *ports, Context *context, const Op *function,
                       const SignatureSide *side) {
  *ports = (Ports){ARENA_ARRAY(&context->arena, Port, side->count)};
  for (uint32_t index = 0; index < side->count;) {
    Port *port = &ports->items[ports->count];
    *port = (Port){.loc = function->loc, .type = side->types[index], index, .value_count = 1};
    port->declared_type = side->passed[index];
    port->range_type = port->type;
    port->buffer = port->declared_type->kind == TYPE_MEMREF ? port->declared_type : NULL;
    port->number = ports->count++;
    port->rank = port->type->rank;
    const Value *argument = side->block ? side->block->arguments[index] : NULL;
    name_port(context, port, side->noun, argument ? argument->name : (Text){0});
    if (argument && loc_position(context, value_loc(argument)))
      port->loc = value_loc(argument);
    if (port->buffer && port->buffer->layout && port->buffer->layout->kind != ATTR_STRIDED)
      return refuse_port(context, port, "but a run lays out only the buffers that have strides");
    port->attrs = attrs_at(side, index);
    port->encrypted = find_encoding(&port->encoding, port->type, port->attrs);
    bool is_usable = port->encrypted ? check_encrypted_port(context, port) &&
                                           join_digits(context, port, side) &&
                                           join_residues(context, port, side)
                                     : check_clear_port(context, port);
    if (!is_usable)
      return false;
    if (port_range(port).min > 0 && (uint64_t)port_range(port).min > port_range(port).max)
      return refuse_port(context, port, "which has no value in the range that it declares");
    index += port->value_count;
  }
  return true;
}

static Type *with_tensors(Context *context, const Type *function) {
  Type **types = ARENA_COPY(&context->arena, function->members, function->member_count);
  for (Type **type = types; type < types + function->member_count; type++)
    if ((*type)->kind == TYPE_MEMREF)
      *type = intern_type(context,
                          &(Type){TYPE_TENSOR, .unranked = (*type)->unranked, .rank = (*type)->rank,
                                  .shape = (*type)->shape, .element = (*type)->element});
  return function_type(context, types, function->input_count, types + function->input_count,
                       function_result_count(function));
}

void list_outcomes(Signature *signature, Arena *arena) {
  Ports arguments = signature->arguments, *outcomes = &signature->outcomes;
  *outcomes = (Ports){ARENA_ARRAY(arena, Port, signature->results.count + arguments.count)};
  for (; outcomes->count < signature->results.count; outcomes->count++)
    outcomes->items[outcomes->count] = signature->results.items[outcomes->count];
  for (const Port *port = arguments.items; port < arguments.items + arguments.count; port++) {
    if (!port->buffer)
      continue;
    outcomes->items[outcomes->count] = *port;
    outcomes->items[outcomes->count++].first += function_result_count(signature->type);
  }
}

bool find_signature(Signature *signature, Context *context, Op *module, Text entry,
                    const Signature *earlier) {
  Op *function = find_entry(context, innermost_module(module), entry);
  if (!function)
    return false;
  Type *actual = type_of_function(context, function), *passed = actual;
  if (op_attr(function, "function_type")->type != actual)
    passed = raise_function_type(context, function, actual, earlier ? earlier->passed_type : NULL);
  Type *type = with_tensors(context, passed);
  *signature = (Signature){function, symbol_name(context, function)->text.data, type, passed};
  SignatureSide arguments = {"argument", type->members, passed->members, type->input_count};
  SignatureSide results = {"result", function_results(type), function_results(passed),
                           function_result_count(type)};
  if (passed == actual) {
    arguments.attrs = op_attr(function, "arg_attrs");
    arguments.block = op_body(function, 0);
    results.attrs = op_attr(function, "res_attrs");
  }
  if (!find_ports(&signature->arguments, context, function, &arguments) ||
      !find_ports(&signature->results, context, function, &results))
    return false;
  list_outcomes(signature, &context->arena);
  return true;
}

static bool any_is_encrypted(Ports ports) {
  for (uint32_t i = 0; i < ports.count; i++)
    if (ports.items[i].encrypted)
      return true;
  return false;
}

bool has_ciphertexts(const Signature *signature) {
  return any_is_encrypted(signature->arguments) || any_is_encrypted(signature->results);
}

Signature peek_signature(Context *context, Op *module, Text entry) {
  uint32_t reported = context->diagnostics.reported.count;
  Signature signature;
  bool found = find_signature(&signature, context, module, entry, NULL);
  diagnostics_truncate(&context->diagnostics, reported);
  return found ? signature : (Signature){0};
}

static bool take_one_shape(const Port *a, const Port *b) {
  if (a->rank != b->rank || port_is_complex(a) != port_is_complex(b))
    return false;
  for (uint32_t axis = 0; axis < a->rank; axis++)
    if (a->type->shape[axis] != b->type->shape[axis])
      return false;
  return true;
}

static bool take_one_range(const Port *a, const Port *b) {
  return a->encrypted && b->encrypted && port_range(a).min == port_range(b).min &&
         port_range(a).max == port_range(b).max;
}

void name_as_declared(Ports lowered, Ports declared) {
  for (uint32_t i = 0; lowered.count == declared.count && i < lowered.count; i++) {
    Port *port = &lowered.items[i];
    port->name = declared.items[i].name;
    port->label = declared.items[i].label;
    port->loc = declared.items[i].loc;
    if (take_one_shape(port, &declared.items[i]))
      port->declared_type = declared.items[i].declared_type;
    if (take_one_range(port, &declared.items[i]))
      port->range_type = declared.items[i].type;
  }
}

CrtBasis signature_basis(const Signature *signature) {
  Ports sides[] = {signature->arguments, signature->results};
  for (size_t side = 0; side < LENGTH_OF(sides); side++)
    for (uint32_t i = 0; i < sides[side].count; i++)
      if (encoding_is_crt(&sides[side].items[i].encoding))
        return sides[side].items[i].encoding.crt.basis;
  return (CrtBasis){0};
}

Plain *allocate_plains(Ports ports) { return allocate_zeroed(ports.count + 1, sizeof(Plain)); }

void free_plains(Plain *plains, Ports ports) {
  for (uint32_t i = 0; plains && i < ports.count; i++)
    VEC_FREE(&plains[i].numbers);
  free(plains);
}

size_t plain_element_count(const Plain *plain) {
  size_t count = 1;
  for (uint32_t axis = 0; axis < plain->rank; axis++)
    count *= (size_t)plain->shape[axis];
  return count;
}

bool port_takes_shape(const Port *port, const Plain *plain) {
  const Type *type = port->type;
  bool fits = plain->rank == port->rank;
  for (uint32_t axis = 0; fits && axis < port->rank; axis++)
    fits = type->shape[axis] == DYNAMIC_SIZE || type->shape[axis] == plain->shape[axis];
  return fits || type->unranked;
}

static IntegerRange range_of_type(const Port *port) {
  if (port_holds_eints(port))
    return (IntegerRange){encoding_min(&port->encoding), (uint64_t)encoding_max(&port->encoding)};
  const Type *type = port_number_type(port);
  uint64_t all = low_bits(UINT64_MAX, type->width);
  int64_t min = type->signedness == UNSIGNED || !all ? 0 : -(int64_t)(all >> 1) - 1;
  return (IntegerRange){min, type->signedness == SIGNED ? all >> 1 : all};
}

bool port_takes_bits(const Port *port, uint64_t bits) {
  const Type *type = port_number_type(port);
  if (bits != low_bits(bits, type->width))
    return false;
  if (type->kind == TYPE_FLOAT)
    return true;
  IntegerRange range = port_range(port);
  int64_t as_signed = sign_extend(bits, type->width);
  return (bits >= (uint64_t)MAX(range.min, 0) && bits <= range.max) ||
         (as_signed < 0 && as_signed >= range.min);
}

const char *port_element_text(Context *context, const Port *port) {
  const Encoding *encoding = &port->encoding;
  if (!port_holds_eints(port))
    return type_text(context, encoding->whole ? encoding->whole : element_type(port->type));
  return encoding->is_boolean
             ? "ebool"
             : arena_format(&context->arena, "%s<%u>", encoding->is_signed ? "esint" : "eint",
                            encoding->width);
}

IntegerRange port_range(const Port *port) {
  IntegerRange range = range_of_type(port);
  apply_declared_range(port->attrs, &range.min, &range.max);
  return range;
}

bool port_is_narrowed(const Port *port) {
  IntegerRange own = port_range(port), all = range_of_type(port);
  return own.min != all.min || own.max != all.max;
}

bool port_is_signed(const Port *port) {
  if (port_holds_eints(port))
    return port->encoding.is_signed;
  const Type *type = port_number_type(port);
  return type->signedness == SIGNED || (type->signedness == SIGNLESS && type->width > 1);
}

IntegerRange port_output_range(const Port *port) {
  IntegerRange range = port_range(port);
  int64_t lowest = range_of_type(port).min;
  if (!port_is_signed(port))
    range.min = MAX(range.min, 0);
  else if (lowest)
    range.max = MIN(range.max, ~(uint64_t)lowest);
  return range;
}

static void describe_range(Json *json, const Port *port) {
  IntegerRange range = port_output_range(port);
  json_bool(json, "signed", port_is_signed(port));
  buffer_format(json_raw(json, "min"), "\"%lld\"", (long long)range.min);
  buffer_format(json_raw(json, "max"), "\"%llu\"", (unsigned long long)range.max);
}

static void describe_port(Json *json, Context *context, const Port *port) {
  const Type *number = port_number_type(port);
  json_begin_object(json, NULL);
  json_text(json, "name", port->name);
  json_string(json, "type", type_text(context, port->declared_type));
  json_begin_array(json, "shape");
  for (uint32_t axis = 0; axis < port->rank; axis++) {
    if (port->type->shape[axis] == DYNAMIC_SIZE)
      buffer_string(json_raw(json, NULL), "null");
    else
      json_integer(json, NULL, port->type->shape[axis]);
  }
  json_end_array(json);
  json_bool(json, "encrypted", port->encrypted);
  const char *kind = number->kind == TYPE_FLOAT ? "float" : "integer";
  json_string(json, "kind", port_is_complex(port) ? "complex" : kind);
  json_integer(json, "width", port_holds_eints(port) ? port->encoding.width : number->width);
  if (number->kind != TYPE_FLOAT)
    describe_range(json, port);
  json_end_object(json);
}

static void describe_ports(Json *json, const char *key, Context *context, Ports ports) {
  json_begin_array(json, key);
  for (uint32_t i = 0; i < ports.count; i++)
    describe_port(json, context, &ports.items[i]);
  json_end_array(json);
}

void describe_signature(Json *json, Context *context, const Signature *signature) {
  json_string(json, "entry", signature->name);
  json_begin_array(json, "entries");
  FOR_EACH_OP (op, signature->function->block)
    if (is_defined_function(op))
      json_text(json, NULL, symbol_name(context, op)->text);
  json_end_array(json);
  describe_ports(json, "arguments", context, signature->arguments);
  describe_ports(json, "results", context, signature->results);
}
