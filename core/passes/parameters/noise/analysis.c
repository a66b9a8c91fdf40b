// Analyses functions from the callees up, then hands their parameters' noise and their numbers of
// runs back down.
#include "passes/parameters/noise/composition.h"
#include "passes/parameters/noise/replay.h"

#include <math.h>

// The visits of ops that any program may spend on replays. Each of its own ops allows some more.
enum { REPLAY_BUDGET = 1 << 18 };

static FunctionNoise *function_of(const Flow *flow, const CallNode *node) {
  return &flow->functions[node - flow->graph.nodes.items];
}

static WalkResult stop_at_ciphertext(Op *op, void *data) {
  Flow *flow = data;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (is_ciphertext(op_result(op, i)))
      return WALK_STOP;
  const CallNode *callee = op_has_trait(op, CALL) ? callee_of(&flow->graph, op) : NULL;
  return callee && function_of(flow, callee)->encrypted ? WALK_STOP : WALK_ADVANCE;
}

bool makes_ciphertexts(Flow *flow, Op *op) { return !walk_pre_order(op, stop_at_ciphertext, flow); }

Form add_unknown(Flow *flow, Form value) {
  VEC_PUSH(&flow->unknowns, value);
  return form_of_source(&flow->arena, ORIGIN_UNKNOWN, flow->unknowns.count - 1, true, 0);
}

static bool has_ciphertexts(const Type *function) {
  for (uint32_t i = 0; i < function->member_count; i++)
    if (is_glwe(element_type(function->members[i])))
      return true;
  return false;
}

// What the forms of one call's results depend on.
typedef struct {
  CallSite site;
  uint32_t source;
  LoopSet loops; // over which an argument changes
  bool copies;   // an argument may hold copies of a ciphertext
} CallFacts;

// Returns the form of a call's result, from the form that the callee returns. The callee's own
// sources become one new source, since each call runs them anew. If the call is given copies of a
// ciphertext, the callee's bootstraps may repeat each other, and so do not count as independent.
static Form form_at_call(Flow *flow, const CallFacts *call, Form form) {
  const FunctionNoise *callee = call->site.callee;
  form = form_condense(&flow->arena, form);
  NoiseTerm *terms = copy_form(&flow->arena, &form);
  for (NoiseTerm *term = terms; term < terms + form.count; term++)
    if (term->origin != ORIGIN_UNKNOWN)
      *term = (NoiseTerm){term->origin,
                          call->source,
                          call->source,
                          term->independent && !call->copies,
                          term->added,
                          term->l1,
                          call->copies ? term->l1 : term->l2,
                          call->loops & ~DEEP_LOOPS,
                          .strangers = term->strangers};
  return form_substitute(&flow->arena, form, callee->unknowns.first,
                         op_body(callee->op, 0)->argument_count, call->site.arguments);
}

static Fact fact_at_call(Flow *flow, const CallFacts *call, const Fact *returned) {
  if (!returned->cases.count)
    return (Fact){form_at_call(flow, call, returned->form)};
  Cases cases = {0};
  for (uint32_t i = 0; i < returned->cases.count; i++)
    cases = cases_with(&flow->arena, cases, form_at_call(flow, call, returned->cases.forms[i]));
  return (Fact){cases_join(&flow->arena, cases), .cases = cases.count > 1 ? cases : (Cases){0}};
}

bool flow_through_call(Flow *flow, Op *call) {
  const CallNode *node = callee_of(&flow->graph, call);
  FunctionNoise *callee = node ? function_of(flow, node) : NULL;
  if (!(callee && callee->analysed) && makes_ciphertexts(flow, call))
    return op_error(flow->context, call, "%s, so the noise of its results cannot be bounded",
                    callee ? "is recursive" : "calls a function without a body");
  if (!callee || !callee->analysed || !callee->encrypted)
    return true;
  const Block *body = op_body(callee->op, 0);
  Form *arguments = ARENA_ARRAY(&flow->arena, Form, call->operand_count);
  CallFacts facts = {{call, callee, current_runs(&flow->iteration), arguments},
                     noise_source_of(flow, call)};
  VEC_PUSH(&flow->calls, facts.site);
  for (uint32_t i = 0; i < call->operand_count; i++) {
    const Value *operand = op_operand(call, i);
    arguments[i] = fact_of(flow, operand)->form;
    facts.copies |= fact_of(flow, operand)->copies;
    facts.loops |= arguments[i].count ? *varies(flow, operand) : 0;
  }
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Fact *returned = fact_of(flow, op_operand(body->last, i));
    Fact *result = fact_of(flow, op_result(call, i));
    *result = fact_at_call(flow, &facts, returned);
    result->copies = is_shaped(result_type(call, i)) && (returned->copies || facts.copies);
  }
  return true;
}

