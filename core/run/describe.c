// Writes a plan or a finished run as JSON.
#include "run/line_costs.h"
#include "run/run.h"
#include "tfhe/model/cost.h"

static void describe_key(Json *json, const TfheKeySpec *spec, bool cached) {
  static const char *const kinds[] = {[TFHE_KEYSWITCH_KEY] = "keyswitch",
                                      [TFHE_BOOTSTRAP_KEY] = "bootstrap",
                                      [TFHE_PACKING_KEY] = "packing",
                                      [TFHE_PAIRED_BOOTSTRAP_KEY] = "bootstrap"};
  json_begin_object(json, NULL);
  json_string(json, "kind", kinds[spec->kind]);
  json_integer(json, "bytes", (int64_t)tfhe_key_bytes(spec));
  json_bool(json, "cached", cached);
  json_integer(json, "inputDimension", spec->input_dimension);
  json_integer(json, "outputDimension", spec->output_dimension);
  if (spec->kind != TFHE_KEYSWITCH_KEY) {
    json_integer(json, "glweDimension", spec->ring.glwe_dimension);
    json_integer(json, "polynomialSize", tfhe_polynomial_size(spec->ring));
  }
  if (tfhe_is_bootstrap_key(spec))
    json_bool(json, "paired", tfhe_is_paired(spec));
  json_integer(json, "levels", spec->decomposition.levels);
  json_integer(json, "baseLog", spec->decomposition.base_log);
  json_end_object(json);
}

void describe_plan(Json *json, const PlannedRun *planned, const Client *client) {
  const RunPlan *plan = &planned->plan;
  Cost cost = plan->functions.items[0]->cost;
  double keygen_ms = 0;
  json_begin_object(json, "plan");
  json_string(json, "mode", run_mode_names[planned->mode]);
  json_begin_array(json, "keys");
  VEC_FOR_EACH (spec, &plan->keys) {
    bool cached = key_cache_find(&planned->runtime->keys, spec, &client->key_seed);
    describe_key(json, spec, cached);
    if (!cached && plan->mode == RUN_ENCRYPTED)
      keygen_ms += tfhe_keygen_ms(spec) / plan->threads;
  }
  json_end_array(json);
  json_integer(json, "keyBytes", (int64_t)planned->key_bytes);
  json_number(json, "bootstraps", cost.bootstraps);
  json_bool(json, "exact", !cost.inexact && !cost.open_ended);
  json_number(json, "failureProbability", planned->failure_probability);
  json_number(json, "estimatedKeygenMs", keygen_ms);
  json_number(json, "estimatedEvalMs", cost.elapsed_ms);
  describe_line_costs(json, plan);
  json_end_object(json);
}

void describe_work(Json *json, const PlannedRun *planned, const Evaluation *evaluation) {
  json_integer(json, "bootstraps", (int64_t)evaluation->bootstraps);
  json_integer(json, "keyswitches", (int64_t)evaluation->keyswitches);
  json_integer(json, "threads", planned->plan.threads);
  json_integer(json, "workersUsed", evaluation->workers_used);
  json_number(json, "failureProbability", planned->failure_probability);
}

static void describe_stats(Json *json, const Run *run, bool seeded) {
  const PlannedRun *planned = &run->planned;
  bool encrypted = planned->plan.mode == RUN_ENCRYPTED;
  json_begin_object(json, "stats");
  json_string(json, "mode", run_mode_names[planned->mode]);
  describe_work(json, planned, &run->evaluation);
  json_integer(json, "keyBytes", encrypted ? (int64_t)planned->key_bytes : 0);
  json_bool(json, "keysReused", encrypted && planned->plan.keys.count && !run->keys.generated);
  json_number(json, "keygenMs", run->keys.generated ? run->keygen_ms : 0);
  json_number(json, "encryptMs", run->encrypt_ms);
  json_number(json, "evalMs", run->eval_ms);
  json_number(json, "decryptMs", run->decrypt_ms);
  json_bool(json, "seeded", seeded);
  json_end_object(json);
}

static void describe_written(Json *json, const Run *run) {
  const Signature *signature = &run->planned.signature;
  json_begin_array(json, "written");
  for (uint32_t i = signature->results.count; i < signature->outcomes.count; i++) {
    Port *port = &signature->outcomes.items[i];
    const Port *argument = &signature->arguments.items[port->number];
    if (!memchr(run->evaluation.written + argument->first, true, argument->value_count))
      continue;
    json_begin_object(json, NULL);
    json_integer(json, "argument", port->number);
    json_text(json, "name", argument->name);
    write_plain(json, "value", port, &run->outputs[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

void describe_run(Json *json, const Run *run, const RunOptions *options) {
  write_plains(json, "outputs", run->planned.signature.results, run->outputs);
  describe_written(json, run);
  json_text(json, "trace", buffer_view(&run->evaluation.trace));
  describe_stats(json, run, options->seed.length != 0);
  if (options->probes)
    probes_write(&run->probes, run->planned.plan.context, json);
  if (options->timeline)
    timeline_write(&run->evaluation.timeline, json);
}
