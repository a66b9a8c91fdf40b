// What the families of TFHE ops share with each other and with the Concrete dialect. Here a
// ciphertext is an element of a `!TFHE.glwe` value, or a row of a tensor of i64.
#pragma once

#include "dialects/tfhe/tfhe.h"
#include "eval/ciphertexts.h"

#define TFHE_ENCODING_ADVICE                                                                       \
  "Give each encrypted argument and result an attribute such as "                                  \
  "{TFHE.encoding = #TFHE.encoding<eint<4>>}, with esint<N> if it is signed, or "                  \
  "<eint<16>, crt [7, 8, 9, 11, 13]> if it is a tensor of residues"

// What an op does, whichever dialect spells it: the `data` of its row.
typedef enum {
  LWE_ADD,
  LWE_ADD_PLAINTEXT,
  LWE_SUBTRACT_FROM_PLAINTEXT,
  LWE_MULTIPLY,
  LWE_NEGATE,
  LWE_KEYSWITCH,
  LWE_BOOTSTRAP,
  LWE_MULTI_BOOTSTRAP,
  LWE_CRT_LOOKUP,
  LWE_WIDE_LOOKUP,
} LweOperation;

#define LWE_OPERATION(operation)                                                                   \
  .data = &(const LweOperation) { operation }
static inline LweOperation lwe_operation(const Op *op) {
  return *(const LweOperation *)op->info->def->data;
}
static inline OpRole keyed_role(const Op *op) {
  return lwe_operation(op) == LWE_KEYSWITCH ? ROLE_KEYSWITCH : ROLE_BOOTSTRAP;
}
static inline bool is_wop(LweOperation operation) {
  return operation == LWE_CRT_LOOKUP || operation == LWE_WIDE_LOOKUP;
}

// The numbers in an op's key attributes. Those that it lacks are 0.
typedef struct {
  int64_t keyswitch_input, small_dimension, glwe_dimension, poly_size;
  int64_t keyswitch_levels, keyswitch_base_log, keyswitch_index;
  int64_t bootstrap_levels, bootstrap_base_log, bootstrap_index;
  int64_t packing_levels, packing_base_log, packing_index;
  int64_t circuit_levels, circuit_base_log;
} KeyNumbers;

KeyNumbers tfhe_key_numbers(const Op *op);
// The keys of a WoP-PBS spell some dimensions several times, which those numbers hold once. Says
// how they disagree; NULL if they do not, or if the op is of another kind.
const char *tfhe_key_conflict(const Op *op);

// Of the ciphertexts of a type or a value; the first two give 0 if the type does not say.
uint32_t lwe_type_dimension(const Type *type);
double lwe_type_count(const Type *type);
static inline size_t lwe_words(const Type *type, const Datum *value) {
  if (is_glwe(element_type(type)))
    return datum_element_words(value);
  return (size_t)value->tensor->shape[value->tensor->rank - 1];
}
// The op's result, of which a dynamic first axis gets the size `batch`.
bool lwe_allocate_result(Eval *eval, const Op *op, size_t batch, Datum *result);

bool lwe_plan_leveled(RunPlan *plan, Op *op);
bool lwe_plan_keyed(RunPlan *plan, Op *op, const KeyNumbers *numbers);
bool lwe_plan_expand_table(RunPlan *plan, Op *op);
bool lwe_plan_crt_table(RunPlan *plan, Op *op);
bool lwe_plan_crt_plaintext(RunPlan *plan, Op *op);

bool lwe_eval_leveled(Eval *eval, Op *op, Datum *operands, Datum *results);
bool lwe_eval_keyed(Eval *eval, Op *op, Datum *operands, Datum *results);
bool lwe_eval_expand_table(Eval *eval, Op *op, Datum *operands, Datum *results);
bool lwe_eval_crt_table(Eval *eval, Op *op, Datum *operands, Datum *results);
bool lwe_eval_crt_plaintext(Eval *eval, Op *op, Datum *operands, Datum *results);

