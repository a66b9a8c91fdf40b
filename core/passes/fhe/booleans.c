// fhe-boolean-transform: gates become lookups on 2-bit integers, which is how booleans are stored.
#include "passes/fhe/build.h"
#include "passes/fhe/passes.h"
#include "rewrite/conversion.h"

// A truth table has the result for (left, right) at 2 * left + right.
#define TRUTH_TABLE(...) ((const uint64_t[]){__VA_ARGS__})

static Type *bit_type(Rewriter *rw) { return eint_type(rw->context, EBOOL_WIDTH, false); }

static Value *as_integer(Rewriter *rw, Value *boolean) {
  return BUILD_OR_FOLD(rw, FHE_FROM_BOOL, bit_type(rw), boolean);
}

static bool replace_with_boolean(Rewriter *rw, Op *op, Value *integer) {
  replace_keeping_attrs(rw, op, BUILD(rw, FHE_TO_BOOL, result_type(op, 0), integer));
  return true;
}

static Value *build_pair(Rewriter *rw, Value *left, Value *right) {
  Value *doubled = build_fhe_with(rw, FHE_MUL_EINT_INT, as_integer(rw, left), 2);
  return build_fhe_binary(rw, FHE_ADD_EINT, doubled, as_integer(rw, right));
}

static Value *build_gate(Rewriter *rw, Value *left, Value *right, const uint64_t *table) {
  return build_lookup(rw, build_pair(rw, left, right), table, bit_type(rw));
}

static bool gate_to_lookup(Rewriter *rw, Op *op, Value **operands) {
  return replace_with_boolean(rw, op, build_gate(rw, operands[0], operands[1], rw->pattern->data));
}

static bool gen_gate_to_lookup(Rewriter *rw, Op *op, Value **operands) {
  Value *pair = build_pair(rw, operands[0], operands[1]);
  return replace_with_boolean(rw, op,
                              BUILD(rw, FHE_APPLY_LOOKUP_TABLE, bit_type(rw), pair, operands[2]));
}

static bool not_to_subtraction(Rewriter *rw, Op *op, Value **operands) {
  Value *negated = build_fhe_unary(rw, FHE_NEG_EINT, as_integer(rw, operands[0]), bit_type(rw));
  return replace_with_boolean(rw, op, build_fhe_with(rw, FHE_ADD_EINT_INT, negated, 1));
}

static bool mux_to_lookups(Rewriter *rw, Op *op, Value **operands) {
  Value *if_0 = build_gate(rw, operands[0], operands[1], TRUTH_TABLE(0, 1, 0, 0));
  Value *if_1 = build_gate(rw, operands[0], operands[2], TRUTH_TABLE(0, 0, 0, 1));
  return replace_with_boolean(rw, op, build_fhe_binary(rw, FHE_ADD_EINT, if_0, if_1));
}

static const uint64_t identity_table[] = {0, 1, 2, 3};

static bool widen_to_bool(Rewriter *rw, Op *op, Value **operands) {
  return replace_with_boolean(rw, op, build_lookup(rw, operands[0], identity_table, bit_type(rw)));
}

static bool resize_from_bool(Rewriter *rw, Op *op, Value **operands) {
  Value *bit = as_integer(rw, operands[0]);
  replace_keeping_attrs(rw, op, build_lookup(rw, bit, identity_table, result_type(op, 0)));
  return true;
}

static bool keeps_width(Rewriter *rw, Op *op, const LegalityRule *rule) {
  return eint_width(operand_type(op, 0)) == eint_width(result_type(op, 0));
}

#define GATE_PATTERN(kind, ...)                                                                    \
  PATTERN(kind, gate_to_lookup, "Looks up 2 * left + right in the gate's truth table.",            \
          .data = TRUTH_TABLE(__VA_ARGS__))

static const Pattern patterns[] = {
    GATE_PATTERN(FHE_AND, 0, 0, 0, 1),
    GATE_PATTERN(FHE_OR, 0, 1, 1, 1),
    GATE_PATTERN(FHE_NAND, 1, 1, 1, 0),
    GATE_PATTERN(FHE_XOR, 0, 1, 1, 0),
    PATTERN(FHE_GEN_GATE, gen_gate_to_lookup, "Looks up 2 * left + right in the given table."),
    PATTERN(FHE_NOT, not_to_subtraction, "not a is 1 - a."),
    PATTERN(FHE_MUX, mux_to_lookups, "mux(c, x, y) is (x and not c) + (y and c)."),
    PATTERN(FHE_TO_BOOL, widen_to_bool, "A lookup takes a 1-bit integer to a boolean's 2 bits."),
    PATTERN(FHE_FROM_BOOL, resize_from_bool, "A lookup takes a boolean's 2 bits to another width."),
    {0},
};

static bool run(Pass *pass) {
  static const LegalityRule target[] = {
      {ILLEGAL, FHE_AND},
      {ILLEGAL, FHE_OR},
      {ILLEGAL, FHE_NAND},
      {ILLEGAL, FHE_XOR},
      {ILLEGAL, FHE_GEN_GATE},
      {ILLEGAL, FHE_NOT},
      {ILLEGAL, FHE_MUX},
      {LEGAL_IF, FHE_TO_BOOL, .holds = keeps_width},
      {LEGAL_IF, FHE_FROM_BOOL, .holds = keeps_width},
      {LEGAL},
      {0},
  };
  return apply_conversion(pass->rewriter, pass->root,
                          &(Conversion){.target = target, .patterns = {patterns}});
}

const PassDef fhe_boolean_pass = {
    .name = "fhe-boolean-transform",
    .doc = "Turns boolean gates into arithmetic and lookups on 2-bit integers.",
    .run = run,
};
