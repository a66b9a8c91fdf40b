// fhe-to-wide: Concrete's integers as wide ones, for a circuit whose values do not fit one
// ciphertext each. A wide value is the top of the word that docs/fhe.md describes: its padding bit,
// its whole bits and, where the program can make one, its fraction. So the answer is the clear
// run's even after an overflow.
#include "dialects/arith/shared.h"
#include "dialects/func/func.h"
#include "dialects/func/ports.h"
#include "dialects/tensor/tensor.h"
#include "dialects/wide/wide.h"
#include "ir/symbols.h"
#include "passes/fhe/grids.h"
#include "passes/fhe/passes.h"
#include "passes/fhe/survey.h"
#include "passes/secret/arithmetic.h"
#include "passes/secret/passes.h"
#include "rewrite/conversion.h"

typedef struct {
  // 0 if no value has a fraction. Otherwise all words have this many bits, so that none is lost.
  uint32_t common_bits;
  bool wraps_results; // they lose their padding bit, and so fit the arguments of their type
} WordLayout;

static uint32_t word_bits(const WordLayout *layout, const Type *type) {
  return layout->common_bits ? layout->common_bits : eint_width(type) + 1;
}

static uint32_t bits_below_unit(const Value *word, const Type *type) {
  return word->type->width - eint_width(type) - 1;
}

static Value *shift(Rewriter *rw, OpKind kind, Value *value, uint32_t bits) {
  return bits ? mixed_binary_with(rw, kind, value, bits) : value;
}

// The same word in more bits or in fewer.
static Value *realign(Rewriter *rw, Value *word, uint32_t bits) {
  uint32_t own = word->type->width;
  return bits < own ? mixed_resize(rw, shift(rw, ARITH_SHRUI, word, own - bits), bits, false)
                    : shift(rw, ARITH_SHLI, mixed_resize(rw, word, bits, false), bits - own);
}

// The nearest integer, with the padding bit.
static Value *whole_part(Rewriter *rw, Value *word, const Type *type) {
  uint32_t fraction = bits_below_unit(word, type);
  if (fraction)
    word = mixed_binary_with(rw, ARITH_ADDI, word, INT64_C(1) << (fraction - 1));
  return realign(rw, word, eint_width(type) + 1);
}

static Value *word_of(Rewriter *rw, const WordLayout *layout, Value *integer, const Type *type,
                      bool is_signed) {
  return realign(rw, mixed_resize(rw, integer, eint_width(type) + 1, is_signed),
                 word_bits(layout, type));
}

// Of the integers that a word can stand for, the type's are in the middle, which is at this one.
static int64_t middle_of(const Type *type) {
  return eint_is_signed(type) ? 0 : INT64_C(1) << (eint_width(type) - 1);
}

static Value *offset_by(Rewriter *rw, Value *value, int64_t addend) {
  return addend ? mixed_binary_with(rw, ARITH_ADDI, value, addend) : value;
}

// A signed number.
static Value *from_middle(Rewriter *rw, Value *word, const Type *type) {
  return offset_by(rw, whole_part(rw, word, type), -middle_of(type));
}

//===--- Patterns ---===//

static bool replace_with_integer(Rewriter *rw, Op *op, Value *integer) {
  Value *word = word_of(rw, conversion_data(rw), integer, result_type(op, 0), false);
  replace_op(rw, op, build_from_clear(rw, word));
  return true;
}

static bool zero_to_wide(Rewriter *rw, Op *op, Value **operands) {
  Type *type = convert_type(rw, result_type(op, 0));
  Type *word = integer_type(rw->context, element_type(type)->width);
  Value *zero = build_from_clear(rw, build_integer(rw, word, 0));
  replace_op(rw, op, is_shaped(type) ? BUILD(rw, TENSOR_SPLAT, type, zero) : zero);
  return true;
}

static bool clear_lowest_bit(Rewriter *rw, Op *op, Value **operands) {
  const Op *masked = defined_by(operands[1], WIDE_ANDI);
  if (!masked || lhs_of(masked) != operands[0] ||
      !arith_is(constant_of(op_operand(masked, 1)), SPECIAL_ONE))
    return match_failure(rw, op, "it does not subtract a value's own lowest bit");
  replace_op(rw, op, mixed_binary_with(rw, ARITH_ANDI, operands[0], -2));
  return true;
}

