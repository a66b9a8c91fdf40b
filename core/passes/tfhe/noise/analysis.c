// Analyses functions from the callees up, then hands their parameters' noise and their numbers of
// runs back down.
#include "passes/tfhe/noise/flow.h"

#include "dialects/func/func.h"

#include <math.h>

typedef VEC(Function *) FunctionList;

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

// What a call gives: the callee's own sources become one new source, since they run anew.
static Form form_at_call(Flow *flow, const Function *callee, Form form, const Form *arguments,
                         LoopSet loops) {
  form = form_condense(&flow->arena, form);
  Term *terms = copy_form(&flow->arena, &form);
  for (Term *term = terms; term < terms + form.count; term++)
    if (term->origin != ORIGIN_UNKNOWN)
      *term = (Term){term->origin, flow->source_count, flow->source_count, term->independent,
                     term->l1, term->l2, loops & ~DEEP_LOOPS};
  return form_substitute(&flow->arena, form, callee->unknowns.first,
                         op_body(callee->op, 0)->argument_count, arguments);
}

bool flow_through_call(Flow *flow, Op *call) {
  Function *callee = map_get(&flow->functions, called_function(flow->context, &flow->symbols, call));
  if (!callee->encrypted)
    return true;
  const Block *body = op_body(callee->op, 0);
  if (!body)
    return op_error(flow->context, call, "passes ciphertexts to or from a function without a body, "
                                         "so their noise cannot be bounded");
  VEC_PUSH(&flow->calls, (Call){call, callee, current_runs(&flow->iteration)});
  Form *arguments = ARENA_ARRAY(&flow->arena, Form, call->operand_count);
  LoopSet loops = 0;
  bool copies = false;
  for (uint32_t i = 0; i < call->operand_count; i++) {
    const Value *operand = op_operand(call, i);
    arguments[i] = fact_of(flow, operand)->form;
    copies |= fact_of(flow, operand)->copies;
    loops |= arguments[i].count ? *varies(flow, operand) : 0;
  }
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Fact *returned = fact_of(flow, op_operand(body->last, i));
    *fact_of(flow, op_result(call, i)) =
        (Fact){form_at_call(flow, callee, returned->form, arguments, loops),
               .copies = is_shaped(result_type(call, i)) && (returned->copies || copies)};
  }
  flow->source_count++;
  return true;
}

static bool is_entry(const Function *function) {
  return symbol_is_public(function->op) || !function->callers.count;
}

static void describe_arguments(Flow *flow, const Function *function) {
  const Block *body = op_body(function->op, 0);
  for (uint32_t i = 0; i < body->argument_count; i++) {
    const Value *argument = body->arguments[i];
    Form form = {0};
    if (is_ciphertext(argument) && is_entry(function))
      form = form_of_source(&flow->arena, ORIGIN_FRESH, flow->source_count++, true, 0);
    if (function->callers.count)
      form = add_unknown(flow, form);
    if (is_ciphertext(argument))
      fact_of(flow, argument)->form = form;
  }
}

// A result without an encoding cannot be decoded, and so makes no demand.
static void demand_results(Flow *flow, const Function *function) {
  Op *ret = op_body(function->op, 0)->last;
  for (uint32_t i = 0; i < ret->operand_count && ret->kind == FUNC_RETURN; i++) {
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
        .margin = encoding.modulus_count ? 0.5 / (double)encoding.moduli[encoding.residue] : 0,
        .count = ciphertext_count(value),
    };
    add_demand(flow, ret, demand, fact_of(flow, value)->form);
  }
}

static void end_span(Span *span, uint32_t end) { span->count = end - span->first; }

static bool analyze_function(Flow *flow, Function *function) {
  Block *body = op_body(function->op, 0);
  if (body->next)
    return op_error(flow->context, function->op,
                    "has ciphertexts and several blocks; noise can be bounded only through "
                    "structured control flow such as 'scf.for' and 'scf.if'");
  flow->function = function;
  function->unknowns.first = flow->unknowns.count;
  function->demands.first = flow->demand_forms.count;
  function->calls.first = flow->calls.count;
  function->work.first = flow->work.count;
  describe_arguments(flow, function);
  if (!flow_through_block(flow, body))
    return false;
  if (is_entry(function))
    demand_results(flow, function);
  end_span(&function->unknowns, flow->unknowns.count);
  end_span(&function->demands, flow->demand_forms.count);
  end_span(&function->calls, flow->calls.count);
  end_span(&function->work, flow->work.count);
  VEC_PUSH(&flow->report->functions, function->op);
  return true;
}

static TfheGroup *group_totals(NoiseReport *report, uint32_t group) {
  VEC_EXTEND_TO(&report->groups, group + 1);
  return &report->groups.items[group];
}

