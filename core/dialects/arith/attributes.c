#include "dialects/arith/attributes.h"

#include "syntax/parser.h"
#include "syntax/printer.h"

// --- Sets of flags

// `names` is "none", then one for each bit, then perhaps one for all of them.
typedef struct {
  AttrDef def;
  const char *names[9];
  uint32_t bit_count;
  const char *separator;
} FlagSet;

static Attr *flags_attr(Context *context, const FlagSet *set, int64_t flags) {
  return dialect_attr(context, &set->def, &flags, 1);
}

static int64_t all_flags(const FlagSet *set) { return (1 << set->bit_count) - 1; }

// `<` name (`,` name)* `>`
static Attr *parse_flags(Parser *parser, const AttrDef *def) {
  const FlagSet *set = (const FlagSet *)def;
  int64_t flags = 0;
  parse_literal(parser, "<");
  do {
    int index = parse_one_of(parser, set->names, LENGTH_OF(set->names));
    if (index > 0)
      flags |= (uint32_t)index > set->bit_count ? all_flags(set) : 1 << (index - 1);
  } while (parse_optional(parser, ","));
  return parse_literal(parser, ">") ? flags_attr(parser_context(parser), set, flags) : NULL;
}

static void write_flags(Buffer *out, const Attr *attr) {
  const FlagSet *set = (const FlagSet *)attr->def;
  int64_t flags = attr->integers[0];
  const char *name_for_all = set->names[set->bit_count + 1];
  if (!flags || (flags == all_flags(set) && name_for_all)) {
    buffer_format(out, "<%s>", flags ? name_for_all : set->names[0]);
    return;
  }
  const char *separator = "<";
  for (uint32_t bit = 0; bit < set->bit_count; bit++) {
    if (!(flags >> bit & 1))
      continue;
    buffer_string(out, separator);
    buffer_string(out, set->names[bit + 1]);
    separator = set->separator;
  }
  buffer_char(out, '>');
}

static const FlagSet overflow = {
    {"arith.overflow", "Promises no signed (nsw) or no unsigned (nuw) wrap.", parse_flags,
     write_flags},
    {"none", "nsw", "nuw"},
    .bit_count = 2,
    .separator = ", ",
};

static const FlagSet fastmath = {
    {"arith.fastmath", "The liberties that may be taken with a floating-point op.", parse_flags,
     write_flags},
    {"none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"},
    .bit_count = 7,
    .separator = ",",
};

const AttrDef *const arith_attrs[] = {&overflow.def, &fastmath.def, NULL};

static bool is_overflow(const Attr *attr) { return attr->def == &overflow.def; }
static bool is_fastmath(const Attr *attr) { return attr->def == &fastmath.def; }
static Attr *no_overflow(Context *context) { return flags_attr(context, &overflow, 0); }
static Attr *no_fastmath(Context *context) { return flags_attr(context, &fastmath, 0); }
static Attr *parse_overflow(Parser *parser) { return parse_flags(parser, &overflow.def); }
Attr *parse_fastmath(Parser *parser) { return parse_flags(parser, &fastmath.def); }

void print_arith_flags(Printer *printer, Attr *flags) {
  write_flags(printer_buffer(printer), flags);
}

static unsigned flags_in(const Attr *attr) { return attr ? (unsigned)attr->integers[0] : 0; }
unsigned overflow_flags(const Op *op) { return flags_in(op_attr(op, "overflowFlags")); }
unsigned fastmath_flags(const Op *op) { return flags_in(op_attr(op, "fastmath")); }

Attr *attrs_with_overflow(Context *context, unsigned flags) {
  if (!flags)
    return NULL;
  return dictionary_set(context, NULL, "overflowFlags", flags_attr(context, &overflow, flags));
}

// --- Enumerations, which are stored as integers

static const char *const cmpi_names[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                         "sge", "ult", "ule", "ugt", "uge"};
static const char *const cmpf_names[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "ueq",   "ugt", "uge", "ult", "ule", "une", "uno", "true"};
static const char *const rounding_names[] = {"to_nearest_even", "downward", "upward", "toward_zero",
                                             "to_nearest_away"};

// A keyword, or the same in quotes.
static Attr *parse_enumerator(Parser *parser, const char *const *names, uint32_t count,
                              Type *type) {
  Token token = parser_token(parser);
  for (uint32_t i = 0; token.kind == TOKEN_STRING && i < count; i++) {
    Text name = {token.text.data + 1, token.text.length - 2};
    if (text_is(name, names[i]) && parse_string(parser, &name))
      return integer_attr(parser_context(parser), type, i);
  }
  int index = parse_one_of(parser, names, count);
  return index < 0 ? NULL : integer_attr(parser_context(parser), type, index);
}

static bool is_enumerator(const Attr *attr, uint32_t width, uint32_t count) {
  return attr->kind == ATTR_INTEGER && is_signless(attr->type) && attr->type->width == width &&
         attr->bits < count;
}

static bool is_cmpi(const Attr *attr) { return is_enumerator(attr, 64, LENGTH_OF(cmpi_names)); }
static bool is_cmpf(const Attr *attr) { return is_enumerator(attr, 64, LENGTH_OF(cmpf_names)); }

static bool is_rounding_mode(const Attr *attr) {
  return is_enumerator(attr, 32, LENGTH_OF(rounding_names));
}

static Attr *parse_cmpi(Parser *parser) {
  return parse_enumerator(parser, cmpi_names, LENGTH_OF(cmpi_names), parser_context(parser)->i64);
}

static Attr *parse_cmpf(Parser *parser) {
  return parse_enumerator(parser, cmpf_names, LENGTH_OF(cmpf_names), parser_context(parser)->i64);
}

Attr *parse_rounding_mode(Parser *parser) {
  return parse_enumerator(parser, rounding_names, LENGTH_OF(rounding_names),
                          parser_context(parser)->i32);
}

static void print_cmpi(Printer *printer, Attr *attr) {
  print_string(printer, cmpi_names[attr->bits]);
}

static void print_cmpf(Printer *printer, Attr *attr) {
  print_string(printer, cmpf_names[attr->bits]);
}

void print_rounding_mode(Printer *printer, Attr *mode) {
  print_string(printer, rounding_names[mode->bits]);
}

const AttrConstraint arith_attr_constraints[] = {
    {"overflow", "#arith.overflow flags", is_overflow, no_overflow, parse_overflow,
     print_arith_flags},
    {"fastmath", "#arith.fastmath flags", is_fastmath, no_fastmath, parse_fastmath,
     print_arith_flags},
    // On float casts MLIR tells `fastmath<none>` from no flags at all.
    {"cast_fastmath", "#arith.fastmath flags", is_fastmath, NULL, parse_fastmath,
     print_arith_flags},
    {"cmpi_predicate", "an i64 from 0 to 9", is_cmpi, NULL, parse_cmpi, print_cmpi},
    {"cmpf_predicate", "an i64 from 0 to 15", is_cmpf, NULL, parse_cmpf, print_cmpf},
    {"rounding_mode", "an i32 from 0 to 4", is_rounding_mode},
    {0},
};
