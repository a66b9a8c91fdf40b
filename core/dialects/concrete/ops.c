#include "dialects/concrete/concrete.h"

// Nothing in these types tells a ciphertext from a clear tensor.
static bool plan_leveled(RunPlan *plan, Op *op) {
  plan_needs_encodings(plan, TFHE_ENCODING_ADVICE);
  return lwe_plan_leveled(plan, op);
}

static bool plan_keyed(RunPlan *plan, Op *op) {
  plan_needs_encodings(plan, TFHE_ENCODING_ADVICE);
  KeyNumbers numbers = concrete_key_numbers(op);
  return lwe_plan_keyed(plan, op, &numbers);
}

#define ON_BUFFERS(kind, name, properties, ...)                                                    \
  ROW(kind##_BUFFER) = {                                                                           \
      "Concrete." name "_buffer",                                                                  \
      "(result: memref<i64>, inputs...: any)" properties " -> ()",                                 \
      .verify = concrete_verify_on_buffers,                                                        \
      .effects_on = concrete_effects_on_buffers,                                                   \
      .plan = concrete_plan_on_buffers,                                                            \
      .eval = concrete_eval_on_buffers,                                                            \
      .doc = "As the op whose name ends in `_tensor`, but on memrefs: the first gets the result.", \
      __VA_ARGS__}

// These two define the rows of both forms.
#define LEVELED(kind, name, operation, signature, text)                                            \
  ROW(kind) = {"Concrete." name "_lwe_tensor",                                                     \
               signature,                                                                          \
               LWE_OPERATION(operation),                                                           \
               .traits = PURE,                                                                     \
               .plan = plan_leveled,                                                               \
               .eval = lwe_eval_leveled,                                                           \
               .doc = (text)};                                                                     \
  ON_BUFFERS(kind, name "_lwe", "", LWE_OPERATION(operation))
#define KEYED(kind, name, operation, operands, properties, result, text)                           \
  ROW(kind) = {"Concrete." name "_lwe_tensor",                                                     \
               operands properties result,                                                         \
               LWE_OPERATION(operation),                                                           \
               .traits = PURE | USES_KEYS,                                                         \
               .role = keyed_role,                                                                 \
               .plan = plan_keyed,                                                                 \
               .eval = lwe_eval_keyed,                                                             \
               .doc = (text)};                                                                     \
  ON_BUFFERS(kind, name "_lwe", properties, LWE_OPERATION(operation), .traits = USES_KEYS,         \
             .role = keyed_role)

#define ONE " -> (result: word_list)"
#define BATCH " -> (result: word_rows)"
#define BATCH_OF_ROWS " -> (result: word_blocks)"
#define KEYSWITCH_KEY                                                                              \
  " <level: i32, baseLog: i32, lwe_dim_in: i32, lwe_dim_out: i32, kskIndex: i32>"
#define BOOTSTRAP_NUMBERS                                                                          \
  "inputLweDim: i32, polySize: i32, level: i32, baseLog: i32, glweDimension: i32, bskIndex: i32"
#define BOOTSTRAP_KEY " <" BOOTSTRAP_NUMBERS ", " ROTATION_PROPERTIES ">"
#define MULTI_BOOTSTRAP_KEY " <" BOOTSTRAP_NUMBERS ", " SHARED_ROTATION_PROPERTIES ">"
#define WOP_KEYS                                                                                   \
  "bootstrapLevel: i32, bootstrapBaseLog: i32, keyswitchLevel: i32, keyswitchBaseLog: i32, "       \
  "packingKeySwitchInputLweDimension: i32, packingKeySwitchoutputPolynomialSize: i32, "            \
  "packingKeySwitchLevel: i32, packingKeySwitchBaseLog: i32, circuitBootstrapLevel: i32, "         \
  "circuitBootstrapBaseLog: i32, kskIndex: i32, bskIndex: i32, pkskIndex: i32, " PAIRED_PROPERTY
