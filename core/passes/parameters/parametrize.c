// Gives every ciphertext, keyswitch and bootstrap the keys that were chosen for it.
#include "dialects/func/func.h"
#include "dialects/tensor/tensor.h"
#include "ir/floats.h"
#include "passes/fhe/survey.h"
#include "passes/parameters/choice.h"
#include "passes/parameters/noise/roles.h"
#include "passes/parameters/passes.h"
#include "passes/parameters/rekeys.h"
#include "passes/parameters/small_results.h"
#include "passes/parameters/trip_guards.h"
#include "rewrite/builder.h"

enum { KEY_KINDS = 3 };

typedef struct {
  Rewriter *rw;
  Context *context;
  KeyChoice choice;
  // A key's number is its place in one of these.
  VEC(uint32_t) dimensions;
  VEC(TfheKeySpec) keys[KEY_KINDS];
  OpList lookups, functions;
  Map answers;                             // from a lookup to its TfheAnswer
  uint8_t *set_of_small_key;               // by `key_class_of`
  Map sized_tables[TFHE_MAX_LOG_SIZE + 1]; // from an expansion to its copy of that size
} Assignment;

static const TfheParameters *set_of_group(const Assignment *self, uint32_t group) {
  const KeyChoice *choice = &self->choice;
  return &choice->solution
              .sets[group < choice->noise.groups.count ? choice->set_of_group[group] : 0];
}

// A ciphertext under a small key has the set of the lookups that read it.
static const TfheParameters *set_of(Assignment *self, const Value *value) {
  KeyGroups *keys = &self->choice.noise.keys;
  if (has_small_key(keys, value))
    return &self->choice.solution.sets[self->set_of_small_key[key_class_of(keys, value)]];
  return set_of_group(self, group_of(keys, value));
}

static void index_answers(Assignment *self) {
  NoiseReport *noise = &self->choice.noise;
  self->set_of_small_key = allocate_zeroed(self->context->value_count + UINT64_C(1), 1);
  for (uint32_t i = 0; i < noise->demands.count; i++) {
    Op *site = noise->sites.items[i];
    TfheAnswer *answer = &self->choice.answers[i];
    map_put(&self->answers, site, answer);
    if (role_of(site) == ROLE_ROTATE)
      self->set_of_small_key[key_class_of(&noise->keys, op_operand(site, 0))] =
          (uint8_t)answer->set;
  }
}

static KeyName secret_key(Assignment *self, uint32_t dimension) {
  uint32_t id = 0;
  while (id < self->dimensions.count && self->dimensions.items[id] != dimension)
    id++;
  if (id == self->dimensions.count)
    VEC_PUSH(&self->dimensions, dimension);
  return normalized_key(id, dimension);
}

static Attr *evaluation_key(Assignment *self, const TfheParameters *set, TfheKeySpec spec) {
  static const AttrDef *const defs[KEY_KINDS] = {[TFHE_KEYSWITCH_KEY] = &tfhe_ksk_def,
                                                 [TFHE_BOOTSTRAP_KEY] = &tfhe_bsk_def,
                                                 [TFHE_PACKING_KEY] = &tfhe_pksk_def};
  TfheKeyKind kind = tfhe_is_paired(&spec) ? TFHE_BOOTSTRAP_KEY : spec.kind;
  __typeof__(self->keys[0]) *known = &self->keys[kind];
  uint32_t index = 0;
  while (index < known->count && memcmp(&known->items[index], &spec, sizeof spec) != 0)
    index++;
  if (index == known->count)
    VEC_PUSH(known, spec);
  KeyAttr key = {index,
                 secret_key(self, spec.input_dimension),
                 secret_key(self, spec.output_dimension),
                 tfhe_polynomial_size(set->ring),
                 set->ring.glwe_dimension,
                 set->lwe_dimension,
                 spec.decomposition.levels,
                 spec.decomposition.base_log};
  return key_attr(self->context, defs[kind], key);
}

static Type *under_key(Assignment *self, Type *type, uint32_t dimension) {
  return with_element_type(self->context, type,
                           glwe_type(self->context, secret_key(self, dimension)));
}