static bool is_entry(const FunctionNoise *function) {
  return symbol_is_public(function->op) || !function->is_called;
}

static void describe_arguments(Flow *flow, const FunctionNoise *function) {
  const Block *body = op_body(function->op, 0);
  for (uint32_t i = 0; i < body->argument_count; i++) {
    const Value *argument = body->arguments[i];
    Form form = {0};
    bool may_be_result = is_composable_port(function->op, FUNC_ARGUMENTS, i);
    if (is_ciphertext(argument) && is_entry(function))
      form = form_of_source(&flow->arena, may_be_result ? ORIGIN_PORT : ORIGIN_FRESH,
                            flow->source_count++, !may_be_result, 0);
    if (function->is_called)
      form = add_unknown(flow, form);
    if (is_ciphertext(argument))
      fact_of(flow, argument)->form = form;
  }
}

// A result without an encoding cannot be decoded, and so makes no demand.
static void demand_results(Flow *flow, const FunctionNoise *function) {
  Op *ret = op_body(function->op, 0)->last;
  for (uint32_t i = 0; i < ret->operand_count; i++) {
    const Value *value = op_operand(ret, i);
    const Attr *attr = dictionary_get(func_attrs_at(function->op, FUNC_RESULTS, i), TFHE_ENCODING);
    if (!is_ciphertext(value) || !attr || attr->def != &tfhe_encoding_def)
      continue;
    Encoding encoding = {0};
    attr->def->encoding(attr, &encoding);
    TfheDemand demand = {
        .kind = TFHE_DEMAND_RESULT,
        .from = group_of(&flow->report->keys, value),
        .bits = encoding.width,
        .margin = encoding_is_crt(&encoding)
                      ? residue_margin(encoding.crt.basis.moduli[encoding.crt.residue])
                      : 0,
        .count = most_ciphertexts(value),
    };
    if (is_composable_port(function->op, FUNC_RESULTS, i))
      VEC_PUSH(&flow->composable_results, (ComposableResult){flow->report->demands.count, i});
    add_demand(flow, ret, demand, fact_of(flow, value));
  }
}

static void end_span(Span *span, uint32_t end) { span->count = end - span->first; }

static bool analyze_function(Flow *flow, FunctionNoise *function) {
  Block *body = op_body(function->op, 0);
  if (body->next || !op_has_trait(body->last, RETURNS))
    return op_error(flow->context, function->op,
                    "has ciphertexts and several blocks; noise can be bounded only through "
                    "structured control flow such as 'scf.for' and 'scf.if'");
  function->unknowns.first = flow->unknowns.count;
  function->demands.first = flow->report->demands.count;
  function->demanded_forms.first = flow->demanded_forms.count;
  function->calls.first = flow->calls.count;
  function->work.first = flow->work.count;
  describe_arguments(flow, function);
  if (!flow_through_block(flow, body))
    return false;
  if (is_entry(function))
    demand_results(flow, function);
  end_span(&function->unknowns, flow->unknowns.count);
  end_span(&function->demands, flow->report->demands.count);
  end_span(&function->demanded_forms, flow->demanded_forms.count);
  end_span(&function->calls, flow->calls.count);
  end_span(&function->work, flow->work.count);
  VEC_PUSH(&flow->report->functions, function->op);
  return true;
}

static TfheGroup *group_totals(NoiseReport *report, uint32_t group) {
  VEC_EXTEND_TO(&report->groups, group + 1);
  return &report->groups.items[group];
}

