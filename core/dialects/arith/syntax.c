#include "dialects/arith/hooks.h"
#include "ir/spelling.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

// Appends the digits of an integer wider than a word, which are spelled `digits : type`.
static void write_wide_integer(Buffer *name, const Attr *value) {
  uint32_t start = name->length;
  write_attr(name, value);
  name->length =
      (uint32_t)((char *)memchr(name->data + start, ' ', name->length - start) - name->data);
}

void arith_name_constant(Buffer *name, const Op *op, uint32_t result) {
  const Attr *value = op_attr(op, "value");
  if (!value || value->kind != ATTR_INTEGER) {
    buffer_string(name, "cst");
    return;
  }
  if (value->type->width == 1) {
    buffer_string(name, value->bits ? "true" : "false");
    return;
  }
  buffer_char(name, 'c');
  if (value->type->width > 64)
    write_wide_integer(name, value);
  else
    buffer_signed(name, attr_integer(value));
  if (value->type->kind == TYPE_INTEGER) {
    buffer_string(name, "_i");
    buffer_unsigned(name, value->type->width);
  }
}

void arith_name_after_signature(Buffer *name, const Op *op, uint32_t result) {
  if (result < op->info->results.count)
    buffer_text(name, op->info->results.items[result].name);
}

// operands rounding-mode? (`fastmath` flags)? attr-dict `:` types `to` type
bool arith_parse_truncf(Parser *parser, OpState *state) {
  OperandList operands = {0};
  TypeList types = {0};
  parse_operands(parser, &operands);
  if (parser_token(parser).kind == TOKEN_IDENTIFIER && !parser_at(parser, "fastmath"))
    add_attr(parser, "roundingmode", parse_rounding_mode(parser));
  if (parse_optional(parser, "fastmath"))
    add_attr(parser, "fastmath", parse_fastmath(parser));
  return parse_attr_dict(parser) && parse_literal(parser, ":") && parse_types(parser, &types) &&
         add_operands(parser, &operands, types.items, types.count) && parse_literal(parser, "to") &&
         add_result(parser, parse_type(parser));
}

void arith_print_truncf(Printer *printer, Op *op) {
  print_string(printer, " ");
  print_operands(printer, op, all_operands(op));
  Attr *mode = op_attr(op, "roundingmode");
  if (mode) {
    print_string(printer, " ");
    print_rounding_mode(printer, mode);
  }
  Attr *flags = op_attr(op, "fastmath");
  if (flags) {
    print_string(printer, " fastmath");
    print_arith_flags(printer, flags);
  }
  print_attr_dict(printer, op->attrs, "roundingmode fastmath");
  print_string(printer, " : ");
  print_operand_types(printer, op, all_operands(op));
  print_string(printer, " to ");
  print_type(printer, result_type(op, 0));
}

// operands attr-dict `:` (condition-type `,`)? type
bool arith_parse_select(Parser *parser, OpState *state) {
  OperandList operands = {0};
  parse_operands(parser, &operands);
  parse_attr_dict(parser);
  Type *condition = parser_context(parser)->i1;
  Type *type = parse_colon_type(parser);
  if (parse_optional(parser, ",")) {
    condition = type;
    type = parse_type(parser);
  }
  return add_result(parser, type) &&
         add_operands(parser, &operands, (Type *[]){condition, type, type}, 3);
}

void arith_print_select(Printer *printer, Op *op) {
  print_string(printer, " ");
  print_operands(printer, op, all_operands(op));
  print_attr_dict(printer, op->attrs, NULL);
  print_string(printer, " : ");
  print_operand_types(printer, op, is_shaped(operand_type(op, 0)) ? (Span){0, 2} : (Span){1, 1});
}