static void assign_type(Assignment *self, Value *value) {
  if (!is_ciphertext(value))
    return;
  const TfheParameters *set = set_of(self, value);
  bool small = has_small_key(&self->choice.noise.keys, value);
  set_type(
      self->rw, value,
      under_key(self, value->type, small ? set->lwe_dimension : tfhe_big_dimension(set->ring)));
}

static WalkResult assign_types(Op *op, void *data) {
  Assignment *self = data;
  begin_step(self->rw, "choose secret key", op);
  for (uint32_t i = 0; i < op->result_count; i++)
    assign_type(self, op_result(op, i));
  for (uint32_t r = 0; r < op->region_count; r++)
    FOR_EACH_BLOCK (block, &op->regions[r])
      for (uint32_t i = 0; i < block->argument_count; i++)
        assign_type(self, block->arguments[i]);
  if (changes_key(role_of(op)))
    VEC_PUSH(&self->lookups, op);
  else if (op_has_trait(op, FUNCTION))
    VEC_PUSH(&self->functions, op);
  return end_step(self->rw) ? WALK_ADVANCE : WALK_STOP;
}

static Attr *i32_attr(const Assignment *self, int64_t value) {
  return integer_attr(self->context, self->context->i32, value);
}

static Attr *keyswitch_key(Assignment *self, const TfheParameters *set, const Value *input) {
  return evaluation_key(self, set,
                        tfhe_keyswitch_spec(set, key_lwe_dimension(glwe_key(input->type))));
}

static Attr *with_pairing(const Assignment *self, Attr *attrs, const TfheParameters *set) {
  return dictionary_set(self->context, attrs, TFHE_PAIRED,
                        set->paired ? self->context->unit : NULL);
}

static Attr *with_wop_keys(Assignment *self, Attr *attrs, const TfheParameters *set,
                           const Value *input) {
  return dictionary_merge(self->context, with_pairing(self, attrs, set),
                          ATTRS(self->rw, {"ksk", keyswitch_key(self, set, input)},
                                {"bsk", evaluation_key(self, set, tfhe_bootstrap_spec(set))},
                                {"pksk", evaluation_key(self, set, tfhe_packing_spec(set))},
                                {"cbsLevels", i32_attr(self, set->circuit.levels)},
                                {"cbsBaseLog", i32_attr(self, set->circuit.base_log)}));
}

static void erase_if_unused(Rewriter *rw, Op *op) {
  if (!op_has_uses(op))
    erase_op(rw, op);
}

// Bootstraps of several sets may share one table, so it is expanded once for each size.
static Value *sized_table(Assignment *self, Op *expansion, TfheRing ring) {
  void **entry = map_entry(&self->sized_tables[ring.log_size], expansion);
  if (!*entry) {
    Rewriter *rw = self->rw;
    const Type *type = result_type(expansion, 0);
    int64_t shape[MAX_RANK];
    memcpy(shape, type->shape, type->rank * sizeof *shape);
    shape[type->rank - 1] = tfhe_polynomial_size(ring);
    Attr *attrs = dictionary_set(self->context, expansion->attrs, "polySize",
                                 i32_attr(self, tfhe_polynomial_size(ring)));
    rw->at = before_op(expansion);
    *entry =
        BUILD_WITH(rw, TFHE_ENCODE_EXPAND_LUT, with_shape(self->context, type, shape, type->rank),
                   attrs, op_operand(expansion, 0));
  }
  return *entry;
}

static bool look_up_by_wop(Assignment *self, Op *op, const TfheParameters *set) {
  Rewriter *rw = self->rw;
  Op *expansion = table_expansion(op), *keyswitch = op_operand(op, 0)->op;
  if (!keyswitch || role_of(keyswitch) != ROLE_SWITCH)
    return op_error(self->context, op,
                    "is too wide for one bootstrap, and can become a WoP-PBS only if it directly "
                    "follows its keyswitch");
  Value *input = op_operand(keyswitch, 0);
  Attr *attrs = dictionary_merge(self->context, discardable_attrs(rw, op),
                                 ATTRS(rw, {"outputBits", op_attr(expansion, "outputBits")},
                                       {"isSigned", op_attr(expansion, "isSigned")}));
  OpKind kind =
      op->kind == TFHE_BOOTSTRAP_GLWE ? TFHE_WIDE_LOOKUP_GLWE : TFHE_BATCHED_WIDE_LOOKUP_GLWE;
  replace_op(rw, op,
             BUILD_WITH(rw, kind, result_type(op, 0), with_wop_keys(self, attrs, set, input), input,
                        op_operand(expansion, 0)));
  erase_if_unused(rw, keyswitch);
  erase_if_unused(rw, expansion);
  return true;
}

