#include "syntax/name_table.h"

#include "support/map.h"

static uint32_t *bucket_of(const NameTable *table, uint32_t hash) {
  return &table->buckets[hash & (table->bucket_count - 1)];
}

static inline NameEntry *find(const NameTable *table, Text name, uint32_t number, uint32_t hash) {
  for (uint32_t i = table->bucket_count ? *bucket_of(table, hash) : 0; i;) {
    NameEntry *entry = &table->entries.items[i - 1];
    if (entry->hash == hash && entry->number == number && text_equal(entry->name, name))
      return entry;
    i = entry->older;
  }
  return NULL;
}

NameEntry *name_table_find(const NameTable *table, Text name, uint32_t number) {
  return find(table, name, number, hash_bytes(number, name.data, name.length));
}

static void link_entry(NameTable *table, uint32_t index) {
  NameEntry *entry = &table->entries.items[index];
  uint32_t *bucket = bucket_of(table, entry->hash);
  entry->older = *bucket;
  *bucket = index + 1;
}

static void grow(NameTable *table) {
  free(table->buckets);
  table->bucket_count = MAX(table->bucket_count * 4, 256);
  table->buckets = allocate_zeroed(table->bucket_count, sizeof *table->buckets);
  for (uint32_t i = 0; i < table->entries.count; i++)
    link_entry(table, i);
}

NameEntry *name_table_enter(NameTable *table, Text name, uint32_t number, uint32_t scope) {
  uint32_t hash = hash_bytes(number, name.data, name.length);
  NameEntry *found = find(table, name, number, hash);
  if (found && found >= table->entries.items + scope)
    return found;
  if (table->entries.count * 2 >= table->bucket_count)
    grow(table);
  VEC_PUSH(&table->entries, (NameEntry){name, number, hash});
  link_entry(table, table->entries.count - 1);
  return &VEC_LAST(&table->entries);
}

void name_table_leave(NameTable *table, uint32_t scope) {
  while (table->entries.count > scope) {
    const NameEntry *entry = &VEC_POP(&table->entries);
    *bucket_of(table, entry->hash) = entry->older;
  }
}

void name_table_free(NameTable *table) {
  VEC_FREE(&table->entries);
  free(table->buckets);
}
