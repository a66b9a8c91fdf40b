// Checks the keys of keyswitches, bootstraps and WoP-PBS before a run, and declares them.
#include "dialects/tfhe/keyed.h"
#include "tfhe/layout.h"
#include "tfhe/model/cost.h"
#include "tfhe/refinement.h"

// The time of one lookup on a ciphertext without a mask.
#define SIMULATED_MS 3e-4

// Anything out of range becomes a number that the checks refuse.
static uint32_t narrow(int64_t number) { return (uint32_t)MIN(MAX(number, 0), INT32_MAX); }

static TfheParameters parameters_of(const KeyNumbers *numbers) {
  uint32_t size = narrow(numbers->poly_size);
  uint32_t log_size = size & (size - 1) ? 0 : MIN(tfhe_ceil_log2(size), TFHE_MAX_LOG_SIZE + 1);
  return (TfheParameters){
      .ring = {narrow(numbers->glwe_dimension), log_size},
      .lwe_dimension = narrow(numbers->small_dimension),
      .bootstrap = {narrow(numbers->bootstrap_levels), narrow(numbers->bootstrap_base_log)},
      .keyswitch = {narrow(numbers->keyswitch_levels), narrow(numbers->keyswitch_base_log)},
      .circuit = {narrow(numbers->circuit_levels), narrow(numbers->circuit_base_log)},
      .packing = {narrow(numbers->packing_levels), narrow(numbers->packing_base_log)},
  };
}

// Fills in the op's keys from its numbers. Returns why they cannot be used, or NULL if they can.
static const char *choose_keys(KeyedOp *keyed, const KeyNumbers *numbers) {
  TfheParameters *parameters = &keyed->parameters;
  *parameters = parameters_of(numbers);
  parameters->paired = keyed->paired;
  if (!parameters->lwe_dimension)
    return "no key has been chosen; a pipeline such as fhe-pipeline chooses them";
  if (is_wop(keyed->operation)) {
    keyed->spec = tfhe_bootstrap_spec(parameters);
    keyed->input_dimension = keyed->output_dimension = tfhe_big_dimension(parameters->ring);
    return parameters->circuit.levels ? tfhe_check_parameters(parameters)
                                      : "a circuit bootstrap needs at least one level";
  }
  keyed->spec = keyed->operation == LWE_KEYSWITCH
                    ? tfhe_keyswitch_spec(parameters, narrow(numbers->keyswitch_input))
                    : tfhe_bootstrap_spec(parameters);
  keyed->input_dimension = keyed->spec.input_dimension;
  keyed->output_dimension = keyed->spec.output_dimension;
  return tfhe_check_key(&keyed->spec);
}

static bool check_keys(Context *context, const Op *op, KeyedOp *keyed, const KeyNumbers *numbers) {
  const char *fault = choose_keys(keyed, numbers);
  if (fault)
    return op_error(context, op, "cannot run with its keys: %s", fault);
  uint32_t input = lwe_type_dimension(operand_type(op, 0));
  uint32_t output = lwe_type_dimension(result_type(op, 0));
  if (input == keyed->input_dimension && output == keyed->output_dimension)
    return true;
  return op_error(context, op,
                  "has keys that lead from dimension %u to %u, but its operand and result have "
                  "dimensions %u and %u",
                  keyed->input_dimension, keyed->output_dimension, input, output);
}

// Tells the plan which keys the op needs, and returns the time that it takes for one input.
static double declare_keys(RunPlan *plan, KeyedOp *keyed, uint32_t outputs) {
  const TfheParameters *parameters = &keyed->parameters;
  keyed->key = plan_key(plan, &keyed->spec);
  if (!is_wop(keyed->operation))
    return tfhe_key_use_ms(&keyed->spec) * tfhe_refined_work(keyed->refinement);
  TfheKeySpec keyswitch = tfhe_keyswitch_spec(parameters, keyed->input_dimension);
  TfheKeySpec packing = tfhe_packing_spec(parameters);
  keyed->keyswitch = plan_key(plan, &keyswitch);
  keyed->packing = plan_key(plan, &packing);
  return tfhe_wop_ms(parameters, &keyed->residues, outputs, 0);
}

// A native value of p bits and its padding bit are one residue modulo 2^(p + 1).
static bool read_wide_lookup(Context *context, const Op *op, KeyedOp *keyed) {
  const Type *table = operand_type(op, 1);
  int64_t length = last_size(table);
  if (length < 1 || length > 1 << (TFHE_MAX_WOP_BITS - 1))
    return op_error(context, op, "cannot run: its table must have a static size of 1 to 2^%d",
                    TFHE_MAX_WOP_BITS - 1);
  keyed->residues = (TfheResidues){1, {2 * (uint32_t)length}};
  return lwe_read_table_form(context, op, &keyed->table_form);
}

static bool read_rotation(Context *context, const Op *op, KeyedOp *keyed) {
  int64_t refinement = op_integer(op, TFHE_REFINEMENT, 0);
  int most = keyed->paired ? TFHE_MAX_PAIRED_REFINEMENT : TFHE_MAX_REFINEMENT;
  if (refinement < 0 || refinement > most)
    return op_error(context, op, "cannot run: its refinement must be from 0 to %d, but is %lld",
                    most, (long long)refinement);
  keyed->refinement = (uint32_t)refinement;
  keyed->factored = keyed->operation == LWE_MULTI_BOOTSTRAP && op_attr(op, TFHE_FACTORED);
  return true;
}

bool lwe_plan_keyed(RunPlan *plan, Op *op, const KeyNumbers *numbers) {
  Context *context = plan_context(plan);
  KeyedOp *keyed = plan_data(plan, sizeof *keyed);
  keyed->operation = lwe_operation(op);
  keyed->poly_size = numbers->poly_size;
  keyed->paired = op_attr(op, TFHE_PAIRED);
  bool rotates = keyed->operation == LWE_BOOTSTRAP || keyed->operation == LWE_MULTI_BOOTSTRAP;
  if (rotates && !read_rotation(context, op, keyed))
    return false;
  if (keyed->operation == LWE_WIDE_LOOKUP && !read_wide_lookup(context, op, keyed))
    return false;
  if (keyed->operation == LWE_CRT_LOOKUP &&
      !lwe_read_residues(context, op, "crtDecomposition", &keyed->residues))
    return false;
  uint32_t parts = MAX(keyed->residues.count, 1);
  double ms = 0, ciphertexts = lwe_type_count(operand_type(op, 0));
  if (plan_mode(plan) != RUN_CLEAR) {
    if (!check_keys(context, op, keyed, numbers))
      return false;
    ms = declare_keys(plan, keyed, parts);
    if (!is_wop(keyed->operation) && ciphertexts >= 1 && ciphertexts <= TFHE_BATCH)
      plan_joins_batches(plan, keyed->key);
  }
  uint32_t rotations = is_wop(keyed->operation) ? tfhe_wop_rotations(&keyed->residues)
                                                : keyed->operation != LWE_KEYSWITCH;
  plan_work(plan, ciphertexts / parts,
            plan_mode(plan) == RUN_ENCRYPTED ? ms : SIMULATED_MS * MAX(rotations, 1), rotations);
  return true;
}
