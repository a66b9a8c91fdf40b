// Finds symbols by name. Each table is indexed on first use, and is stale once its symbols change.
#pragma once

#include "ir/op.h"

// A zeroed SymbolTables is ready.
typedef struct {
  Map tables; // Op -> Map of Name -> Op
} SymbolTables;

// The op's `sym_name`, or NULL.
Name *symbol_name(Context *context, const Op *op);
bool symbol_is_public(const Op *op);
// The symbol of that name directly in `table`; the first, if there are several.
Op *lookup_symbol_in(Context *context, SymbolTables *tables, Op *table, const Name *name);
// Resolves an ATTR_SYMBOL_REF from the nearest symbol table around `user`.
Op *lookup_symbol(Context *context, SymbolTables *tables, const Op *user, const Attr *reference);
void symbol_tables_free(SymbolTables *tables);
