// The data flow of one function, as nodes that name their inputs.
#include "dialects/scf/scf.h"
#include "driver/commands.h"
#include "driver/report.h"
#include "ir/spelling.h"

// Past this a drawing says nothing, and takes long to lay out.
enum { MAX_NODES = 1000 };

typedef struct {
  Call *call;
  Op *function;
  uint32_t count;
} Graph;

// Ops and values are numbered apart, so a block argument's node takes its id negated.
static int64_t node_of(const Value *value) {
  return value->op ? value->op->id : -(int64_t)value->id;
}

static bool is_parallel_loop(const Op *op) {
  return op->kind == SCF_FORALL || op->kind == SCF_PARALLEL ||
         (op->kind == SCF_FOR && op_integer(op, "parallel", 0));
}

static bool begin_node(Graph *graph, int64_t id, const Op *parent, const Value *value) {
  if (graph->count++ >= MAX_NODES)
    return false;
  Json *json = graph->call->json;
  json_begin_object(json, NULL);
  json_integer(json, "id", id);
  if (parent != graph->function)
    json_integer(json, "parent", parent->id);
  if (value) {
    json_text(json, "value", value->name);
    json_string(json, "type", type_text(graph->call->context, value->type));
  }
  return true;
}

static void write_arguments(Graph *graph, const Op *op) {
  Json *json = graph->call->json;
  for (uint32_t region = 0; region < op->region_count; region++)
    FOR_EACH_BLOCK (block, &op->regions[region])
      for (uint32_t i = 0; i < block->argument_count; i++)
        if (begin_node(graph, node_of(block->arguments[i]), op, block->arguments[i])) {
          json_string(json, "name", "argument");
          json_begin_array(json, "inputs");
          json_end_array(json);
          json_end_object(json);
        }
}

static WalkResult write_node(Op *op, void *data) {
  Graph *graph = data;
  Json *json = graph->call->json;
  if (op != graph->function &&
      begin_node(graph, op->id, op_parent(op), op->result_count ? op_result(op, 0) : NULL)) {
    json_text(json, "name", op->info->name->text);
    json_bool(json, "bootstraps", op_has_trait(op, BOOTSTRAPS));
    json_bool(json, "parallel", is_parallel_loop(op));
    json_bool(json, "constant", op_has_trait(op, CONSTANT));
    json_begin_array(json, "inputs");
    for (uint32_t i = 0; i < op->operand_count; i++)
      json_integer(json, NULL, node_of(op_operand(op, i)));
    json_end_array(json);
    json_end_object(json);
  }
  write_arguments(graph, op);
  return WALK_ADVANCE;
}

static WalkResult list_function(Op *op, void *data) {
  Graph *graph = data;
  const Attr *name = op_attr(op, "sym_name");
  if (!op_has_trait(op, FUNCTION) || !name || !op->region_count || !op_body(op, 0))
    return WALK_ADVANCE;
  if (graph->count++ < MAX_NODES)
    json_text(graph->call->json, NULL, name->bytes);
  if (!graph->function || text_equal(name->bytes, request_text(graph->call->request, "function")))
    graph->function = op;
  return WALK_SKIP;
}

bool command_graph(Call *call) {
  if (!seek_to_requested(call))
    return false;
  Graph graph = {call};
  json_begin_array(call->json, "functions");
  walk_pre_order(call->compilation->module, list_function, &graph);
  json_end_array(call->json);
  if (graph.function)
    json_text(call->json, "function", op_attr(graph.function, "sym_name")->bytes);
  else
    graph.function = call->compilation->module;
  graph.count = 0;
  json_begin_array(call->json, "nodes");
  walk_pre_order(graph.function, write_node, &graph);
  json_end_array(call->json);
  json_integer(call->json, "omitted", graph.count - MIN(graph.count, MAX_NODES));
  return true;
}