static bool becomes_wop(const Assignment *self, const Op *op) {
  const TfheAnswer *answer = map_get(&self->answers, op);
  return role_of(op) == ROLE_ROTATE && answer->by_wop;
}

static void assign_bootstrap_key(Assignment *self, Op *op, const TfheParameters *set,
                                 uint32_t refinement) {
  Rewriter *rw = self->rw;
  Op *expansion = table_expansion(op);
  set_attr(rw, op, "key", evaluation_key(self, set, tfhe_bootstrap_spec(set)));
  if (set->paired || op_attr(op, TFHE_PAIRED))
    set_attrs(rw, op, with_pairing(self, op->attrs, set));
  if (refinement || op_attr(op, TFHE_REFINEMENT))
    set_attr(rw, op, TFHE_REFINEMENT, i32_attr(self, refinement));
  set_operand(rw, op, 1, sized_table(self, expansion, set->ring));
  erase_if_unused(rw, expansion);
}

static bool assign_evaluation_keys(Assignment *self, Op *op) {
  if (role_of(op) == ROLE_SWITCH) {
    set_attr(self->rw, op, "key",
             keyswitch_key(self, set_of(self, op_result(op, 0)), op_operand(op, 0)));
    return true;
  }
  const TfheAnswer *answer = map_get(&self->answers, op);
  const TfheParameters *set = &self->choice.solution.sets[answer->set];
  if (becomes_wop(self, op))
    return look_up_by_wop(self, op, set);
  if (role_of(op) == ROLE_ROTATE)
    assign_bootstrap_key(self, op, set, answer->refinement);
  else if (answer->by_wop)
    set_attrs(self->rw, op, with_wop_keys(self, op->attrs, set, op_operand(op, 0)));
  else
    return op_error(self->context, op, "needs 11 parameters, the last four for WoP-PBS");
  return true;
}

static bool add_rekeys(Assignment *self) {
  const NoiseReport *noise = &self->choice.noise;
  for (uint32_t i = 0; i < noise->demands.count; i++) {
    const TfheAnswer *answer = &self->choice.answers[i];
    if (!answer->rekey.decomposition.levels)
      continue;
    Op *lookup = noise->sites.items[i];
    begin_step(self->rw, "switch result to its group's key", lookup);
    add_rekey(self->rw, lookup,
              evaluation_key(self, &self->choice.solution.sets[answer->set], answer->rekey));
    if (!end_step(self->rw))
      return false;
  }
  return true;
}

static void assign_signature(Assignment *self, Op *function) {
  const Type *type = func_type(function);
  const Block *body = op_body(function, 0);
  Type **members = SCRATCH_ARRAY(self->rw, Type *, type->member_count);
  for (uint32_t i = 0; i < type->member_count; i++) {
    members[i] = type->members[i];
    if (!is_glwe(element_type(members[i])))
      continue;
    if (!body)
      members[i] = under_key(self, members[i], tfhe_big_dimension(set_of_group(self, 0)->ring));
    else if (i < type->input_count)
      members[i] = body->arguments[i]->type;
    else if (body->last->kind == FUNC_RETURN)
      members[i] = operand_type(body->last, i - type->input_count);
  }
  Type *chosen = function_type(self->context, members, type->input_count,
                               members + type->input_count, function_result_count(type));
  set_attr(self->rw, function, "function_type", type_attr(self->context, chosen));
}

