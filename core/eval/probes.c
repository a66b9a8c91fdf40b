#include "eval/probes.h"

#include "tfhe/parameters.h"

#include <math.h>

enum { MAX_SAMPLES = 16 };

typedef struct {
  uint64_t position, value;
  double noise;
} Sample;

// The first results in the order of the iterations, whichever thread ran them.
typedef struct {
  Encoding encoding;
  Cipher cipher;
  atomic_uint_least64_t wanted_before; // a position
  uint32_t count;
  Sample samples[MAX_SAMPLES];
} Sampler;

struct Probe {
  const Op *op;
  atomic_uint_least64_t executions;
  Sampler *sampler; // NULL unless the first result has a known encoding
};

// A loop that a tensor op became gives what the last encoded op in it computes, which has the same
// location. Of the residues of a CRT value, the first stands for the loop's first result.
static bool find_result_encoding(Encoding *encoding, Type *type, const Op *op) {
  if (find_encoding(encoding, type, op->attrs) && encoding->width)
    return true;
  const Block *body = op->region_count ? op_body(op, 0) : NULL;
  for (const Op *inner = body ? body->last : NULL; inner; inner = inner->previous)
    if (inner->loc == op->loc && find_result_encoding(encoding, type, inner) && !encoding->residue)
      return true;
  return false;
}

static Sampler *make_sampler(RunPlan *plan, Client *client, const Op *op) {
  Encoding encoding;
  if (!op->result_count || !find_result_encoding(&encoding, result_type(op, 0), op) ||
      encoding.width > MAX_NATIVE_WIDTH)
    return NULL;
  if (client->mode == RUN_ENCRYPTED && tfhe_check_dimension(encoding.dimension))
    return NULL;
  if (encoding.words_axis && !encoding.dimension)
    return NULL;
  Sampler *sampler = ARENA_NEW(&plan->arena, Sampler);
  sampler->encoding = encoding;
  sampler->cipher = client_cipher(client, &encoding);
  sampler->wanted_before = UINT64_MAX;
  return sampler;
}

void probes_attach(Probes *probes, RunPlan *plan, Client *client) {
  *probes = (Probes){.lock = PTHREAD_MUTEX_INITIALIZER};
  for (uint32_t id = 0; id < plan->block_limit; id++) {
    const Code *code = plan->code_of_block[id];
    for (uint32_t i = 0; code && i < code->step_count; i++) {
      Probe *probe = code->steps[i].probe = ARENA_NEW(&plan->arena, Probe);
      code->steps[i].is_simple = false;
      probe->op = code->steps[i].op;
      probe->sampler = make_sampler(plan, client, probe->op);
      VEC_PUSH(&probes->probes, probe);
    }
  }
}

// A CRT ciphertext is read on its own, so its value is a residue.
static Sample measure(const Sampler *sampler, const uint64_t *words, size_t index) {
  const Encoding *encoding = &sampler->encoding;
  uint64_t phase = cipher_phase(sampler->cipher, words + index * sampler->cipher.words);
  uint64_t value, noise;
  if (encoding->modulus_count) {
    size_t residue = encoding->residues_axis ? index % encoding->modulus_count : encoding->residue;
    value = (uint64_t)decode_residue(phase, encoding->moduli[residue]);
    noise = phase - encode_residue((int64_t)value, encoding->moduli[residue]);
  } else {
    value = decode_value(encoding, &phase);
    noise = (uint64_t)sign_extend(phase, MAX_NATIVE_WIDTH - encoding->width);
  }
  return (Sample){.value = value, .noise = ldexp((double)(int64_t)noise, -64)};
}

static void keep(Sampler *sampler, Sample sample) {
  if (sampler->count < MAX_SAMPLES)
    sampler->count++;
  uint32_t place = sampler->count - 1;
  for (; place && sampler->samples[place - 1].position > sample.position; place--)
    sampler->samples[place] = sampler->samples[place - 1];
  sampler->samples[place] = sample;
  if (sampler->count == MAX_SAMPLES)
    sampler->wanted_before = sampler->samples[MAX_SAMPLES - 1].position;
}

void probes_observe(void *data, Probe *probe, Datum *results, uint64_t position) {
  Probes *probes = data;
  Sampler *sampler = probe->sampler;
  probe->executions++;
  if (!sampler || position >= sampler->wanted_before)
    return;
  size_t count = datum_word_count(results) / sampler->cipher.words;
  pthread_mutex_lock(&probes->lock);
  for (size_t i = 0; i < count && position < sampler->wanted_before; i++) {
    Sample sample = measure(sampler, datum_words(results), i);
    sample.position = position;
    keep(sampler, sample);
  }
  pthread_mutex_unlock(&probes->lock);
}

// Half the distance between two neighbouring values.
static double noise_budget(const Encoding *encoding) {
  if (!encoding->modulus_count)
    return ldexp(1, -(int)encoding->width - 2);
  int64_t modulus = encoding->moduli[encoding->residue];
  for (uint32_t i = 0; encoding->residues_axis && i < encoding->modulus_count; i++)
    modulus = MAX(modulus, encoding->moduli[i]);
  return 0.5 / (double)modulus;
}

static void write_samples(Json *json, const Sampler *sampler) {
  if (sampler)
    json_number(json, "budget", noise_budget(&sampler->encoding));
  if (sampler && sampler->encoding.modulus_count && !sampler->encoding.residues_axis)
    json_integer(json, "modulus", sampler->encoding.moduli[sampler->encoding.residue]);
  json_begin_array(json, "samples");
  for (uint32_t i = 0; sampler && i < sampler->count; i++) {
    json_begin_object(json, NULL);
    write_integer(json, "value", sampler->samples[i].value, sampler->encoding.is_signed);
    json_number(json, "noise", sampler->samples[i].noise);
    json_end_object(json);
  }
  json_end_array(json);
}

void probes_write(const Probes *probes, Context *context, Json *json) {
  json_begin_array(json, "probes");
  VEC_FOR_EACH (item, &probes->probes) {
    Probe *probe = *item;
    Place place = place_of(&context->diagnostics, loc_position(context, probe->op->loc));
    json_begin_object(json, NULL);
    json_integer(json, "op", probe->op->id);
    json_string(json, "name", op_name(probe->op));
    json_integer(json, "line", place.line);
    json_integer(json, "column", place.column);
    json_integer(json, "executions", (int64_t)probe->executions);
    write_samples(json, probe->sampler);
    json_end_object(json);
  }
  json_end_array(json);
}
