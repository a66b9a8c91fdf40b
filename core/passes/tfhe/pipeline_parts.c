#include "passes/tfhe/pipeline_parts.h"

#include "passes/digits/passes.h"
#include "passes/fhe/passes.h"
#include "passes/pipeline.h"
#include "passes/secret/passes.h"
#include "passes/tfhe/passes.h"

void add_pass(Buffer *out, const char *name) {
  if (out->length)
    buffer_char(out, ',');
  buffer_string(out, name);
}

void add_pass_if(Buffer *out, const Pass *pass, const char *option, const char *name) {
  if (option_bool(pass, option))
    add_pass(out, name);
}

// Gives the pass those of its options that the pipeline has too, and that are not at their default.
// `encoding` stands in for the pipeline's own, unless it is NULL.
static void add_pass_for_encoding(Buffer *out, const Pass *pass, const PassDef *def,
                                  const char *encoding) {
  VEC(Text) values = {0};
  for (const OptionDef *option = def->options; option->name; option++)
    VEC_PUSH(&values, encoding && strcmp(option->name, "encoding") == 0
                          ? text_of(encoding)
                          : option_text(pass, option->name));
  add_pass(out, "");
  write_pass_with_options(out, def, values.items);
  VEC_FREE(&values);
}

static void add_pass_with_options(Buffer *out, const Pass *pass, const PassDef *def) {
  add_pass_for_encoding(out, pass, def, NULL);
}

void add_rest_of_pipeline(Buffer *out, const Pass *pass, const char *encoding) {
  add_pass_for_encoding(out, pass, pass->def, encoding);
}

// Composition changes the arguments and results of public functions, so none of them may be called.
static void add_inliner_to_compose(Buffer *out, const Pass *pass, const ModuleSurvey *survey) {
  if (survey->has_calls)
    add_pass_if(out, pass, "compose", "inline");
}

void add_digit_passes(Buffer *out, const Pass *pass, const ModuleSurvey *survey) {
  add_inliner_to_compose(out, pass, survey);
  add_pass_if(out, pass, "compose", wide_compose_pass.name);
  if (survey->has_linalg || option_bool(pass, "compose"))
    add_pass(out, LINALG_TO_LOOPS);
  add_pass_with_options(out, pass, &wide_unroll_pass);
  add_pass(out, "canonicalize,wide-forward-elements,canonicalize,cse");
  add_pass_with_options(out, pass, &wide_outline_pass);
  add_pass_with_options(out, pass, &wide_to_digits_pass);
}

// The analyses know most about scf.for, so other loops become that where they can.
static void add_loop_passes(Buffer *out, const ModuleSurvey *survey) {
  if (survey->has_affine_loops)
    add_pass(out, "lower-affine");
  if (survey->has_parallel_loops)
    add_pass(out, "scf-parallel-to-for");
  if (survey->has_while_loops)
    add_pass(out, "scf-while-to-for");
}

// These leave only linear ops, lookups and roundings.
static void add_lookup_passes(Buffer *out, const Pass *pass, const ModuleSurvey *survey,
                              Lowering lowering) {
  bool crt = lowering.encoding == CRT, rearranges = !crt && !lowering.is_plain;
  bool composes = option_bool(pass, "compose");
  bool chunks = option_bool(pass, "chunk-bits") && rearranges;
  add_pass_if(out, pass, "assume-headroom", "fhe-assume-headroom");
  if (option_bool(pass, "approximate-rounding") && !crt)
    add_pass(out, "fhe-round-fractions{approximate=true}");
  else if (survey->makes_fractions && !crt)
    add_pass(out, "fhe-round-fractions");
  if (chunks && survey->reads_bits)
    add_pass(out, fhe_merge_bits_pass.name);
  add_pass(out, "fhe-boolean-transform");
  add_pass_if(out, pass, "compose", fhe_compose_pass.name);
  add_pass_if(out, pass, "fuse-lookups",
              option_bool(pass, "proven-only") ? "fhe-fuse-lookups"
                                               : "fhe-fuse-lookups{unproven=true}");
  add_pass(out, crt ? "fhe-max-transform{encoding=crt},EncryptedMulToDoubleTLU{encoding=crt}"
                    : "fhe-max-transform,EncryptedMulToDoubleTLU");
  add_pass_if(out, pass, "fuse-lookups", "fhe-fuse-lookups");
  add_pass(out, "DynamicTLU,cse");
  // Arithmetic in the place of a lookup would hand an argument's noise on to a result.
  if (rearranges)
    add_pass_if(out, pass, "simplify-lookups",
                composes ? "fhe-simplify-lookups{drop-affine=false}"
                         : fhe_simplify_lookups_pass.name);
  if (chunks)
    add_pass(out, fhe_chunk_rounding_pass.name);
  if (rearranges)
    add_pass(out, "cse");
}

void add_fhe_passes(Buffer *out, const Pass *pass, const ModuleSurvey *survey, Lowering lowering) {
  if (lowering.encoding == DIGITS) {
    add_fhe_to_wide_passes(out, pass->root, option_bool(pass, "compose"));
    add_rest_of_pipeline(out, pass, "native");
    return;
  }
  // The lookups of digits have been planned as a whole already.
  if (survey->has_digits) {
    add_pass_if(out, pass, "compose", fhe_compose_pass.name);
  } else {
    add_inliner_to_compose(out, pass, survey);
    add_pass(out, "canonicalize");
    add_loop_passes(out, survey);
    add_lookup_passes(out, pass, survey, lowering);
  }
  add_pass(out, "fhe-tensor-ops-to-linalg");
  add_pass_if(out, pass, "share-keyswitches", fhe_group_lookups_pass.name);
  add_pass(out, LINALG_TO_LOOPS);
  add_pass_with_options(
      out, pass, lowering.encoding == CRT ? &fhe_to_tfhe_crt_pass : &fhe_to_tfhe_scalar_pass);
  add_pass(out, "canonicalize");
  if (option_bool(pass, "refresh-noise") && lowering.encoding == NATIVE)
    add_pass_with_options(out, pass, &tfhe_refresh_noise_pass);
  add_pass(out, "loop-invariant-code-motion");
}

void add_key_passes(Buffer *out, const Pass *pass) {
  add_pass_if(out, pass, "share-keyswitches", tfhe_share_keyswitches_pass.name);
  if (option_bool(pass, "share-keyswitches") && option_bool(pass, "share-rotations"))
    add_pass_with_options(out, pass, &tfhe_share_rotations_pass);
  add_pass_with_options(out, pass, &tfhe_circuit_parametrization_pass);
}
