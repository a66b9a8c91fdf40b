// Says in the program's terms why each lookup got its parameter set.
#include "passes/parameters/choice.h"

static uint32_t width_read(const TfheDemand *demand) {
  return demand->bits + (demand->factored ? 0 : tfhe_ceil_log2(MAX(demand->outputs, 1)));
}

// Each bit halves the margin, which counts for more than the noise of any input that has keys.
static bool needs_more(const KeyChoice *choice, uint32_t a, uint32_t b) {
  const TfheDemand *demands = choice->noise.demands.items;
  uint32_t left = width_read(&demands[a]), right = width_read(&demands[b]);
  return left != right ? left > right : choice->answers[a].variance > choice->answers[b].variance;
}

static void write_need(Buffer *out, Context *context, const TfheDemand *demand) {
  buffer_string(out, describe_demand(&context->arena, demand));
  out->data[0] = 'T';
  if (demand->outputs > 1)
    buffer_format(out, " of %u tables", demand->outputs);
  double results = demand->noise.bootstrapped + demand->noise.wide;
  if (results)
    buffer_format(out, " reads the noise of %.3g bootstrap%s", results, results == 1 ? "" : "s");
  else
    buffer_string(out, " reads only the noise of encryption");
}

static void write_method(Buffer *out, const KeyChoice *choice, const TfheAnswer *answer) {
  const TfheParameters *set = &choice->solution.sets[answer->set];
  buffer_format(out, ", and takes %s with k = %u, N = %u and n = %u",
                answer->by_wop ? "a WoP-PBS" : "a bootstrap", set->ring.glwe_dimension,
                tfhe_polynomial_size(set->ring), set->lwe_dimension);
  if (set->paired)
    buffer_string(out, " (two bits at a time)");
  if (answer->refinement)
    buffer_format(out, ", which spends %u%% more on reading its input precisely",
                  answer->refinement);
  if (answer->rekey.decomposition.levels)
    buffer_format(out, ". A keyswitch takes its result to dimension %u, where it meets others",
                  answer->rekey.output_dimension);
}

static Text explain_demand(Context *context, const KeyChoice *choice, uint32_t demand,
                           uint32_t neediest) {
  const NoiseReport *noise = &choice->noise;
  Buffer out = {0};
  write_need(&out, context, &noise->demands.items[demand]);
  write_method(&out, choice, &choice->answers[demand]);
  if (needs_more(choice, neediest, demand)) {
    Place place =
        place_of(&context->diagnostics, loc_position(context, noise->sites.items[neediest]->loc));
    buffer_format(&out,
                  ". It shares those keys with a more demanding lookup on line %u, since keys of "
                  "its own would not pay.",
                  place.line);
  } else {
    buffer_string(&out,
                  ". Those are the cheapest keys found that keep it within the failure bound.");
  }
  return buffer_finish(&out, &context->arena);
}

static void keep_neediest(const TfheDemand **kept, const KeyChoice *choice, uint32_t demand) {
  const TfheDemand *demands = choice->noise.demands.items;
  if (!*kept || needs_more(choice, demand, (uint32_t)(*kept - demands)))
    *kept = &demands[demand];
}

// An op may have become many lookups, and the most demanding for each set speaks for the rest.
void explain_choice(const KeyChoice *choice, Context *context) {
  const NoiseReport *noise = &choice->noise;
  const TfheDemand *demands = noise->demands.items, *of_set[TFHE_MAX_SETS] = {0};
  Map of_loc[TFHE_MAX_SETS] = {0};
  const void **keys = ARENA_ARRAY(&context->arena, const void *, noise->demands.count);
  for (uint32_t i = 0; i < noise->demands.count; i++) {
    uint32_t set = choice->answers[i].set;
    if (demands[i].kind == TFHE_DEMAND_RESULT)
      continue;
    keys[i] = integer_attr(context, context->i64, noise->sites.items[i]->loc);
    keep_neediest(&of_set[set], choice, i);
    keep_neediest((const TfheDemand **)map_entry(&of_loc[set], keys[i]), choice, i);
  }
  context->key_reasons.count = 0;
  for (uint32_t i = 0; i < noise->demands.count; i++) {
    uint32_t set = choice->answers[i].set;
    if (keys[i] && map_get(&of_loc[set], keys[i]) == &demands[i])
      VEC_PUSH(
          &context->key_reasons,
          (KeyReason){noise->sites.items[i]->loc,
                      explain_demand(context, choice, i, (uint32_t)(of_set[set] - demands)).data});
  }
  for (uint32_t set = 0; set < TFHE_MAX_SETS; set++)
    map_free(&of_loc[set]);
}