// How a raw table's entries are encoded and ordered: the attributes `outputBits` and `isSigned`.
typedef struct {
  uint32_t shift;
  bool is_signed;
} TableForm;

bool lwe_read_table_form(Context *context, const Op *op, TableForm *form);
// Writes the polynomial of `size` words, a multiple of twice the table's `length`.
void lwe_expand_table(uint64_t *out, size_t size, TableForm form, const uint64_t *table,
                      size_t length);
// Each row of raw `tables` as the table of a WoP-PBS that also reads the padding bit: T, then -T.
bool lwe_encode_wide_tables(Eval *eval, TableForm form, const Tensor *tables, Datum *encoded);
// An attribute such as `crtDecomposition`.
bool lwe_read_residues(Context *context, const Op *op, const char *name, TfheResidues *residues);

static inline bool sizes_conflict(int64_t a, int64_t b) {
  return a != b && a != DYNAMIC_SIZE && b != DYNAMIC_SIZE;
}
// The last axis of `type` has this size, unless that has not been chosen yet.
bool lwe_verify_polynomial(Context *context, Op *op, const Type *type, int64_t poly_size);
bool tfhe_verify_expand_table(Context *context, Op *op);

extern const TypeConstraint tfhe_type_constraints[];
extern const AttrConstraint tfhe_attr_constraints[];

#define PAIRED_PROPERTY TFHE_PAIRED "?: unit"
#define ROTATION_PROPERTIES TFHE_REFINEMENT "?: i32, " PAIRED_PROPERTY
#define SHARED_ROTATION_PROPERTIES ROTATION_PROPERTIES ", " TFHE_FACTORED "?: unit"
#define GIVES_ONE " -> (result: glwe)"
#define GIVES_BATCH " -> (result: glwe_list)"

// The three ops that encode clear values, which both dialects have.
#define TABLE_FORM_PROPERTIES "outputBits: i32, isSigned: bool"
#define EXPAND_TABLE_PROPERTIES " <polySize: i32, " TABLE_FORM_PROPERTIES ">"
#define CRT_TABLE_PROPERTIES                                                                       \
  " <crtDecomposition: integer_array, crtBits: integer_array, modulusProduct: i32, isSigned: "     \
  "bool>"
#define CRT_PLAINTEXT_PROPERTIES " <mods: integer_array, modsProd: i64>"
#define EXPAND_TABLE_ROW(op_name)                                                                  \
  {op_name,                                                                                        \
   "(table: word_list | word_rows)" EXPAND_TABLE_PROPERTIES " -> "                                 \
   "(polynomial: word_list | word_rows)",                                                          \
   .traits = PURE,                                                                                 \
   .verify = tfhe_verify_expand_table,                                                             \
   .plan = lwe_plan_expand_table,                                                                  \
   .eval = lwe_eval_expand_table,                                                                  \
   .doc = "The polynomial that a bootstrap rotates: each entry is encoded for `outputBits` and "   \
          "repeated, so that noise up to half a step still finds it. `isSigned` is of the input."}
#define CRT_TABLE_ROW(op_name)                                                                     \
  {op_name,                                                                                        \
   "(table: word_list | word_rows)" CRT_TABLE_PROPERTIES " -> (tables: word_rows | word_blocks)",  \
   .traits = PURE,                                                                                 \
   .plan = lwe_plan_crt_table,                                                                     \
   .eval = lwe_eval_crt_table,                                                                     \
   .doc = "The tables of a CRT lookup: one for each modulus, indexed by the bits of all the "      \
          "input's residues."}
#define CRT_PLAINTEXT_ROW(op_name)                                                                 \
  {op_name,                                                                                        \
   "(value: i64)" CRT_PLAINTEXT_PROPERTIES " -> (residues: word_list)",                            \
   .traits = PURE,                                                                                 \
   .plan = lwe_plan_crt_plaintext,                                                                 \
   .eval = lwe_eval_crt_plaintext,                                                                 \
   .doc = "A signed integer's residues, each scaled to fill a word."}
