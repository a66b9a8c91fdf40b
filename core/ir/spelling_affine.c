// Spells affine maps and integer sets.
#include "ir/affine.h"
#include "ir/speller.h"

static void write_expr(Buffer *out, const AffineExpr *expr, bool tight);

// The least integer has no positive twin, so it is not written as a subtraction.
static bool is_negative(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT && expr->value < 0 && expr->value != INT64_MIN;
}

static bool is_negation(const AffineExpr *expr) {
  return expr->kind == AFFINE_MUL && is_negative(expr->rhs) && expr->rhs->value == -1;
}

static void write_addend(Buffer *out, const AffineExpr *term) {
  bool negative_product = term->kind == AFFINE_MUL && is_negative(term->rhs);
  buffer_string(out, negative_product || is_negative(term) ? " - " : " + ");
  if (is_negation(term)) {
    write_expr(out, term->lhs, term->lhs->kind == AFFINE_ADD);
  } else if (negative_product) {
    write_expr(out, term->lhs, true);
    buffer_string(out, " * ");
    buffer_signed(out, -term->rhs->value);
  } else if (is_negative(term)) {
    buffer_signed(out, -term->value);
  } else {
    // MLIR leaves these parentheses out, and then reads back another expression.
    write_expr(out, term, term->kind == AFFINE_ADD);
  }
}

static void write_binary(Buffer *out, const AffineExpr *expr) {
  static const char *const operators[] = {[AFFINE_MUL] = " * ",
                                          [AFFINE_MOD] = " mod ",
                                          [AFFINE_FLOOR_DIV] = " floordiv ",
                                          [AFFINE_CEIL_DIV] = " ceildiv "};
  if (expr->kind == AFFINE_ADD) {
    write_expr(out, expr->lhs, false);
    write_addend(out, expr->rhs);
  } else if (is_negation(expr)) {
    buffer_char(out, '-');
    write_expr(out, expr->lhs, true);
  } else {
    write_expr(out, expr->lhs, true);
    buffer_string(out, operators[expr->kind]);
    write_expr(out, expr->rhs, true);
  }
}

// In a `tight` place a binary expression needs parentheses.
static void write_expr(Buffer *out, const AffineExpr *expr, bool tight) {
  if (expr->kind >= AFFINE_CONSTANT) {
    if (expr->kind != AFFINE_CONSTANT)
      buffer_char(out, expr->kind == AFFINE_DIM ? 'd' : 's');
    buffer_signed(out, expr->value);
    return;
  }
  buffer_string(out, tight ? "(" : "");
  write_binary(out, expr);
  buffer_string(out, tight ? ")" : "");
}

static void write_variables(Buffer *out, const char *brackets, char letter, uint32_t count) {
  buffer_char(out, brackets[0]);
  for (uint32_t i = 0; i < count; i++) {
    write_separator(out, i);
    buffer_char(out, letter);
    buffer_unsigned(out, i);
  }
  buffer_char(out, brackets[1]);
}

void spell_affine(Buffer *out, const Attr *map_or_set) {
  bool is_set = map_or_set->kind == ATTR_INTEGER_SET;
  buffer_string(out, is_set ? "affine_set<" : "affine_map<");
  write_variables(out, "()", 'd', map_or_set->dim_count);
  if (map_or_set->symbol_count)
    write_variables(out, "[]", 's', map_or_set->symbol_count);
  buffer_string(out, is_set ? " : (" : " -> (");
  for (uint32_t i = 0; i < map_or_set->count; i++) {
    write_separator(out, i);
    write_expr(out, map_or_set->exprs[i], false);
    if (is_set)
      buffer_string(out, map_or_set->integers[i] ? " == 0" : " >= 0");
  }
  buffer_string(out, ")>");
}
