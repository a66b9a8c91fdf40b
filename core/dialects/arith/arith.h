// The arith dialect: integer and floating-point arithmetic on scalars, and on each element of
// vectors and tensors.
#pragma once

#include "dialects/dialects.h"

typedef struct Rewriter Rewriter;

enum {
  ARITH_CONSTANT = FIRST_KIND(DIALECT_ARITH),
  ARITH_ADDI,
  ARITH_SUBI,
  ARITH_MULI,
  ARITH_DIVSI,
  ARITH_DIVUI,
  ARITH_CEILDIVSI,
  ARITH_CEILDIVUI,
  ARITH_FLOORDIVSI,
  ARITH_REMSI,
  ARITH_REMUI,
  ARITH_ANDI,
  ARITH_ORI,
  ARITH_XORI,
  ARITH_SHLI,
  ARITH_SHRSI,
  ARITH_SHRUI,
  ARITH_MAXSI,
  ARITH_MAXUI,
  ARITH_MINSI,
  ARITH_MINUI,
  ARITH_ADDUI_EXTENDED,
  ARITH_MULSI_EXTENDED,
  ARITH_MULUI_EXTENDED,
  ARITH_NEGF,
  ARITH_ADDF,
  ARITH_SUBF,
  ARITH_MULF,
  ARITH_DIVF,
  ARITH_REMF,
  ARITH_MAXIMUMF,
  ARITH_MINIMUMF,
  ARITH_MAXNUMF,
  ARITH_MINNUMF,
  ARITH_EXTSI,
  ARITH_EXTUI,
  ARITH_TRUNCI,
  ARITH_INDEX_CAST,
  ARITH_INDEX_CASTUI,
  ARITH_EXTF,
  ARITH_TRUNCF,
  ARITH_SCALING_EXTF,
  ARITH_SCALING_TRUNCF,
  ARITH_SITOFP,
  ARITH_UITOFP,
  ARITH_FPTOSI,
  ARITH_FPTOUI,
  ARITH_BITCAST,
  ARITH_CMPI,
  ARITH_CMPF,
  ARITH_SELECT,
};

// The values of `arith.cmpi`'s `predicate`.
typedef enum {
  CMPI_EQ,
  CMPI_NE,
  CMPI_SLT,
  CMPI_SLE,
  CMPI_SGT,
  CMPI_SGE,
  CMPI_ULT,
  CMPI_ULE,
  CMPI_UGT,
  CMPI_UGE,
} IntegerPredicate;

static inline IntegerPredicate cmpi_predicate(const Op *op) {
  return (IntegerPredicate)op_integer(op, "predicate", 0);
}

// A detached `arith.constant`, or NULL if it cannot hold `value` as a `type`. Suits any dialect's
// `make_constant`.
Op *arith_make_constant(Context *context, Attr *value, Type *type, Loc loc);
// A detached op of any kind with the trait CONSTANT, unchecked.
Op *make_constant_op(Context *context, OpKind kind, Attr *value, Type *type, Loc loc);

// The builders insert at the rewriter's insertion point, with its location. All but the constants
// fold, so what they return may be an operand, a constant or the result of a new op.

// `value` is an integer, a float or dense elements.
Value *build_constant(Rewriter *rewriter, Attr *value);
// Of any integer, index or float type, or a splat in a shaped one.
Value *build_integer(Rewriter *rewriter, Type *type, int64_t value);
Value *build_index(Rewriter *rewriter, int64_t value);
// `kind` is an op whose two operands and one result have one type, such as ARITH_ADDI.
Value *build_binary(Rewriter *rewriter, OpKind kind, Value *lhs, Value *rhs);
// Likewise, with a constant of `lhs`'s type on the right.
Value *build_binary_with(Rewriter *rewriter, OpKind kind, Value *lhs, int64_t rhs);
// `kind` is a cast, such as ARITH_EXTSI. `element` is the new element type; the shape is kept.
Value *build_arith_cast(Rewriter *rewriter, OpKind kind, Value *value, Type *element);
// Between any signless integer or index elements: extends, truncates, casts or does nothing.
Value *build_integer_cast(Rewriter *rewriter, Value *value, Type *element, bool is_signed);
Value *build_cmpi(Rewriter *rewriter, IntegerPredicate predicate, Value *lhs, Value *rhs);
Value *build_select(Rewriter *rewriter, Value *condition, Value *if_true, Value *if_false);