static bool combine_words(Rewriter *rw, Op *op, Value **operands) {
  Value *words[2];
  for (uint32_t i = 0; i < 2; i++)
    words[i] = is_wide(operands[i]->type)
                   ? operands[i]
                   : word_of(rw, conversion_data(rw), operands[i], result_type(op, 0), true);
  replace_op(rw, op, mixed_binary(rw, rw->pattern->to, words[0], words[1]));
  return true;
}

static bool scale_word(Rewriter *rw, Op *op, Value **operands) {
  Value *word = operands[0];
  replace_op(rw, op,
             op->kind == FHE_NEG_EINT
                 ? mixed_binary(rw, ARITH_SUBI, number_like(rw, word, 0), word)
                 : mixed_binary(rw, ARITH_MULI, word,
                                mixed_resize(rw, operands[1], word->type->width, true)));
  return true;
}

static bool multiply_integers(Rewriter *rw, Op *op, Value **operands) {
  const Type *type = operand_type(op, 0);
  uint32_t bits = eint_width(result_type(op, 0)) + 1;
  Value *factors[2];
  for (uint32_t i = 0; i < 2; i++)
    factors[i] =
        bits <= eint_width(type) + 1
            ? mixed_resize(rw, whole_part(rw, operands[i], type), bits, false)
            : offset_by(rw, mixed_resize(rw, from_middle(rw, operands[i], type), bits, true),
                        middle_of(type));
  return replace_with_integer(rw, op, mixed_binary(rw, ARITH_MULI, factors[0], factors[1]));
}

static bool take_maximum(Rewriter *rw, Op *op, Value **operands) {
  const Type *type = operand_type(op, 0);
  Value *first = from_middle(rw, operands[0], type), *second = from_middle(rw, operands[1], type);
  return replace_with_integer(
      rw, op, offset_by(rw, mixed_binary(rw, ARITH_MAXSI, first, second), middle_of(type)));
}

static bool look_up(Rewriter *rw, Op *op, Value **operands) {
  const Type *input = operand_type(op, 0), *result = result_type(op, 0);
  uint32_t bits = eint_width(result) + 1;
  Value *index = whole_part(rw, operands[0], input);
  Value *table =
      build_integer_cast(rw, operands[1], integer_type(rw->context, bits), eint_is_signed(result));
  Value *entry = BUILD(rw, WIDE_LOOKUP, wide_type(rw->context, bits, SIGNLESS), table, index);
  Value *is_outside = mixed_compare_with(rw, CMPI_SLT, offset_by(rw, index, -eint_min(input)), 0);
  Value *negated = mixed_binary(rw, ARITH_SUBI, number_like(rw, entry, 0), entry);
  return replace_with_integer(rw, op, mixed_select(rw, is_outside, negated, entry));
}

static bool take_lowest_bit(Rewriter *rw, Op *op, Value **operands) {
  Value *integer = whole_part(rw, operands[0], operand_type(op, 0));
  return replace_with_integer(rw, op, mixed_binary_with(rw, ARITH_ANDI, integer, 1));
}

static bool replace_with_word(Rewriter *rw, Op *op, Value *word) {
  replace_op(rw, op, realign(rw, word, word_bits(conversion_data(rw), result_type(op, 0))));
  return true;
}

static bool keep_word(Rewriter *rw, Op *op, Value **operands) {
  if (word_bits(conversion_data(rw), operand_type(op, 0)) !=
      word_bits(conversion_data(rw), result_type(op, 0)))
    return replace_with_word(rw, op, operands[0]);
  replace_op(rw, op, operands[0]); // which may be a tensor
  return true;
}

static bool round_off(Rewriter *rw, Op *op, Value **operands) {
  const WordLayout *layout = conversion_data(rw);
  const Type *from = operand_type(op, 0);
  uint64_t step = UINT64_C(1) << (eint_width(from) - eint_width(result_type(op, 0)));
  Value *raised =
      offset_by(rw, operands[0], (int64_t)(step / 2 << bits_below_unit(operands[0], from)));
  if (layout->common_bits) { // otherwise the dropped bits fall off the end of the word
    Value *dropped =
        mixed_binary_with(rw, ARITH_ANDI, whole_part(rw, raised, from), (int64_t)(step - 1));
    raised = mixed_binary(rw, ARITH_SUBI, raised, word_of(rw, layout, dropped, from, false));
  }
  return replace_with_word(rw, op, raised);
}

