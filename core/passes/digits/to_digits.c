// wide-to-digits: a 1:N conversion, in which each wide integer becomes the ciphertexts of its
// digits. The whole module is planned in each format first, and the patterns then build the
// cheapest plan.
#include "dialects/fhe/fhe.h"
#include "dialects/func/func.h"
#include "dialects/scf/scf.h"
#include "dialects/wide/wide.h"
#include "eval/encoding.h"
#include "passes/digits/ciphertexts.h"
#include "passes/digits/passes.h"
#include "passes/fhe/parts.h"
#include "passes/fhe/passes.h"

typedef struct {
  WideProgram program;
  DigitPlan plan;
  Map firsts; // from an op to the place of its first ciphertext in the plan
} DigitConversion;

static uint32_t digit_count_of(const DigitConversion *self, const Type *type) {
  return (element_type(type)->width - 1) / self->plan.graph.format.digit_bits + 1;
}

static bool expand_to_digits(Rewriter *rw, Type *type, TypeRange *types) {
  if (!holds_wide(type))
    return false;
  const DigitConversion *self = conversion_data(rw);
  Type *digits[MAX_WIDE_WIDTH];
  uint32_t count = digit_count_of(self, type);
  for (uint32_t i = 0; i < count; i++)
    digits[i] =
        with_element_type(rw->context, type, eint_type(rw->context, self->plan.precision, false));
  *types = copy_types(rw, (TypeRange){digits, count});
  return true;
}

// A result that only wide ops read gets no digits. Those ops read the cells that it is a sum of.
static bool build_cells(Rewriter *rw, Op *op, Value **operands) {
  if (!is_wide_op(op))
    return match_failure(rw, op, "it is not of the wide dialect");
  const DigitConversion *self = conversion_data(rw);
  const DigitPlan *plan = &self->plan;
  Ciphertext **next = map_get(&self->firsts, op),
             **end = plan->ciphertexts.items + plan->ciphertexts.count;
  Value *digits[MAX_WIDE_WIDTH];
  uint32_t count = 0;
  for (; next && next < end && (*next)->origin == op && !rw->failed; next++) {
    (*next)->value = build_ciphertext(rw, *next, plan->graph.format);
    if ((*next)->cell->kind == CELL_STORED)
      digits[count++] = (*next)->value;
  }
  replace_op_with_ranges(rw, op, &(ValueRange){digits, count});
  return true;
}

// Gives each digit the attributes of its integer, and the first one what a client must know, which
// includes the integer's range.
static Attr *with_digit_marks(Rewriter *rw, const Op *function, Attr *attrs, FuncSide side) {
  const DigitConversion *self = conversion_data(rw);
  Context *context = rw->context;
  const Type *type = func_type(function);
  Type *const *members = side == FUNC_RESULTS ? function_results(type) : type->members;
  uint32_t count = side == FUNC_RESULTS ? function_result_count(type) : type->input_count,
           written = 0;
  Attr **dictionaries = SCRATCH_ARRAY(rw, Attr *, (uint64_t)count * MAX_WIDE_WIDTH);
  for (uint32_t i = 0; i < count; i++) {
    Attr *own = func_attrs_at(function, side, i);
    if (!holds_wide(members[i])) {
      dictionaries[written++] = own;
      continue;
    }
    Attr *mark[] = {element_type(members[i])->parameters[0],
                    integer_attr(context, context->i64, self->plan.graph.format.digit_bits)};
    dictionaries[written++] =
        dictionary_set(context, own, DIGITS_MARK, array_attr(context, mark, LENGTH_OF(mark)));
    for (uint32_t digit = 1; digit < digit_count_of(self, members[i]); digit++)
      dictionaries[written++] = dictionary_set(context, own, FHE_RANGE, NULL);
  }
  return with_func_attrs(context, attrs, side, dictionaries, written);
}

static bool convert_function(Rewriter *rw, Op *op, Value **operands) {
  Attr *attrs =
      with_digit_marks(rw, op, with_digit_marks(rw, op, op->attrs, FUNC_ARGUMENTS), FUNC_RESULTS);
  if (!convert_function_signature(rw, op, operands))
    return false;
  set_attrs(rw, op,
            dictionary_set(rw->context, attrs, "function_type", op_attr(op, "function_type")));
  return true;
}

