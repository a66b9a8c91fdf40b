#include "passes/transform/symbol_uses.h"

static void visit_reference(SymbolUses *uses, const Op *user, const Attr *reference) {
  Attr prefix = *reference;
  for (prefix.count = 1; prefix.count <= reference->count; prefix.count++) {
    Op *symbol = lookup_symbol(uses->context, &uses->tables, user, &prefix);
    if (!symbol)
      return;
    uses->visit(symbol, uses->data);
  }
}

static void search(SymbolUses *uses, Op *user, const Attr *container) {
  for (uint32_t i = 0; i < container->count; i++) {
    const Attr *item = container->items[i];
    if (item->kind == ATTR_SYMBOL_REF)
      visit_reference(uses, user, item);
    if (item->kind != ATTR_ARRAY && item->kind != ATTR_DICTIONARY)
      continue;
    // Through aliases, a short text can hold one container exponentially many times.
    if (map_get(&uses->searched, item) == user)
      continue;
    map_put(&uses->searched, item, user);
    search(uses, user, item);
  }
}

void visit_symbol_uses(SymbolUses *uses, Op *op) {
  if (op->attrs)
    search(uses, op, op->attrs);
}

void symbol_uses_free(SymbolUses *uses) {
  symbol_tables_free(&uses->tables);
  map_free(&uses->searched);
}