// Replaces the function's unknowns by what they stand for, and passes its arguments' noise and its
// number of runs on to its callees. Every caller must have been resolved before.
static void resolve_function(Flow *flow, FunctionNoise *function, Form *demand_forms) {
  NoiseReport *report = flow->report;
  Arena *arena = &flow->arena;
  Form *values = flow->unknowns.items;
  Span own = function->unknowns;
  for (uint32_t i = own.first; i < own.first + own.count; i++)
    values[i] = form_substitute(arena, values[i], 0, flow->unknowns.count, values);
  function->runs = fmin(function->runs + is_entry(function), 1e60);

  for (uint32_t n = 0; n < function->demanded_forms.count; n++) {
    DemandedForm read = flow->demanded_forms.items[function->demanded_forms.first + n];
    demand_forms[read.demand] =
        form_join(arena, demand_forms[read.demand],
                  form_substitute(arena, read.form, 0, flow->unknowns.count, values));
  }
  for (uint32_t n = 0; n < function->demands.count; n++) {
    TfheDemand *demand = &report->demands.items[function->demands.first + n];
    // Even a lookup that never runs needs keys.
    if (demand->kind != TFHE_DEMAND_RESULT)
      demand->count = fmax(demand->count * function->runs, 1);
  }
  for (uint32_t n = 0; n < function->calls.count; n++) {
    const CallSite *call = &flow->calls.items[function->calls.first + n];
    call->callee->runs += call->runs * function->runs;
    for (uint32_t i = 0; i < call->call->operand_count; i++) {
      Form passed = call->arguments[i];
      Form *parameter = &values[call->callee->unknowns.first + i];
      *parameter = form_join(arena, *parameter,
                             form_substitute(arena, passed, 0, flow->unknowns.count, values));
    }
  }
  for (uint32_t n = 0; n < function->work.count; n++) {
    const Work *work = &flow->work.items[function->work.first + n];
    group_totals(report, work->group)->leveled_ops += work->count * function->runs;
  }
  const Block *body = op_body(function->op, 0);
  for (uint32_t i = 0; i < body->argument_count && is_entry(function); i++)
    if (is_ciphertext(body->arguments[i]))
      group_totals(report, group_of(&report->keys, body->arguments[i]))->encryptions +=
          ciphertext_count(body->arguments[i]);
}

static bool analyze_functions(Flow *flow) {
  const CallGraph *graph = &flow->graph;
  VEC_FOR_EACH (entry, &graph->callees_first) {
    Op *op = (*entry)->func;
    FunctionNoise *function = function_of(flow, *entry);
    *function = (FunctionNoise){op, .is_called = (*entry)->use_count};
    function->encrypted = has_ciphertexts(func_type(op)) || makes_ciphertexts(flow, op);
    if (function->encrypted && !analyze_function(flow, function))
      return false;
    function->analysed = true;
  }
  NoiseReport *report = flow->report;
  Form *demand_forms = ARENA_ARRAY(&flow->arena, Form, report->demands.count);
  bool composes = false;
  for (uint32_t i = graph->callees_first.count; i--;) {
    FunctionNoise *function = function_of(flow, graph->callees_first.items[i]);
    if (function->encrypted)
      resolve_function(flow, function, demand_forms);
    composes |= has_composable_argument(function->op);
  }
  if (composes && !feed_results_back(flow, demand_forms))
    return false;
  for (uint32_t i = 0; i < report->demands.count; i++) {
    report->demands.items[i].noise = form_variance(demand_forms[i]);
    form_name_writers(demand_forms[i], report->demands.items[i].parts);
  }
  return true;
}

bool analyze_noise(NoiseReport *report, Context *context, Op *root, NoiseOptions options) {
  *report = (NoiseReport){0};
  Flow flow = {context, options, report, .budget = REPLAY_BUDGET};
  flow.facts = allocate_zeroed(context->value_count + UINT64_C(1), sizeof(Fact));
  flow.iteration.varies = allocate_zeroed(context->value_count + UINT64_C(1), sizeof(LoopSet));
  flow.weights = (Weights){context, &flow.arena, &flow.iteration};
  call_graph_build(&flow.graph, context, root);
  flow.functions = ARENA_ARRAY(&flow.arena, FunctionNoise, flow.graph.nodes.count);
  bool succeeded =
      find_key_groups(&report->keys, context, &flow.graph, root) && analyze_functions(&flow);
  VEC_EXTEND_TO(&report->groups, MAX(report->keys.count, 1));

  free(flow.facts);
  free(flow.iteration.varies);
  VEC_FREE(&flow.iteration.open);
  VEC_FREE(&flow.unknowns);
  VEC_FREE(&flow.demanded_forms);
  map_free(&flow.demand_of);
  VEC_FREE(&flow.composable_results);
  end_replays(&flow);
  VEC_FREE(&flow.written_cells);
  VEC_FREE(&flow.calls);
  VEC_FREE(&flow.work);
  call_graph_free(&flow.graph);
  arena_free(&flow.arena);
  return succeeded;
}

void noise_report_free(NoiseReport *report) {
  key_groups_free(&report->keys);
  VEC_FREE(&report->demands);
  VEC_FREE(&report->sites);
  VEC_FREE(&report->groups);
  VEC_FREE(&report->functions);
  VEC_FREE(&report->unbounded_loops);
  VEC_FREE(&report->assumed_loops);
  VEC_FREE(&report->refreshes);
}