static bool apply_choice(Assignment *self, Op *root, const KeyOptions *options) {
  Rewriter *rw = self->rw;
  index_answers(self);
  if (!options->forced)
    explain_choice(&self->choice, self->context);
  if (!walk_pre_order(root, assign_types, self))
    return false;
  VEC_FOR_EACH (op, &self->lookups) {
    begin_step(rw, becomes_wop(self, *op) ? "look up by WoP-PBS" : "choose evaluation keys", *op);
    bool assigned = assign_evaluation_keys(self, *op);
    if (!end_step(rw) || !assigned)
      return false;
  }
  if (!add_rekeys(self))
    return false;
  VEC_FOR_EACH (function, &self->functions) {
    begin_step(rw, "update signature", *function);
    assign_signature(self, *function);
    end_step(rw);
  }
  double failure = self->choice.solution.failure_probability;
  if (options->small_results)
    failure += choose_result_moduli(rw, &self->choice, options->failure_bound);
  Type *f64 = float_type(self->context, float_format_named(text_of("f64")));
  Attr *probability = float_attr(self->context, f64, failure);
  VEC_FOR_EACH (function, &self->choice.noise.functions) {
    begin_step(rw, "note failure probability", *function);
    set_attr(rw, *function, TFHE_FAILURE_PROBABILITY, probability);
    end_step(rw);
  }
  return !rw->failed;
}

static bool guard_loops(Assignment *self, int64_t limit) {
  VEC_FOR_EACH (loop, &self->choice.noise.unbounded_loops) {
    begin_step(self->rw, "check trip count", *loop);
    guard_trip_count(self->rw, *loop, limit);
    if (!end_step(self->rw))
      return false;
  }
  return true;
}

// A zero is under any key, so one that several ops use must not tie their keys together.
static WalkResult separate_zero(Op *op, void *rewriter) {
  Rewriter *rw = rewriter;
  bool is_zero = op->kind == TFHE_ZERO || op->kind == TFHE_ZERO_TENSOR ||
                 (op->kind == TENSOR_EMPTY && is_ciphertext(op_result(op, 0)));
  if (!is_zero)
    return WALK_ADVANCE;
  begin_step(rw, "copy zero for each use", op);
  for (Use *use; (use = op_result(op, 0)->uses) && use->next && !rw->failed;)
    set_operand(rw, use->owner, use_index(use), op_result(clone_op(rw, op, NULL), 0));
  return end_step(rw) ? WALK_ADVANCE : WALK_STOP;
}

static bool run(Pass *pass) {
  KeyOptions options;
  if (!read_key_options(&options, pass))
    return false;
  if (!survey_module(pass->root).has_unchosen_keys)
    return true;
  Assignment self = {pass->rewriter, pass->context};
  bool succeeded = remove_rekeys(pass->rewriter, pass->root) &&
                   walk_pre_order(pass->root, separate_zero, pass->rewriter) &&
                   choose_keys(&self.choice, pass->context, pass->root, &options) &&
                   review_choice(&self.choice, pass->context, &options, pass->loc) &&
                   apply_choice(&self, pass->root, &options) &&
                   guard_loops(&self, option_integer(pass, "max-trip-count"));
  key_choice_free(&self.choice);
  map_free(&self.answers);
  free(self.set_of_small_key);
  VEC_FREE(&self.dimensions);
  VEC_FREE(&self.lookups);
  VEC_FREE(&self.functions);
  for (uint32_t i = 0; i < KEY_KINDS; i++)
    VEC_FREE(&self.keys[i]);
  for (uint32_t i = 0; i < LENGTH_OF(self.sized_tables); i++)
    map_free(&self.sized_tables[i]);
  return succeeded;
}

const PassDef tfhe_circuit_parametrization_pass = {
    .name = "tfhe-circuit-solution-parametrization",
    .doc = "Bounds the noise, and gives the program the cheapest keys that are secure, meet the "
           "failure bound and fit the budget. Parts of it may get different parameter sets, and "
           "lookups too wide for one bootstrap become WoP-PBS.",
    .options = (const OptionDef[]){KEY_OPTIONS, SINGLE_SET_OPTION, {0}},
    .run = run,
    .whole_module = true,
};

const PassDef tfhe_global_parametrization_pass = {
    .name = "tfhe-global-parametrization",
    .doc =
        "As tfhe-circuit-solution-parametrization, with one parameter set for the whole program.",
    .options = (const OptionDef[]){KEY_OPTIONS, {0}},
    .run = run,
    .whole_module = true,
};