static Type *convert_eint(Rewriter *rw, Type *type) {
  if (!is_fhe_scalar(element_type(type)))
    return type;
  uint32_t bits = word_bits(conversion_data(rw), type);
  return bits > MAX_WIDE_WIDTH || (is_shaped(type) && !is_ranked_tensor(type))
             ? NULL
             : with_element_type(rw->context, type, wide_type(rw->context, bits, SIGNLESS));
}

static bool is_lowered(Rewriter *rw, Op *op, const LegalityRule *rule) {
  return op->info->dialect != &fhe_dialect && op_types_are_legal(rw, op);
}

static bool carry_words(Rewriter *rw, Op *op, Value **operands) {
  return is_fhe_op(op) ? match_failure(rw, op, "it is not a scalar FHE op with a wide form")
                       : reinstantiate(rw, op, operands);
}

#define SUM_PATTERN(kind, mirrored)                                                                \
  PATTERN(kind, combine_words, "Adds or subtracts the words.", .to = (mirrored))
#define CAST_PATTERN(kind) PATTERN(kind, keep_word, "The word stays, and is read another way.")

static const Pattern patterns[] = {
    PATTERN(FHE_ZERO, zero_to_wide, "The word is 0."),
    PATTERN(FHE_ZERO_TENSOR, zero_to_wide, "Each word is 0."),
    PATTERN(FHE_SUB_EINT, clear_lowest_bit, "x - lsb(x) is x and not 1, which needs no borrow."),
    SUM_PATTERN(FHE_ADD_EINT, ARITH_ADDI),
    SUM_PATTERN(FHE_ADD_EINT_INT, ARITH_ADDI),
    SUM_PATTERN(FHE_SUB_EINT, ARITH_SUBI),
    SUM_PATTERN(FHE_SUB_EINT_INT, ARITH_SUBI),
    SUM_PATTERN(FHE_SUB_INT_EINT, ARITH_SUBI),
    PATTERN(FHE_NEG_EINT, scale_word, "Subtracts the word from 0."),
    PATTERN(FHE_MUL_EINT_INT, scale_word, "Multiplies the word."),
    PATTERN(FHE_MUL_EINT, multiply_integers, "Multiplies the integers at the result's width."),
    PATTERN(FHE_MAX_EINT, take_maximum, "Takes the greater integer."),
    PATTERN(FHE_APPLY_LOOKUP_TABLE, look_up,
            "Reads the table, and negates the entry if the index is outside its type."),
    PATTERN(FHE_LSB, take_lowest_bit, "Masks the integer with 1."),
    PATTERN(FHE_ROUND, round_off, "Adds a half, and drops the low bits."),
    CAST_PATTERN(FHE_TO_SIGNED),
    CAST_PATTERN(FHE_TO_UNSIGNED),
    CAST_PATTERN(FHE_TO_BOOL),
    CAST_PATTERN(FHE_FROM_BOOL),
    CAST_PATTERN(FHE_REINTERPRET_PRECISION),
    CAST_PATTERN(FHE_CHANGE_PARTITION),
    PATTERN(ANY_OP, carry_words, "An op that only passes values on does so with wide ones."),
    {0},
};

//===--- Ports ---===//

// A function at which a run may start takes and gives integers, and not words.
typedef struct {
  Op *function;
  const Type *declared;
} FheEntry;

typedef struct {
  const WordLayout *layout;
  const Type *declared;
  Type *port; // of each element
} PortCast;

static Value *argument_to_word(Rewriter *rw, Value *integer, const void *data) {
  const PortCast *cast = data;
  return word_of(rw, cast->layout, integer, cast->declared, eint_is_signed(cast->declared));
}

// A result is read as that of a native ciphertext is: with its padding bit, and if it is signed as
// negative when either that bit or its sign bit is set.
static Value *word_to_result(Rewriter *rw, Value *word, const void *data) {
  const PortCast *cast = data;
  Value *integer = whole_part(rw, word, cast->declared);
  if (eint_is_signed(cast->declared) && !cast->layout->wraps_results) {
    uint64_t padding = UINT64_C(1) << eint_width(cast->declared);
    Value *sign =
        mixed_binary_with(rw, ARITH_ANDI, shift(rw, ARITH_SHLI, integer, 1), (int64_t)padding);
    integer = mixed_binary(rw, ARITH_ORI, integer, sign);
  }
  return BUILD(rw, WIDE_TRUNCI, cast->port, integer);
}

