// Literals with holes, such as `type<"complex<$t>">`. They work on spellings, so they serve the
// types and attributes of unregistered dialects as well as any.
#include "ir/spelling.h"
#include "rewrite/pdll/program.h"
#include "syntax/parser.h"

#include <errno.h>

enum { MAX_FILLED_BYTES = 4096 };

static void *parse_at(Context *context, Sort sort, const Source *source, uint32_t *offset) {
  if (sort == SORT_TYPE)
    return parse_type_at(context, source, offset);
  return parse_attr_at(context, source, offset);
}

void *parse_literal_text(Context *context, Sort sort, const Source *source) {
  uint32_t offset = 0, errors = context->diagnostics.error_count;
  void *literal = parse_at(context, sort, source, &offset);
  if (context->diagnostics.error_count > errors)
    return NULL;
  Lexer rest = lexer_at(source, offset);
  if (lex(&rest).kind == TOKEN_END)
    return literal;
  error_at(context, source->start + offset, "unexpected text after the %s",
           sort == SORT_TYPE ? "type" : "attribute");
  return NULL;
}

// Spaces do not count on either side.
static bool skip_piece(Text text, uint32_t *offset, Text piece) {
  for (uint32_t i = 0;; i++) {
    while (text.data[*offset] == ' ')
      ++*offset;
    while (i < piece.length && piece.data[i] == ' ')
      i++;
    if (i == piece.length)
      return true;
    if (*offset == text.length || text.data[(*offset)++] != piece.data[i])
      return false;
  }
}

// An integer is read here, since in `4x4xf32` or `i32` it is not a token.
static void *read_hole(Context *context, Sort sort, const Source *source, uint32_t *offset) {
  const char *start = source->text.data + *offset;
  if (sort == SORT_ATTR && is_digit(start[*start == '-'])) {
    char *end;
    errno = 0;
    int64_t number = strtoll(start, &end, 10);
    if (*end != '.' && !errno) {
      *offset += (uint32_t)(end - start);
      return integer_attr(context, context->i64, number);
    }
  }
  uint32_t reported = context->diagnostics.reported.count;
  void *item = parse_at(context, sort, source, offset);
  diagnostics_truncate(&context->diagnostics, reported);
  return item;
}

bool match_template(Context *context, const Node *node, Slot subject, Slot *holes) {
  Source source = {.text = text_of(node->sort == SORT_TYPE ? type_text(context, subject.type)
                                                           : attr_text(context, subject.attr))};
  uint32_t offset = 0;
  for (uint32_t i = 0; i < node->inputs.count; i++) {
    if (!skip_piece(source.text, &offset, node->pieces[i]))
      return false;
    holes[i].item = read_hole(context, node->inputs.items[i].node->sort, &source, &offset);
    if (!holes[i].item)
      return false;
  }
  return skip_piece(source.text, &offset, node->pieces[node->inputs.count]) &&
         offset == source.text.length;
}

static void write_hole(Buffer *out, Sort sort, Slot slot) {
  if (sort == SORT_TYPE)
    write_type(out, slot.type);
  else if (slot.attr->kind == ATTR_INTEGER && slot.attr->type->signedness == UNSIGNED &&
           slot.attr->type->width == 64)
    buffer_unsigned(out, slot.attr->bits);
  else if (slot.attr->kind == ATTR_INTEGER && slot.attr->type->width > 1 &&
           slot.attr->type->width <= 64)
    buffer_signed(out, attr_integer(slot.attr));
  else
    write_attr(out, slot.attr);
}

static void *parse_filled(Rewriter *rw, const Node *node, Text text) {
  Diagnostics *diagnostics = &rw->context->diagnostics;
  uint32_t reported = diagnostics->reported.count;
  void *literal = parse_literal_text(rw->context, node->sort, &(Source){.text = text});
  if (literal)
    return literal;
  const char *message = VEC_LAST(&diagnostics->reported)->message;
  diagnostics_truncate(diagnostics, reported);
  pattern_error(rw, node->loc, "spells '%.100s', which is not valid: %s", text.data, message);
  return NULL;
}

bool fill_template(Match *match, const Node *node, Slot *filled) {
  Buffer text = {0};
  buffer_text(&text, node->pieces[0]);
  for (uint32_t i = 0; i < node->inputs.count && text.length <= MAX_FILLED_BYTES; i++) {
    write_hole(&text, node->inputs.items[i].node->sort, input_slot(match, node, i));
    buffer_text(&text, node->pieces[i + 1]);
  }
  *buffer_reserve(&text, 1) = '\0';
  filled->item = NULL;
  if (text.length > MAX_FILLED_BYTES)
    pattern_error(match->rw, node->loc, "fills a literal past the limit of %d bytes",
                  MAX_FILLED_BYTES);
  else
    filled->item = parse_filled(match->rw, node, buffer_view(&text));
  buffer_free(&text);
  return filled->item;
}
