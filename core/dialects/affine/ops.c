#include "dialects/affine/simplify.h"
#include "dialects/arith/arith.h"
#include "eval/eval.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

// apply ::= map `(` dims `)` (`[` symbols `]`)? attr-dict
static bool parse_apply(Parser *parser, OpState *state) {
  Position position = parser_position(parser);
  Attr *map = parse_attr(parser);
  OperandList operands = {0};
  if (!add_attr(parser, "map", map) || !parse_operands_in(parser, "()", &operands))
    return false;
  if (map->kind == ATTR_AFFINE_MAP && operands.count != map->dim_count)
    return parser_error(parser, position, "the map has %u dimensions, but %u are given",
                        map->dim_count, operands.count);
  Type *index = parser_context(parser)->index;
  return (!parser_at(parser, "[") || parse_operands_in(parser, "[]", &operands)) &&
         add_operands_of_type(parser, &operands, index) && add_result(parser, index) &&
         parse_attr_dict(parser);
}

static void print_apply(Printer *printer, Op *op) {
  Attr *map = op_attr(op, "map");
  print_string(printer, " ");
  print_attr(printer, map);
  print_string(printer, "(");
  print_operands(printer, op, (Span){0, map->dim_count});
  print_string(printer, ")");
  if (map->symbol_count) {
    print_string(printer, "[");
    print_operands(printer, op, (Span){map->dim_count, map->symbol_count});
    print_string(printer, "]");
  }
  print_attr_dict(printer, op->attrs, "map");
}

static bool verify_apply(Context *context, Op *op) {
  const Attr *map = op_attr(op, "map");
  if (map->dim_count + map->symbol_count != op->operand_count)
    return op_error(context, op, "has %u operands, but its map has %u dimensions and %u symbols",
                    op->operand_count, map->dim_count, map->symbol_count);
  return map->count == 1 || op_error(context, op, "mapping must produce one value");
}

static bool divides_safely(const AffineExpr *expr) {
  if (!expr->lhs)
    return true;
  if (expr->kind == AFFINE_ADD || expr->kind == AFFINE_MUL)
    return divides_safely(expr->lhs) && divides_safely(expr->rhs);
  return expr->rhs->kind == AFFINE_CONSTANT && expr->rhs->value > 0 && divides_safely(expr->lhs);
}

static bool apply_is_safe(const Op *op) { return divides_safely(op_attr(op, "map")->exprs[0]); }

static bool eval_apply(Eval *eval, Op *op, Datum *operands, Datum *results) {
  const Attr *map = op_attr(op, "map");
  int64_t *values = eval_scratch(eval, op->operand_count * sizeof *values);
  for (uint32_t i = 0; i < op->operand_count; i++)
    values[i] = (int64_t)operands[i].bits;
  int64_t result;
  if (!affine_evaluate(&result, map->exprs[0], values, values + map->dim_count))
    return eval_error(eval, "divides by zero, overflows a division or takes a negative modulus");
  *results = datum_of_bits((uint64_t)result);
  return true;
}

static const OpDef ops[] = {
    [ROW(AFFINE_APPLY)] =
        {
            .name = "affine.apply",
            .signature = "(mapOperands...: index) <map: affine_map> -> (result: index)",
            .parse = parse_apply,
            .print = print_apply,
            .traits = PURE | MAY_TRAP,
            .speculatable = apply_is_safe,
            .verify = verify_apply,
            .fold = affine_fold_apply,
            .canonicalize = affine_apply_patterns,
            .eval = eval_apply,
            .doc = "The value of an affine map with one result, at these dimensions and symbols.",
        },
};

const Dialect affine_dialect = {
    .name = "affine",
    .doc = "Index arithmetic as affine maps.",
    .ops = ops,
    .op_count = LENGTH_OF(ops),
    .make_constant = arith_make_constant,
};