#define CRT_KEYS " <" WOP_KEYS ", crtDecomposition: integer_array>"
#define WIDE_KEYS " <" WOP_KEYS ", " TABLE_FORM_PROPERTIES ">"

LEVELED(CONCRETE_ADD_LWE, "add", LWE_ADD, "(a: word_list, b: word_list)" ONE,
        "Adds two ciphertexts word by word.");

LEVELED(CONCRETE_BATCHED_ADD_LWE, "batched_add", LWE_ADD, "(a: word_rows, b: word_rows)" BATCH,
        "Adds two batches of ciphertexts word by word.");

LEVELED(CONCRETE_ADD_PLAINTEXT_LWE, "add_plaintext", LWE_ADD_PLAINTEXT,
        "(a: word_list, b: i64)" ONE, "Adds an encoded plaintext to the last word.");

LEVELED(CONCRETE_BATCHED_ADD_PLAINTEXT_LWE, "batched_add_plaintext", LWE_ADD_PLAINTEXT,
        "(a: word_rows, b: word_list)" BATCH, "Adds a plaintext of its own to each ciphertext.");

LEVELED(CONCRETE_BATCHED_ADD_PLAINTEXT_CST_LWE, "batched_add_plaintext_cst", LWE_ADD_PLAINTEXT,
        "(a: word_rows, b: i64)" BATCH, "Adds one plaintext to each ciphertext.");

LEVELED(CONCRETE_MUL_CLEARTEXT_LWE, "mul_cleartext", LWE_MULTIPLY, "(a: word_list, b: i64)" ONE,
        "Multiplies every word by a plain integer.");

LEVELED(CONCRETE_BATCHED_MUL_CLEARTEXT_LWE, "batched_mul_cleartext", LWE_MULTIPLY,
        "(a: word_rows, b: word_list)" BATCH,
        "Multiplies each ciphertext by a plain integer of its own.");

LEVELED(CONCRETE_BATCHED_MUL_CLEARTEXT_CST_LWE, "batched_mul_cleartext_cst", LWE_MULTIPLY,
        "(a: word_rows, b: i64)" BATCH, "Multiplies each ciphertext by one plain integer.");

LEVELED(CONCRETE_NEGATE_LWE, "negate", LWE_NEGATE, "(a: word_list)" ONE, "Negates every word.");

LEVELED(CONCRETE_BATCHED_NEGATE_LWE, "batched_negate", LWE_NEGATE, "(a: word_rows)" BATCH,
        "Negates every word of a batch.");

KEYED(CONCRETE_KEYSWITCH_LWE, "keyswitch", LWE_KEYSWITCH, "(input: word_list)", KEYSWITCH_KEY, ONE,
      "The same message under the key of dimension `lwe_dim_out`, with more noise.");

KEYED(CONCRETE_BATCHED_KEYSWITCH_LWE, "batched_keyswitch", LWE_KEYSWITCH, "(inputs: word_rows)",
      KEYSWITCH_KEY, BATCH, "Keyswitches each row, on all workers.");

KEYED(CONCRETE_BOOTSTRAP_LWE, "bootstrap", LWE_BOOTSTRAP,
      "(input: word_list, polynomial: word_list)", BOOTSTRAP_KEY, ONE,
      "Looks the input's phase up in the polynomial, which also resets its noise.");

KEYED(CONCRETE_BATCHED_BOOTSTRAP_LWE, "batched_bootstrap", LWE_BOOTSTRAP,
      "(inputs: word_rows, polynomial: word_list)", BOOTSTRAP_KEY, BATCH,
      "Bootstraps each row, on all workers.");

KEYED(CONCRETE_BATCHED_MAPPED_BOOTSTRAP_LWE, "batched_mapped_bootstrap", LWE_BOOTSTRAP,
      "(inputs: word_rows, polynomials: word_rows)", BOOTSTRAP_KEY, BATCH,
      "Bootstraps each row with a polynomial of its own.");