static PortCast port_cast(Context *context, const WordLayout *layout, const Type *declared,
                          bool is_result) {
  bool is_signed = eint_is_signed(declared);
  uint32_t bits = is_result && !layout->wraps_results ? eint_width(declared) + 1
                  : is_ebool(element_type(declared))  ? 1
                                                      : eint_width(declared);
  return (PortCast){layout, declared, wide_type(context, bits, is_signed ? SIGNED : UNSIGNED)};
}

static Value *argument_to_words(Rewriter *rw, Value *argument, const void *data) {
  const PortCast *cast = data;
  Type *word = wide_type(rw->context, word_bits(cast->layout, cast->declared), SIGNLESS);
  return build_per_element(rw, argument, word, argument_to_word, cast);
}

static Value *words_to_result(Rewriter *rw, Value *words, const void *data) {
  const PortCast *cast = data;
  return build_per_element(rw, words, cast->port, word_to_result, cast);
}

static bool convert_ports(Rewriter *rw, const WordLayout *layout, FheEntry entry) {
  Context *context = rw->context;
  const Type *declared = entry.declared, *inner = func_type(entry.function);
  uint32_t inputs = declared->input_count;
  begin_step(rw, "take and give integers", entry.function);
  Type **types = SCRATCH_ARRAY(rw, Type *, declared->member_count);
  rw->at = block_start(op_body(entry.function, 0));
  for (uint32_t i = 0; i < declared->member_count; i++) {
    types[i] = inner->members[i];
    if (types[i] == declared->members[i])
      continue;
    PortCast cast = port_cast(context, layout, declared->members[i], i >= inputs);
    types[i] = with_element_type(context, types[i], cast.port);
    if (i < inputs)
      adapt_argument(rw, entry.function, i, types[i], (PortAdapter){argument_to_words, &cast});
    else
      adapt_result(rw, entry.function, i - inputs, (PortAdapter){words_to_result, &cast});
  }
  Type *type =
      function_type(context, types, inputs, types + inputs, function_result_count(declared));
  set_attr(rw, entry.function, "function_type", type_attr(context, type));
  return end_step(rw);
}

//===--- The pass ---===//

typedef struct {
  Context *context;
  Grids grids;
  Map called;
  bool has_fractions;
  VEC(FheEntry) entries;
} CircuitFacts;

static WalkResult note_op(Op *op, void *data) {
  CircuitFacts *facts = data;
  facts->has_fractions |= makes_fraction(op) && has_grid(op_result(op, 0)) &&
                          may_have_fraction(&facts->grids, op_result(op, 0));
  if (op->kind != FUNC_FUNC || !op_body(op, 0))
    return WALK_ADVANCE;
  if (!map_get(&facts->called, symbol_name(facts->context, op)))
    VEC_PUSH(&facts->entries, (FheEntry){op, func_type(op)});
  else if (symbol_is_public(op) &&
           !op_error(facts->context, op,
                     "is both public and called, but a run passes integers and a call passes "
                     "words; make it private, or inline it"))
    return WALK_STOP;
  return WALK_ADVANCE;
}

static bool run(Pass *pass) {
  static const LegalityRule target[] = {{LEGAL_IF, .holds = is_lowered}, {0}};
  CircuitFacts facts = {pass->context};
  find_grids(&facts.grids, pass->context, pass->root);
  walk_pre_order(pass->root, note_callee, &facts.called);
  bool ok = walk_pre_order(pass->root, note_op, &facts);
  WordLayout layout = {facts.has_fractions ? survey_module(pass->root).widest + 1 : 0,
                       option_bool(pass, "compose")};
  ok = ok && apply_conversion(pass->rewriter, pass->root,
                              &(Conversion){.target = target,
                                            .patterns = {patterns},
                                            .types = {.convert = convert_eint},
                                            .full = true,
                                            .folding = FOLD_NEVER,
                                            .data = &layout});
  VEC_FOR_EACH (entry, &facts.entries)
    ok = ok && (func_type(entry->function) == entry->declared ||
                convert_ports(pass->rewriter, &layout, *entry));
  grids_free(&facts.grids);
  map_free(&facts.called);
  VEC_FREE(&facts.entries);
  return ok;
}

const PassDef fhe_to_wide_pass = {
    .name = "fhe-to-wide",
    .doc = "Converts scalar FHE ops to wide ones, so that values too wide for one ciphertext can "
           "become digits.",
    .options = (const OptionDef[]){COMPOSE_OPTION, {0}},
    .run = run,
    .whole_module = true,
};
