#include "dialects/tensor/hooks.h"
#include "ir/dense.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

// expand_shape ::= %source groups (`output_shape` list)? attr-dict `:` type `into` type
// MLIR 16 has no output_shape.
bool tensor_parse_expand_shape(Parser *parser, OpState *state) {
  Context *context = parser_context(parser);
  OperandList source = {0};
  OperandList sizes = {0};
  IntegerList shape = {0};
  parse_operand(parser, &source);
  add_attr(parser, "reassociation", parse_attr(parser));
  bool has_shape = parse_optional(parser, "output_shape");
  if (has_shape)
    parse_mixed_list(parser, "[]", &sizes, &shape);
  parse_attr_dict(parser);
  Type *from = parse_colon_type(parser);
  Type *to = parse_literal(parser, "into") ? parse_type(parser) : NULL;
  if (!to)
    return false;
  if (has_shape || !dynamic_size_count(to))
    add_attr(parser, "static_output_shape",
             has_shape ? dense_array_attr(context, context->i64, shape.items, shape.count)
                       : dense_array_attr(context, context->i64, to->shape, to->rank));
  return add_operands_of_type(parser, &source, from) &&
         add_operands_of_type(parser, &sizes, context->index) && add_result(parser, to);
}

void tensor_print_expand_shape(Printer *printer, Op *op) {
  Mixed sizes[MAX_RANK];
  expanded_sizes(sizes, op);
  print_string(printer, " ");
  print_value(printer, op_operand(op, 0));
  print_string(printer, " ");
  print_attr(printer, op_attr(op, "reassociation"));
  print_string(printer, " output_shape [");
  for (uint32_t axis = 0; axis < result_type(op, 0)->rank; axis++) {
    print_string(printer, axis ? ", " : "");
    if (sizes[axis].value)
      print_value(printer, sizes[axis].value);
    else
      print_integer(printer, sizes[axis].constant);
  }
  print_string(printer, "]");
  print_attr_dict(printer, op->attrs, "reassociation static_output_shape");
  print_string(printer, " : ");
  print_type(printer, operand_type(op, 0));
  print_string(printer, " into ");
  print_type(printer, result_type(op, 0));
}