KEYED(CONCRETE_WOP_PBS_CRT_LWE, "wop_pbs_crt", LWE_CRT_LOOKUP,
      "(residues: word_rows, tables: word_rows)", CRT_KEYS, BATCH,
      "A CRT lookup, from one residue in each row to one result for each table.");

ROW(CONCRETE_ENCODE_EXPAND_LUT) =
    EXPAND_TABLE_ROW("Concrete.encode_expand_lut_for_bootstrap_tensor");
ON_BUFFERS(CONCRETE_ENCODE_EXPAND_LUT, "encode_expand_lut_for_bootstrap", EXPAND_TABLE_PROPERTIES,
           .data = NULL);

ROW(CONCRETE_ENCODE_LUT_FOR_CRT) = CRT_TABLE_ROW("Concrete.encode_lut_for_crt_woppbs_tensor");
ON_BUFFERS(CONCRETE_ENCODE_LUT_FOR_CRT, "encode_lut_for_crt_woppbs", CRT_TABLE_PROPERTIES,
           .data = NULL);

ROW(CONCRETE_ENCODE_PLAINTEXT_WITH_CRT) =
    CRT_PLAINTEXT_ROW("Concrete.encode_plaintext_with_crt_tensor");
ON_BUFFERS(CONCRETE_ENCODE_PLAINTEXT_WITH_CRT, "encode_plaintext_with_crt",
           CRT_PLAINTEXT_PROPERTIES, .data = NULL);

// The rest are the twins of our own TFHE ops.
KEYED(CONCRETE_WIDE_LOOKUP_LWE, "wide_lookup", LWE_WIDE_LOOKUP,
      "(input: word_list, table: word_list)", WIDE_KEYS, ONE,
      "Looks a native ciphertext up in a raw table by WoP-PBS. Not in Concrete.");

KEYED(CONCRETE_BATCHED_WIDE_LOOKUP_LWE, "batched_wide_lookup", LWE_WIDE_LOOKUP,
      "(inputs: word_rows, tables: word_list | word_rows)", WIDE_KEYS, BATCH,
      "A wide lookup of each row. Not in Concrete.");

KEYED(CONCRETE_BATCHED_WOP_PBS_CRT_LWE, "batched_wop_pbs_crt", LWE_CRT_LOOKUP,
      "(residues: word_blocks, tables: word_rows | word_blocks)", CRT_KEYS, BATCH_OF_ROWS,
      "A CRT lookup of each value along the first axis. Not in Concrete.");

KEYED(CONCRETE_MULTI_BOOTSTRAP_LWE, "multi_bootstrap", LWE_MULTI_BOOTSTRAP,
      "(input: word_list, polynomials: word_rows)", MULTI_BOOTSTRAP_KEY, BATCH,
      "One result for each polynomial, from one blind rotation. Not in Concrete.");

KEYED(CONCRETE_BATCHED_MULTI_BOOTSTRAP_LWE, "batched_multi_bootstrap", LWE_MULTI_BOOTSTRAP,
      "(inputs: word_rows, polynomials: word_rows | word_blocks)", MULTI_BOOTSTRAP_KEY,
      BATCH_OF_ROWS, "A shared blind rotation of each row. Not in Concrete.");

DEFINE_OP_TABLE(CONCRETE_OPS);

static const TypeDef context_def = {
    .name = "Concrete.context",
    .doc = "Concrete's handle to the evaluation keys. It is read and printed; runs need none.",
};

const Dialect concrete_dialect = {
    .name = "Concrete",
    .doc = "Concrete's ciphertexts as tensors or memrefs of 64-bit words.",
    .ops = ops,
    .op_count = LENGTH_OF(ops),
    .types = (const TypeDef *const[]){&context_def, NULL},
    .type_constraints = tfhe_type_constraints,
    .inline_properties = true,
};