static const Pattern patterns[] = {
    PATTERN(FUNC_FUNC, convert_function,
            "Converts the signature, and notes which arguments and results are the digits of one "
            "integer.",
            .one_to_many = true),
    PATTERN(
        ANY_OP, build_cells,
        "Builds the sums and lookups that are first needed here. Carries may wait for a later op.",
        .one_to_many = true),
    PATTERN(ANY_OP, repeat_for_each_part, "Moves each digit as the op moved the whole integer.",
            .one_to_many = true),
    {SCF_FOR, .rewrite = reinstantiate},
    {ANY_OP, .rewrite = reinstantiate},
    {0},
};

static const LegalityRule target[] = {{ILLEGAL, .dialect = "wide"}, {LEGAL_IF_TYPES_ARE}, {0}};

//===--- The format ---===//

// Lookups of four bits do the most work for their cost, so wider ones come into question only where
// whole integers fit them.
static const DigitFormat usual_formats[] = {{2, 4}, {1, 4}, {3, 4}, {4, 4}};

static void try_format(DigitConversion *self, DigitFormat format) {
  DigitPlan plan;
  plan_digits(&plan, &self->program, format);
  if (self->plan.precision && self->plan.cost <= plan.cost) {
    digit_plan_free(&plan);
    return;
  }
  digit_plan_free(&self->plan);
  self->plan = plan;
}

// The bits of the widest encrypted integer that comes from outside the wide ops.
static uint32_t widest_source(const WideProgram *program) {
  uint32_t widest = 0;
  VEC_FOR_EACH (op, &program->ops) {
    for (uint32_t i = 0; i < (*op)->operand_count; i++) {
      Value *operand = op_operand(*op, i);
      if (is_wide(operand->type) && !(operand->op && is_wide_op(operand->op)))
        widest =
            MAX(widest,
                bit_length(
                    integer_bounds_of(&program->bounds, mixed_value(operand)).greatest_unsigned));
    }
  }
  return widest;
}

static bool choose_format(DigitConversion *self, const Pass *pass) {
  int64_t asked = option_integer(pass, "digit-bits");
  if (asked < 0 || asked > WIDEST_LOOKUP_FORMAT)
    return error_at(pass->context, pass->loc,
                    "digit-bits must be from 1 to %d, or 0 for the cheapest", WIDEST_LOOKUP_FORMAT);
  uint32_t whole = asked ? (uint32_t)asked : widest_source(&self->program);
  for (size_t i = 0; i < LENGTH_OF(usual_formats); i++)
    if (!asked || asked == usual_formats[i].digit_bits)
      try_format(self, usual_formats[i]);
  if (whole > NARROWEST_LOOKUP_FORMAT && whole <= WIDEST_LOOKUP_FORMAT)
    try_format(self, (DigitFormat){whole, whole});
  return true;
}

static bool run(Pass *pass) {
  DigitConversion self = {0};
  bool ok =
      read_wide_program(&self.program, pass->context, pass->root, option_bool(pass, "compose")) &&
      choose_format(&self, pass);
  for (uint32_t i = self.plan.ciphertexts.count; i--;)
    map_put(&self.firsts, self.plan.ciphertexts.items[i]->origin, &self.plan.ciphertexts.items[i]);
  ok = ok && apply_conversion(pass->rewriter, pass->root,
                              &(Conversion){target,
                                            {patterns},
                                            {.expand = expand_to_digits},
                                            .folding = FOLD_NEVER,
                                            .data = &self});
  map_free(&self.firsts);
  digit_plan_free(&self.plan);
  wide_program_free(&self.program);
  return ok;
}

const PassDef wide_to_digits_pass = {
    .name = "wide-to-digits",
    .doc = "Converts each wide integer to the ciphertexts of its digits, and its ops to sums and "
           "lookups.",
    .options = (const OptionDef[]){DIGIT_BITS_OPTION, COMPOSE_OPTION, {0}},
    .run = run,
    .whole_module = true,
};
