// Ancestry: which ops came from which. Clones and replacements are noted as they happen; the rest
// is read from a step's journal when it closes.
#include "rewrite/engine.h"

// A producer whose value the new ops did without has been absorbed, as a folded constant is.
static void add_absorbed_producers(Engine *engine, const Op *root, Op *heir) {
  const Op *previous = NULL;
  for (uint32_t i = 0; i < root->operand_count; i++) {
    const Value *operand = op_operand(root, i);
    Op *producer = operand->op;
    if (!producer || producer == previous || op_is_dead(producer))
      continue;
    if (!operand->uses || (engine->step.kind == STEP_FOLD && op_has_trait(producer, CONSTANT)))
      add_descent(engine, producer, heir);
    previous = producer;
  }
}

void record_lineage(Engine *engine) {
  Op *root = engine->step.root, *heir = NULL;
  if (!root)
    return;
  const Entry *first = engine->journal.items + engine->step_start;
  const Entry *end = engine->journal.items + engine->journal.count;
  for (const Entry *entry = first; entry < end; entry++) {
    if (entry->kind != ENTRY_BIRTH || op_is_dead(entry->op) || entry->op->kind == BUILTIN_CAST)
      continue;
    // The last one that stands outside the others is taken for the one that gives the result.
    if (!heir || !op_parent(entry->op) || !is_new_in_step(engine, op_parent(entry->op)))
      heir = entry->op;
    add_descent(engine, root, entry->op);
  }
  if (!heir)
    return;
  for (const Entry *entry = first; entry < end; entry++)
    if (entry->kind == ENTRY_DEATH && !entry->indirect && entry->op != root &&
        !is_new_in_step(engine, entry->op) && !op_has_trait(entry->op, TERMINATOR))
      add_descent(engine, entry->op, heir);
  if (op_is_dead(root))
    add_absorbed_producers(engine, root, heir);
}

// Descents are chained by op, in both directions. A link is an index plus one, or 0 at the end.
typedef enum { TO_ORIGINS, TO_HEIRS } Direction;

typedef struct {
  Lifetime lifetime;
  uint32_t first_link[2];
} OpHistory;

struct RecordIndex {
  OpHistory *ops; // by id
  uint32_t op_count;
  uint32_t (*next_link)[2]; // by descent
};

static Op *far_end(const Descent *descent, Direction direction) {
  return direction == TO_ORIGINS ? descent->from : descent->to;
}

static void index_lifetimes(const Engine *engine, RecordIndex *index) {
  for (uint32_t id = 0; id < index->op_count; id++)
    index->ops[id].lifetime = (Lifetime){NO_INDEX, NO_INDEX};
  uint32_t position = 0;
  for (uint32_t step = 0; step < engine->record.steps.count; step++)
    for (; position < engine->record.steps.items[step].journal_end; position++) {
      const Entry *entry = &engine->journal.items[position];
      if (entry->kind == ENTRY_BIRTH)
        index->ops[entry->op->id].lifetime.created = step;
      else if (entry->kind == ENTRY_DEATH)
        index->ops[entry->op->id].lifetime.erased = step;
    }
}

static const RecordIndex *record_index(Engine *engine) {
  if (engine->index)
    return engine->index;
  RecordIndex *index = engine->index = allocate_zeroed(1, sizeof(RecordIndex));
  index->op_count = engine->rw.context->op_count + 1;
  index->ops = allocate_zeroed(index->op_count, sizeof(OpHistory));
  index->next_link = allocate(engine->record.lineage.count + 1, sizeof *index->next_link);
  index_lifetimes(engine, index);
  for (uint32_t i = engine->record.lineage.count; i-- > 0;)
    for (Direction direction = TO_ORIGINS; direction <= TO_HEIRS; direction++) {
      const Op *near = far_end(&engine->record.lineage.items[i], !direction);
      index->next_link[i][direction] = index->ops[near->id].first_link[direction];
      index->ops[near->id].first_link[direction] = i + 1;
    }
  return index;
}

void record_index_free(RecordIndex *index) {
  if (!index)
    return;
  free(index->ops);
  free(index->next_link);
  free(index);
}

Lifetime op_lifetime(Rewriter *rw, const Op *op) {
  const RecordIndex *index = record_index(engine_of(rw));
  return op->id < index->op_count ? index->ops[op->id].lifetime : (Lifetime){NO_INDEX, NO_INDEX};
}

typedef struct {
  const Record *record;
  const RecordIndex *index;
  Direction direction;
  DescentList *out;
  uint64_t end; // the count at which `out` is full
  Map expanded; // of ops
} Trace;

// What an op absorbed after it gave rise to another is no origin of that other, so a path follows
// time: `step` is that of the descent which led here.
static void expand(Trace *trace, const Op *op, uint32_t step) {
  void **expanded = map_entry(&trace->expanded, op);
  if (*expanded || op->id >= trace->index->op_count)
    return;
  *expanded = trace;
  Direction direction = trace->direction;
  uint32_t first = trace->out->count;
  for (uint32_t link = trace->index->ops[op->id].first_link[direction];
       link && trace->out->count < trace->end;
       link = trace->index->next_link[link - 1][direction]) {
    Descent descent = trace->record->lineage.items[link - 1];
    bool is_repeat = trace->out->count > first && VEC_LAST(trace->out).from == descent.from &&
                     VEC_LAST(trace->out).to == descent.to;
    if (!is_repeat && (direction == TO_ORIGINS ? descent.step <= step : descent.step >= step))
      VEC_PUSH(trace->out, descent);
  }
}

static void trace_from(Rewriter *rw, const Op *op, Direction direction, uint32_t limit,
                       DescentList *out) {
  Engine *engine = engine_of(rw);
  Trace trace = {&engine->record, record_index(engine), direction, out,
                 (uint64_t)out->count + limit};
  uint32_t next = out->count;
  expand(&trace, op, direction == TO_ORIGINS ? NO_INDEX : 0);
  for (; next < out->count; next++)
    expand(&trace, far_end(&out->items[next], direction), out->items[next].step);
  map_free(&trace.expanded);
}

void trace_origins(Rewriter *rw, const Op *op, uint32_t limit, DescentList *out) {
  trace_from(rw, op, TO_ORIGINS, limit, out);
}

void trace_heirs(Rewriter *rw, const Op *op, uint32_t limit, DescentList *out) {
  trace_from(rw, op, TO_HEIRS, limit, out);
}
