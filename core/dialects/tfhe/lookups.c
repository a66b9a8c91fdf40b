// The ops that need evaluation keys: keyswitches, bootstraps and WoP-PBS. Their planning and their
// evaluation, which the Concrete dialect shares, are in plan_keyed.c and eval_keyed.c.
#include "dialects/tfhe/lwe.h"

static bool verify_bootstrap(Context *context, Op *op) {
  const Type *input = operand_type(op, 0), *tables = operand_type(op, 1);
  if (op->kind == TFHE_BATCHED_MAPPED_BOOTSTRAP_GLWE &&
      sizes_conflict(input->shape[0], tables->shape[0]))
    return op_error(context, op, "has %lld tables for a batch of %lld ciphertexts",
                    (long long)tables->shape[0], (long long)input->shape[0]);
  return lwe_verify_polynomial(context, op, tables, key_attr_fields(op_attr(op, "key")).poly_size);
}

static bool plan_keyed(RunPlan *plan, Op *op) {
  const char *conflict = plan_mode(plan) == RUN_CLEAR ? NULL : tfhe_key_conflict(op);
  if (conflict)
    return op_error(plan_context(plan), op, "cannot run with its keys: %s", conflict);
  KeyNumbers numbers = tfhe_key_numbers(op);
  return lwe_plan_keyed(plan, op, &numbers);
}

#define KEYED(name, operation, signature, ...)                                                     \
  {name,                                                                                           \
   signature,                                                                                      \
   LWE_OPERATION(operation),                                                                       \
   .traits = PURE | USES_KEYS,                                                                     \
   .role = keyed_role,                                                                             \
   .plan = plan_keyed,                                                                             \
   .eval = lwe_eval_keyed,                                                                         \
   __VA_ARGS__}
#define BOOTSTRAP(name, operands, result, ...)                                                     \
  KEYED(name, LWE_BOOTSTRAP, operands " <key: bsk, " ROTATION_PROPERTIES "> -> " result,           \
        .verify = verify_bootstrap, __VA_ARGS__)
#define MULTI_BOOTSTRAP(name, operands, result, ...)                                               \
  KEYED(name, LWE_MULTI_BOOTSTRAP,                                                                 \
        operands " <key: bsk, " SHARED_ROTATION_PROPERTIES "> -> " result,                         \
        .verify = verify_bootstrap, __VA_ARGS__)

#define WOP_KEYS "ksk: ksk, bsk: bsk, pksk: pksk, cbsLevels: i32, cbsBaseLog: i32, " PAIRED_PROPERTY
#define CRT_KEYS " <" WOP_KEYS ", crtDecomposition: integer_array>"
#define WIDE_KEYS " <" WOP_KEYS ", " TABLE_FORM_PROPERTIES ">"

ROW(TFHE_KEYSWITCH_GLWE) =
    KEYED("TFHE.keyswitch_glwe", LWE_KEYSWITCH, "(input: glwe) <key: ksk>" GIVES_ONE,
          .doc = "The same message under the key's output key, with more noise.");

ROW(TFHE_BOOTSTRAP_GLWE) = BOOTSTRAP(
    "TFHE.bootstrap_glwe", "(input: glwe, polynomial: word_list)", "(result: glwe)",
    .doc = "The polynomial's coefficient at the input's phase, with fresh noise; negated if "
           "the padding bit is set. `refinement`, which is not in Concrete, spends that percentage "
           "of extra work on reading the phase more precisely. With `paired`, which is not either, "
           "the key has its bits in pairs, and the rotation takes two at a time.");

ROW(TFHE_WOP_PBS_GLWE) =
    KEYED("TFHE.wop_pbs_glwe", LWE_CRT_LOOKUP,
          "(residues: glwe_list, tables: word_rows)" CRT_KEYS GIVES_BATCH,
          .doc = "A CRT lookup: extracts the bits of every residue, and reads each table at "
                 "the index that they spell.");

ROW(TFHE_BATCHED_KEYSWITCH_GLWE) = KEYED(
    "TFHE.batched_keyswitch_glwe", LWE_KEYSWITCH, "(inputs: glwe_list) <key: ksk>" GIVES_BATCH,
    .doc = "Keyswitches a batch on all workers, several in each pass over the key.");

ROW(TFHE_BATCHED_BOOTSTRAP_GLWE) =
    BOOTSTRAP("TFHE.batched_bootstrap_glwe", "(inputs: glwe_list, polynomial: word_list)",
              "(result: glwe_list)",
              .doc = "Bootstraps a batch on all workers, several in each pass over the key.");

ROW(TFHE_BATCHED_MAPPED_BOOTSTRAP_GLWE) =
    BOOTSTRAP("TFHE.batched_mapped_bootstrap_glwe", "(inputs: glwe_list, polynomials: word_rows)",
              "(result: glwe_list)",
              .doc = "Bootstraps a batch, each ciphertext with a polynomial of its own.");

// The rest are our own. This one gives, by WoP-PBS, what a keyswitch and a bootstrap of the
// expanded table give, so a signed input has had 2^62 added.
ROW(TFHE_WIDE_LOOKUP_GLWE) = KEYED(
    "TFHE.wide_lookup_glwe", LWE_WIDE_LOOKUP, "(input: glwe, table: word_list)" WIDE_KEYS GIVES_ONE,
    .doc = "What a keyswitch and a bootstrap of the expanded table give, but by WoP-PBS, whose "
           "keys stay small however wide the input. Not in Concrete.");

ROW(TFHE_BATCHED_WIDE_LOOKUP_GLWE) =
    KEYED("TFHE.batched_wide_lookup_glwe", LWE_WIDE_LOOKUP,
          "(inputs: glwe_list, tables: word_list | word_rows)" WIDE_KEYS GIVES_BATCH,
          .doc = "Wide lookups of a batch, in one table or in one each. Not in Concrete.");

// For B integers of R residues and O tables of L entries, it takes B x R ciphertexts and O x L or B
// x O x L entries, and gives B x O ciphertexts.
ROW(TFHE_BATCHED_WOP_PBS_GLWE) = KEYED(
    "TFHE.batched_wop_pbs_glwe", LWE_CRT_LOOKUP,
    "(residues: glwe_rows, tables: word_rows | word_blocks)" CRT_KEYS " -> (result: glwe_rows)",
    .doc = "CRT lookups of a batch, one value in each row. Not in Concrete.");

ROW(TFHE_MULTI_BOOTSTRAP_GLWE) = MULTI_BOOTSTRAP(
    "TFHE.multi_bootstrap_glwe", "(input: glwe, polynomials: word_rows)", "(result: glwe_list)",
    .doc = "Bootstraps one ciphertext with several polynomials in one blind "
           "rotation. They are interleaved, which takes some of the input's noise margin, or "
           "`factored`, which makes the results noisier. Not in Concrete.");

ROW(TFHE_BATCHED_MULTI_BOOTSTRAP_GLWE) = MULTI_BOOTSTRAP(
    "TFHE.batched_multi_bootstrap_glwe",
    "(inputs: glwe_list, polynomials: word_rows | word_blocks)", "(result: glwe_rows)",
    .doc = "A row of results for each ciphertext of a batch. Not in Concrete.");
