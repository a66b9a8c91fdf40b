#include "ir/symbols.h"

Name *symbol_name(Context *context, const Op *op) {
  const Attr *name = op_attr(op, "sym_name");
  return name && name->kind == ATTR_STRING ? intern_name(context, name->bytes) : NULL;
}

bool symbol_is_public(const Op *op) {
  const Attr *visibility = op_attr(op, "sym_visibility");
  return !visibility || text_is(visibility->bytes, "public");
}

static Map *index_symbols(Context *context, const Op *table) {
  Map *symbols = allocate_zeroed(1, sizeof(Map));
  for (Op *op = op_body(table, 0) ? op_body(table, 0)->last : NULL; op; op = op->previous) {
    const Name *name = symbol_name(context, op);
    if (name)
      map_put(symbols, name, op);
  }
  return symbols;
}

Op *lookup_symbol_in(Context *context, SymbolTables *tables, Op *table, const Name *name) {
  void **symbols = map_entry(&tables->tables, table);
  if (!*symbols)
    *symbols = index_symbols(context, table);
  return map_get(*symbols, name);
}

Op *lookup_symbol(Context *context, SymbolTables *tables, const Op *user, const Attr *reference) {
  Op *found = op_parent(user);
  while (found && !op_has_trait(found, SYMBOL_TABLE))
    found = op_parent(found);
  for (uint32_t i = 0; found && i < reference->count; i++)
    found = op_has_trait(found, SYMBOL_TABLE)
                ? lookup_symbol_in(context, tables, found, reference->names[i])
                : NULL;
  return found;
}

void symbol_tables_free(SymbolTables *tables) {
  for (uint32_t i = 0; i < tables->tables.capacity; i++) {
    Map *symbols = tables->tables.slots[i].value;
    if (symbols)
      map_free(symbols);
    free(symbols);
  }
  map_free(&tables->tables);
}
