// Compiles a source for a client and a server, with the defaults that are safe for those.
#include "driver/parties.h"
#include "ir/symbols.h"
#include "passes/fhe/proof.h"
#include "passes/tfhe/passes.h"
#include "run/files/evaluation_keys.h"
#include "syntax/printer.h"

// Each goes to every pass that has the option, unless the pipeline spells it out.
static const struct {
  const char *option, *value;
} circuit_defaults[] = {
    {"p-error", SAFE_FAILURE_PROBABILITY},
    {"runs", "1000"},
    {"own-secrets", "true"},
    {"small-keys", "true"},
    {"small-results", "true"},
};

static bool adjust_schedule(Compilation *compilation) {
  Context *context = compilation->context;
  const Request *request = &compilation->request;
  bool needs_proof = !request_flag(request, "allowUnproven");
  VEC_FOR_EACH (pass, &compilation->schedule) {
    if (needs_proof && pass->def == &fhe_to_tfhe_crt_pass)
      return refuse_unproven(context, pass->loc, "outside `fhe-pipeline`, the CRT encoding");
    for (size_t i = 0; i < LENGTH_OF(circuit_defaults); i++)
      if (!set_default_option(context, pass, circuit_defaults[i].option, circuit_defaults[i].value))
        return false;
    if ((request_flag(request, "compose") &&
         !set_default_option(context, pass, "compose", "true")) ||
        (needs_proof && !set_default_option(context, pass, "proven-only", "true")))
      return false;
  }
  return true;
}

typedef VEC(Signature) Signatures;

// Finds the public functions as the source declares them.
static void peek_signatures(Signatures *declared, Context *context, Op *module) {
  OpList functions = {0};
  list_public_functions(&functions, module);
  VEC_FOR_EACH (function, &functions) {
    Signature signature = peek_signature(context, module, symbol_name(context, *function)->text);
    if (signature.function)
      VEC_PUSH(declared, signature);
  }
  VEC_FREE(&functions);
}

static bool add_function(Circuit *circuit, Call *call, Text name, const Signatures *declared) {
  RunOptions options = {RUN_ENCRYPTED, name, .key_budget = UINT64_MAX, .control = call->control};
  VEC_FOR_EACH (signature, declared)
    if (text_is(name, signature->name))
      options.declared = *signature;
  PlannedRun planned;
  bool fit = plan_run(&planned, call->runtime, call->context, circuit->module, &options);
  if (fit && function_note(&planned.signature, "assumes_headroom") &&
      !request_flag(call->request, "allowUnproven"))
    fit = refuse_unproven(call->context, planned.signature.function->loc,
                          "with assume-headroom, this function");
  if (fit) {
    name_as_declared(planned.signature.results, options.declared.results);
    add_circuit_function(circuit, &planned);
  }
  planned_run_free(&planned);
  return fit;
}

static bool add_functions(Circuit *circuit, Call *call, const Signatures *declared) {
  OpList functions = {0};
  list_public_functions(&functions, circuit->module);
  bool done = functions.count ||
              error_at(call->context, circuit->module->loc, "there is no public function to call");
  for (uint32_t i = 0; done && i < functions.count; i++)
    done =
        add_function(circuit, call, symbol_name(call->context, functions.items[i])->text, declared);
  VEC_FREE(&functions);
  return done;
}

// A circuit composes if the passes have said so of each function that has ciphertexts.
static bool note_composition(Circuit *circuit, bool is_wanted) {
  circuit->composes = true;
  VEC_FOR_EACH (signature, &circuit->functions) {
    if (!has_ciphertexts(signature) || function_note(signature, "composable"))
      continue;
    circuit->composes = false;
    if (is_wanted)
      return op_error(circuit->context, signature->function,
                      "@%s was not compiled for composition: that needs `fhe-pipeline`, and a "
                      "source whose keys are not chosen yet",
                      signature->name);
  }
  return true;
}

static bool attach_texts(Circuit *circuit, Call *call) {
  annotate_circuit(circuit);
  Buffer text = {0};
  print_module(&text, call->context, circuit->module, NULL);
  Buffer *out = reply_attach(call->reply);
  write_circuit(out, circuit, buffer_view(&text));
  buffer_free(&text);
  if (out->length > MAX_SOURCE_BYTES)
    return error_at(call->context, 0, "the circuit's text is past the limit of %d MiB",
                    MAX_SOURCE_BYTES >> 20);
  write_interface(reply_attach(call->reply), circuit);
  describe_circuit(call->json, circuit);
  return true;
}

bool command_compile_circuit(Call *call) {
  Compilation *compilation = call->compilation;
  if (!compilation_parse(compilation))
    return false;
  if (is_interface_module(compilation->module))
    return error_at(call->context, compilation->module->loc,
                    "this is the interface of a circuit, which has no program to compile");
  Signatures declared = {0};
  peek_signatures(&declared, call->context, compilation->module);
  compilation->will_run = true;
  compilation->adjust_schedule = adjust_schedule;
  Circuit circuit = {call->context, compilation->module};
  bool done = compilation_run_passes(compilation, false) &&
              add_functions(&circuit, call, &declared) &&
              note_composition(&circuit, request_flag(call->request, "compose")) &&
              attach_texts(&circuit, call);
  circuit_free(&circuit);
  VEC_FREE(&declared);
  return done;
}
