// A parsed module with a rewriter inside a pass, for the tests of core/rewrite. Ops of the
// unregistered dialect `t` stand for whatever a test needs.
#pragma once

#include "check.h"
#include "dialects/dialects.h"
#include "ir/verifier.h"
#include "rewrite/record.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

typedef struct {
  Context *context;
  Op *module;
  Rewriter *rw;
} Fixture;

static inline const char *diagnostics_text(const Fixture *fixture) {
  Buffer text = {0};
  VEC_FOR_EACH (diagnostic, &fixture->context->diagnostics.reported) {
    buffer_format(&text, "[%s] %s\n", (*diagnostic)->code ? (*diagnostic)->code : "",
                  (*diagnostic)->message);
    for (const Diagnostic *note = (*diagnostic)->notes; note; note = note->next)
      buffer_format(&text, "  %s\n", note->message);
  }
  return buffer_finish(&text, &fixture->context->arena).data;
}

static inline Fixture open_fixture_with(const char *source, RewriterOptions options,
                                        PassScope scope) {
  Fixture fixture = {context_create(all_dialects)};
  Context *context = fixture.context;
  context->allow_unregistered = true;
  fixture.module =
      parse_module(context, add_source(&context->diagnostics, "source", text_of(source)));
  CHECK(fixture.module && verify(context, fixture.module), "%s", diagnostics_text(&fixture));
  fixture.rw = rewriter_create(context, options);
  scope.name = "test";
  begin_pass(fixture.rw, &scope);
  return fixture;
}

static inline Fixture open_fixture(const char *source) {
  return open_fixture_with(source, (RewriterOptions){0}, (PassScope){0});
}

static inline void close_fixture(Fixture *fixture) {
  rewriter_destroy(fixture->rw);
  context_destroy(fixture->context);
}

static inline OpKind kind_named(Context *context, const char *name) {
  return op_info_named(context, name_of(context, name))->kind;
}

typedef struct {
  const char *name;
  Op *first;
  uint32_t count;
} OpSearch;

static inline WalkResult match_op_name(Op *op, void *data) {
  OpSearch *search = data;
  if (strcmp(op_name(op), search->name) == 0 && !search->count++)
    search->first = op;
  return WALK_ADVANCE;
}

static inline OpSearch search_ops(Op *root, const char *name) {
  OpSearch search = {name};
  walk_pre_order(root, match_op_name, &search);
  return search;
}

static inline Op *find_op(const Fixture *fixture, const char *name) {
  Op *op = search_ops(fixture->module, name).first;
  CHECK(op, "there is no '%s'", name);
  return op;
}

static inline uint32_t count_named(const Fixture *fixture, const char *name) {
  return search_ops(fixture->module, name).count;
}

static inline const char *module_text(const Fixture *fixture) {
  Buffer text = {0};
  print_module(&text, fixture->context, fixture->module,
               &(PrintOptions){.stable_names = true, .unverified = true});
  return buffer_finish(&text, &fixture->context->arena).data;
}

static inline void expect_in(const char *text, const char *part) {
  CHECK(strstr(text, part), "expected \"%s\" in:\n%s", part, text);
}

static inline void expect_ir(const Fixture *fixture, const char *part) {
  expect_in(module_text(fixture), part);
}

static inline void expect_diagnostic(const Fixture *fixture, const char *part) {
  expect_in(diagnostics_text(fixture), part);
}

static inline void expect_diagnostic_count(const Fixture *fixture, uint32_t count) {
  CHECK(fixture->context->diagnostics.reported.count == count, "expected %u diagnostics in:\n%s",
        count, diagnostics_text(fixture));
}

static inline void expect_clean(const Fixture *fixture) {
  verify(fixture->context, fixture->module);
  expect_diagnostic_count(fixture, 0);
}

// A row whose function gets the op named `to` as `rw->pattern->to`.
static inline Pattern row(const Fixture *fixture, const char *name, const char *root,
                          RewriteFunction rewrite, const char *to) {
  return (Pattern){kind_named(fixture->context, root), rewrite, name,
                   .to = to ? kind_named(fixture->context, to) : ANY_OP};
}

// The op becomes one of the kind `Pattern.to`, with the same types and no attributes.
static inline bool rename_op(Rewriter *rw, Op *op, Value **operands) {
  REPLACE_WITH_NEW(rw, op, rw->pattern->to, (ValueRange){operands, op->operand_count},
                   types_of(rw, results_of(rw, op)));
  return true;
}
