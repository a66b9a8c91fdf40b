// "Check passes": runs the inputs in the clear after every pass, then bisects the first pass that
// changes the answer down to one rewrite.
#include "driver/commands.h"
#include "ir/verifier.h"

// Of states that cannot run, how many to step over on each side of a midpoint before giving up.
enum { MAX_SKIPPED = 64 };

// A state that does not verify, or has ops with no meaning yet, has no answer. A run-time error is
// an answer, and one that differs from any result.
typedef struct {
  bool exists;
  Text outputs;        // JSON; empty after an error
  const char *message; // of the error, or why there is no answer
} Answer;

// `run_module` begins with the outputs, an array that holds no bracket inside a string.
static Text outputs_in(const Buffer *json) {
  Text outputs = {memchr(json->data, '[', json->length), 0};
  for (uint32_t depth = 0; !outputs.length || depth; outputs.length++)
    depth += (outputs.data[outputs.length] == '[') - (outputs.data[outputs.length] == ']');
  return outputs;
}

static Answer answer_after(Call *call, Arena *arena, uint32_t steps) {
  Context *context = call->context;
  Op *module = call->compilation->module;
  RunOptions options = run_options(call, RUN_CLEAR);
  uint32_t earlier = context->diagnostics.reported.count;
  Json plan = {0}, result = {0};
  Answer answer = {0};
  seek_to_step(call->compilation->rewriter, steps);
  answer.exists =
      verify(context, module) && plan_run(call->engine, context, module, &options, &plan);
  if (answer.exists && run_module(call->engine, context, module, &options, &result))
    answer.outputs = text_copy(arena, outputs_in(&result.buffer));
  for (uint32_t i = context->diagnostics.reported.count; i > earlier; i--)
    if (context->diagnostics.reported.items[i - 1]->severity == SEVERITY_ERROR)
      answer.message = context->diagnostics.reported.items[i - 1]->message;
  diagnostics_truncate(&context->diagnostics, earlier);
  buffer_free(&plan.buffer);
  buffer_free(&result.buffer);
  return answer;
}

static void write_answer(Json *json, Answer answer) {
  if (answer.outputs.length)
    buffer_text(json_raw(json, "outputs"), answer.outputs);
  json_string(json, "message", answer.message);
}

typedef struct {
  uint32_t good, bad; // numbers of steps after which the answer is right, and wrong
  Answer wrong;
} Bracket;

// Narrows the bracket at the runnable state nearest its middle. False if there is none.
static bool narrow(Call *call, Arena *arena, Text expected, Bracket *bracket) {
  uint32_t middle = bracket->good + (bracket->bad - bracket->good) / 2;
  for (uint32_t i = 0; i < 2 * MAX_SKIPPED && !control_cancelled(call->control); i++) {
    uint32_t steps = i % 2 ? middle + (i + 1) / 2 : middle - i / 2;
    if (steps <= bracket->good || steps >= bracket->bad)
      continue;
    Answer answer = answer_after(call, arena, steps);
    if (!answer.exists)
      continue;
    if (text_equal(answer.outputs, expected))
      bracket->good = steps;
    else
      *bracket = (Bracket){bracket->good, steps, answer};
    return true;
  }
  return false;
}

static void write_culprit(Call *call, Arena *arena, Text expected, Bracket bracket) {
  while (narrow(call, arena, expected, &bracket))
    continue;
  json_begin_object(call->json, "culprit");
  write_step_reference(call, bracket.bad - 1);
  json_integer(call->json, "suspects", bracket.bad - bracket.good);
  write_answer(call->json, bracket.wrong);
  json_end_object(call->json);
}

bool command_check(Call *call) {
  const Record *record = rewriter_record(call->compilation->rewriter);
  Arena arena = {0};
  Text expected = {0};
  Bracket bracket = {0};
  Answer answer = {0};
  json_begin_array(call->json, "stages");
  for (uint32_t stage = 0; stage <= record->passes.count; stage++) {
    Span steps = stage ? record->passes.items[stage - 1].steps : (Span){0};
    if (!stage || steps.count)
      answer = answer_after(call, &arena, steps.first + steps.count);
    if (!expected.length)
      expected = answer.outputs;
    bool compared = answer.exists && expected.length;
    bool same = compared && text_equal(answer.outputs, expected);
    if (same && !bracket.bad)
      bracket.good = steps.first + steps.count;
    else if (compared && !same && !bracket.bad)
      bracket = (Bracket){bracket.good, steps.first + steps.count, answer};
    json_begin_object(call->json, NULL);
    json_string(call->json, "verdict", same ? "same" : compared ? "differs" : "cannot-run");
    write_answer(call->json, answer);
    json_end_object(call->json);
  }
  json_end_array(call->json);
  if (bracket.bad)
    write_culprit(call, &arena, expected, bracket);
  arena_free(&arena);
  return !control_cancelled(call->control) || error_at(call->context, 0, "the check was cancelled");
}
