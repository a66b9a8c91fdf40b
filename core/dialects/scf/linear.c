#include "dialects/scf/linear.h"

#include "dialects/affine/affine.h"
#include "dialects/arith/arith.h"

enum { MAX_STEPS = 128 }; // ops and affine expressions that one sum may be read from

typedef struct {
  LinearSum *sum;
  const Op *scope;
  uint32_t steps;
} Linearizer;

static uint32_t term_position(const LinearSum *sum, const Value *value) {
  uint32_t i = 0;
  while (i < sum->count && sum->terms[i].value != value)
    i++;
  return i;
}

static bool add_term(LinearSum *sum, Value *value, int64_t scale) {
  uint32_t i = term_position(sum, value);
  if (i == MAX_LINEAR_TERMS)
    return false;
  if (i == sum->count)
    sum->terms[sum->count++] = (LinearTerm){value};
  int64_t coefficient = sum->terms[i].coefficient += scale;
  if (!coefficient)
    sum->terms[i] = sum->terms[--sum->count];
  return is_modest(coefficient);
}

static bool add_constant(LinearSum *sum, int64_t constant, int64_t scale) {
  if (!is_modest(constant))
    return false;
  sum->constant += constant * scale;
  return is_modest(sum->constant);
}

static bool add_value(Linearizer *linearizer, Value *value, int64_t scale);

static bool add_expr(Linearizer *linearizer, const Op *apply, const AffineExpr *expr,
                     int64_t scale) {
  if (!is_modest(scale) || ++linearizer->steps > MAX_STEPS)
    return false;
  uint32_t position = (uint32_t)expr->value;
  switch (expr->kind) {
  case AFFINE_CONSTANT:
    return add_constant(linearizer->sum, expr->value, scale);
  case AFFINE_DIM:
    return add_value(linearizer, op_operand(apply, position), scale);
  case AFFINE_SYMBOL:
    return add_value(linearizer, op_operand(apply, op_attr(apply, "map")->dim_count + position),
                     scale);
  case AFFINE_ADD:
    return add_expr(linearizer, apply, expr->lhs, scale) &&
           add_expr(linearizer, apply, expr->rhs, scale);
  case AFFINE_MUL:
    return expr->rhs->kind == AFFINE_CONSTANT && is_modest(expr->rhs->value) &&
           add_expr(linearizer, apply, expr->lhs, scale * expr->rhs->value);
  default:
    return false;
  }
}

static bool add_product(Linearizer *linearizer, const Op *product, int64_t scale) {
  for (uint32_t side = 0; side < 2; side++) {
    int64_t factor;
    if (constant_integer(op_operand(product, side), &factor))
      return is_modest(factor) &&
             add_value(linearizer, op_operand(product, 1 - side), scale * factor);
  }
  return false;
}

static bool add_value(Linearizer *linearizer, Value *value, int64_t scale) {
  int64_t constant;
  const Op *op = value->op;
  if (!is_modest(scale) || ++linearizer->steps > MAX_STEPS)
    return false;
  if (constant_integer(value, &constant))
    return add_constant(linearizer->sum, constant, scale);
  if (!op || !defined_inside(value, linearizer->scope))
    return add_term(linearizer->sum, value, scale);
  switch (op->kind) {
  case ARITH_ADDI:
  case ARITH_SUBI:
    return add_value(linearizer, op_operand(op, 0), scale) &&
           add_value(linearizer, op_operand(op, 1), op->kind == ARITH_ADDI ? scale : -scale);
  case ARITH_MULI:
    return add_product(linearizer, op, scale);
  case AFFINE_APPLY:
    return add_expr(linearizer, op, op_attr(op, "map")->exprs[0], scale);
  default:
    return false;
  }
}

bool linearize(LinearSum *sum, Mixed index, const Op *scope) {
  sum->count = 0;
  sum->constant = 0;
  return index.value ? add_value(&(Linearizer){sum, scope}, index.value, 1)
                     : add_constant(sum, index.constant, 1);
}

bool same_terms(const LinearSum *a, const LinearSum *b) {
  for (uint32_t i = 0; i < a->count; i++) {
    uint32_t j = term_position(b, a->terms[i].value);
    if (j == b->count || b->terms[j].coefficient != a->terms[i].coefficient)
      return false;
  }
  return a->count == b->count;
}

void subtract_sum(LinearSum *sum, const LinearSum *part) {
  for (uint32_t i = 0; i < part->count; i++)
    add_term(sum, part->terms[i].value, -part->terms[i].coefficient);
  sum->constant -= part->constant;
}

Mixed build_linear_sum(Rewriter *rw, const LinearSum *sum) {
  if (!sum->count && sum->constant >= 0)
    return mixed_constant(sum->constant);
  Context *context = rw->context;
  Value *dims[MAX_LINEAR_TERMS];
  AffineExpr *expr = affine_leaf(context, AFFINE_CONSTANT, sum->constant);
  for (uint32_t i = 0; i < sum->count; i++) {
    dims[i] = sum->terms[i].value;
    AffineExpr *factor = affine_leaf(context, AFFINE_CONSTANT, sum->terms[i].coefficient);
    AffineExpr *term =
        affine_binary(context, AFFINE_MUL, affine_leaf(context, AFFINE_DIM, i), factor);
    expr = affine_binary(context, AFFINE_ADD, expr, term);
  }
  return mixed_value(build_affine_apply(rw, expr, dims, sum->count));
}
