#include "support/map.h"

uint32_t hash_bytes(uint32_t seed, const void *bytes, size_t length) {
  const unsigned char *next = bytes;
  uint64_t state = seed + length;
  for (; length >= 8; length -= 8, next += 8) {
    uint64_t word;
    memcpy(&word, next, 8);
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    state ^= state >> 32;
  }
  return hash_word(0, state ^ short_word(next, length));
}

// Removal shifts later entries back instead of leaving tombstones. An entry may fill the hole if
// the hole lies on its probe path, that is, cyclically between its home slot and where it is.
static bool may_fill(uint32_t hole, uint32_t position, uint32_t hash, uint32_t mask) {
  return ((position - hash) & mask) >= ((position - hole) & mask);
}

static MapSlot *find_slot(const Map *map, const void *key) {
  uint32_t mask = map->capacity - 1;
  uint32_t i = hash_pointer(0, key) & mask;
  while (map->slots[i].key && map->slots[i].key != key)
    i = (i + 1) & mask;
  return &map->slots[i];
}

void *map_get(const Map *map, const void *key) {
  return map->count ? find_slot(map, key)->value : NULL;
}

static void grow_map(Map *map) {
  Map old = *map;
  map->capacity = MAX(old.capacity * 2, 16);
  map->slots = allocate_zeroed(map->capacity, sizeof(MapSlot));
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.slots[i].key)
      *find_slot(map, old.slots[i].key) = old.slots[i];
  free(old.slots);
}

void **map_entry(Map *map, const void *key) {
  if (map->count >= map->capacity / 2)
    grow_map(map);
  MapSlot *slot = find_slot(map, key);
  map->count += !slot->key;
  slot->key = key;
  return &slot->value;
}

void map_remove(Map *map, const void *key) {
  MapSlot *slot = map->count ? find_slot(map, key) : NULL;
  if (!slot || !slot->key)
    return;
  uint32_t mask = map->capacity - 1, hole = (uint32_t)(slot - map->slots);
  for (uint32_t i = (hole + 1) & mask; map->slots[i].key; i = (i + 1) & mask)
    if (may_fill(hole, i, hash_pointer(0, map->slots[i].key), mask)) {
      map->slots[hole] = map->slots[i];
      hole = i;
    }
  map->slots[hole] = (MapSlot){0};
  map->count--;
}

void map_free(Map *map) {
  free(map->slots);
  *map = (Map){0};
}

static void place(HashSet *set, SetSlot entry) {
  uint32_t mask = set->capacity - 1, i = entry.hash & mask;
  while (set->slots[i].item)
    i = (i + 1) & mask;
  set->slots[i] = entry;
}

void set_add(HashSet *set, uint32_t hash, void *item) {
  if (set->count >= set->capacity / 2) {
    HashSet old = *set;
    set->capacity = MAX(old.capacity * 2, 16);
    set->slots = allocate_zeroed(set->capacity, sizeof(SetSlot));
    for (uint32_t i = 0; i < old.capacity; i++)
      if (old.slots[i].item)
        place(set, old.slots[i]);
    free(old.slots);
  }
  place(set, (SetSlot){hash, item});
  set->count++;
}

void set_free(HashSet *set) {
  free(set->slots);
  *set = (HashSet){0};
}