// Needs every caller to have been resolved.
static void resolve_function(Flow *flow, Function *function) {
  NoiseReport *report = flow->report;
  Arena *arena = &flow->arena;
  Form *values = flow->unknowns.items;
  Span own = function->unknowns;
  for (uint32_t i = own.first; i < own.first + own.count; i++)
    values[i] = form_substitute(arena, values[i], 0, flow->unknowns.count, values);
  function->runs = fmin(function->runs + is_entry(function), 1e60);

  for (uint32_t n = 0, i = function->demands.first; n < function->demands.count; n++, i++) {
    TfheDemand *demand = &report->demands.items[i];
    Form form = flow->demand_forms.items[i];
    demand->noise = form_variance(form_substitute(arena, form, 0, flow->unknowns.count, values));
    // Even a lookup that never runs needs keys.
    if (demand->kind != TFHE_DEMAND_RESULT)
      demand->count = fmax(demand->count * function->runs, 1);
  }
  for (uint32_t n = 0; n < function->calls.count; n++) {
    const Call *call = &flow->calls.items[function->calls.first + n];
    call->callee->runs += call->runs * function->runs;
    for (uint32_t i = 0; i < call->call->operand_count; i++) {
      Form passed = fact_of(flow, op_operand(call->call, i))->form;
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

typedef struct {
  Flow *flow;
  FunctionList all;
} CallGraph;

static Function *function_for(CallGraph *graph, Op *op) {
  void **entry = map_entry(&graph->flow->functions, op);
  if (!*entry) {
    Function *function = ARENA_NEW(&graph->flow->arena, Function);
    *function = (Function){op, .encrypted = has_ciphertexts(func_type(op))};
    *entry = function;
    VEC_PUSH(&graph->all, function);
  }
  return *entry;
}

static WalkResult survey_op(Op *op, void *data) {
  CallGraph *graph = data;
  Flow *flow = graph->flow;
  for (uint32_t i = 0; i < op->result_count; i++)
    flow->function->encrypted |= is_ciphertext(op_result(op, i));
  Op *callee = called_function(flow->context, &flow->symbols, op);
  if (callee) {
    Function *function = function_for(graph, callee);
    VEC_PUSH(&function->callers, flow->function);
  }
  return WALK_ADVANCE;
}

static WalkResult survey_function(Op *op, void *data) {
  CallGraph *graph = data;
  if (!op_has_trait(op, FUNCTION))
    return WALK_ADVANCE;
  graph->flow->function = function_for(graph, op);
  walk_pre_order(op, survey_op, graph);
  return WALK_SKIP;
}

// The functions that handle ciphertexts, callees first. False if they are recursive.
static bool order_functions(CallGraph *graph, FunctionList *order) {
  FunctionList encrypted = {0};
  VEC_FOR_EACH(function, &graph->all)
    if ((*function)->encrypted)
      VEC_PUSH(&encrypted, *function);
  for (uint32_t i = 0; i < encrypted.count; i++)
    VEC_FOR_EACH(caller, &encrypted.items[i]->callers) {
      if (!(*caller)->encrypted)
        VEC_PUSH(&encrypted, *caller);
      (*caller)->encrypted = true;
      (*caller)->unfinished_callees++;
    }
  VEC_FOR_EACH(function, &encrypted)
    if (!(*function)->unfinished_callees)
      VEC_PUSH(order, *function);
  for (uint32_t i = 0; i < order->count; i++)
    VEC_FOR_EACH(caller, &order->items[i]->callers)
      if (!--(*caller)->unfinished_callees)
        VEC_PUSH(order, *caller);
  const Function *recursive = NULL;
  VEC_FOR_EACH(function, &encrypted)
    if ((*function)->unfinished_callees && (*function)->callers.count)
      recursive = *function;
  VEC_FREE(&encrypted);
  return !recursive || op_error(graph->flow->context, recursive->op,
                                "leads to recursion on ciphertexts, whose noise cannot be "
                                "bounded; write it as an 'scf.for'");
}

static bool analyze_functions(Flow *flow, Op *root) {
  CallGraph graph = {flow};
  FunctionList order = {0};
  walk_pre_order(root, survey_function, &graph);
  bool succeeded = order_functions(&graph, &order);
  for (uint32_t i = 0; i < order.count && succeeded; i++)
    succeeded = !op_body(order.items[i]->op, 0) || analyze_function(flow, order.items[i]);
  for (uint32_t i = order.count; i-- && succeeded;)
    if (op_body(order.items[i]->op, 0))
      resolve_function(flow, order.items[i]);
  VEC_FOR_EACH(function, &graph.all)
    VEC_FREE(&(*function)->callers);
  VEC_FREE(&graph.all);
  VEC_FREE(&order);
  return succeeded;
}

bool analyze_noise(NoiseReport *report, Context *context, Op *root, NoiseOptions options) {
  *report = (NoiseReport){0};
  Flow flow = {context, options, report};
  flow.facts = allocate_zeroed(context->value_count + UINT64_C(1), sizeof(Fact));
  flow.iteration.varies = allocate_zeroed(context->value_count + UINT64_C(1), sizeof(LoopSet));
  flow.weights = (Weights){&flow.arena, &flow.iteration};
  bool succeeded =
      find_key_groups(&report->keys, context, &flow.symbols, root) && analyze_functions(&flow, root);
  VEC_EXTEND_TO(&report->groups, MAX(report->keys.count, 1));

  free(flow.facts);
  free(flow.iteration.varies);
  VEC_FREE(&flow.iteration.open);
  VEC_FREE(&flow.unknowns);
  VEC_FREE(&flow.demand_forms);
  VEC_FREE(&flow.calls);
  VEC_FREE(&flow.work);
  map_free(&flow.weights.norms);
  map_free(&flow.functions);
  symbol_tables_free(&flow.symbols);
  arena_free(&flow.arena);
  return succeeded;
}

void noise_report_free(NoiseReport *report) {
  key_groups_free(&report->keys);
  VEC_FREE(&report->demands);
  VEC_FREE(&report->sites);
  VEC_FREE(&report->groups);
  VEC_FREE(&report->functions);
  VEC_FREE(&report->assumed_loops);
}
