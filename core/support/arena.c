#include "support/arena.h"

struct ArenaChunk {
  ArenaChunk *previous;
  uint64_t data[];
};

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 1 << 20 };

static void *add_chunk(Arena *arena, uint64_t bytes) {
  ArenaChunk *chunk = allocate_zeroed(sizeof(ArenaChunk) + bytes, 1);
  chunk->previous = arena->chunks;
  arena->chunks = chunk;
  arena->reserved += (size_t)bytes;
  return chunk->data;
}

void *arena_allocate_slowly(Arena *arena, uint64_t bytes) {
  size_t chunk_bytes = MIN(MAX(arena->reserved, SMALLEST_CHUNK), LARGEST_CHUNK);
  // A large request gets its own chunk, so that the room left in the current one is not lost.
  if (bytes > chunk_bytes / 4)
    return add_chunk(arena, bytes);
  char *memory = add_chunk(arena, chunk_bytes);
  arena->next = memory + bytes;
  arena->room = chunk_bytes - (size_t)bytes;
  return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
  void *copy = arena_allocate(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

void arena_free(Arena *arena) {
  while (arena->chunks) {
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->previous;
    free(chunk);
  }
  *arena = (Arena){0};
}
