// Everything that one compilation owns. IR, names, types and attributes live in its arena, and the
// last three are interned, so equality is `==`. Making any of them is not thread-safe; reading is.
#pragma once

#include "support/diagnostics.h"
#include "support/map.h"
#include "support/stated_limits.h"

typedef struct Attr Attr;
typedef struct Block Block;
typedef struct Context Context;
typedef struct Declarations Declarations;
typedef struct Dialect Dialect;
typedef struct Format Format;
typedef struct Op Op;
typedef struct OpInfo OpInfo;
typedef struct Region Region;
typedef struct Type Type;
typedef struct Value Value;

// Rows hold hooks for the layers above, which define these.
typedef struct Parser Parser;
typedef struct Printer Printer;

typedef struct {
  Text text;  // followed by a NUL
  OpInfo *op; // the op of this name, once it has been looked up
  Op *symbol; // the symbol that `symbol_named` last saw under this name, which may be gone
} Name;

// Where an op came from: a Position, or with the top bit set an entry of `Context.locations`, which
// pairs a Position with a location attribute (written as `loc(...)`, or fused). 0 is unknown.
typedef uint32_t Loc;
#define EXPLICIT_BIT UINT32_C(0x80000000)
static inline bool is_explicit(Loc loc) { return loc & EXPLICIT_BIT; }

typedef struct {
  Position position;
  Attr *attr;
} ExplicitLocation;

// The operand and result types of a small op, in that order, and then NULLs.
typedef struct {
  uint32_t kind, operand_count;
  const Type *types[4];
} OpTypes;

typedef VEC(OpInfo *) OpInfoList;

// Why the ops from one place got the keys that they have.
typedef struct {
  Loc loc;
  const char *text;
} KeyReason;

struct Context {
  Arena arena;
  Diagnostics diagnostics;
  const Dialect *const *dialects; // ends with NULL; a dialect's place here is its number
  Declarations *declarations;     // see ods/declarations.h; NULL if no TableGen was given
  bool allow_unregistered;
  bool keeps_unreadable; // what is in an unknown form, or has an error, is kept as text
  bool is_strict;        // no op is kept as text, even if its dialect says that C++ reads it
  bool reads_fragments;  // an undefined value or alias is an error that the parser goes on past
  // The IR will only run in the clear, where masks are zeros, so a pass that spells out the words
  // of ciphertexts gives each a mask of one word.
  bool short_masks;
  bool has_repairs; // some op that has been made has a `repair` hook
  HashSet names, types, attrs, affine_exprs;
  VEC(OpInfoList) op_infos; // by dialect number and then row; both grow as ops are first used
  uint32_t next_unregistered_kind;
  Map parameter_infos; // ParameterDef -> OpInfo
  Map stand_in_infos;  // Name -> OpInfo: see `stand_in_info`
  VEC(ExplicitLocation) locations;
  VEC(KeyReason) key_reasons;       // from the latest choice of keys, for a plan to show
  Map weight_norms, weight_repeats; // Attr -> list: see passes/parameters/noise/weights.c
  uint32_t op_count, value_count, block_count; // the highest ids given so far; ids start at 1
  OpTypes fitting_types[256]; // by hash: some that are known to fit their op's signature
  Type *index, *i1, *i32, *i64;
  Type *unknown; // NULL until `unknown_type` has been called
  Attr *unit;
  Text file_metadata; // the `{-# ... #-}` section, printed back as it came
  Map resources;      // Name -> Text: see resources.h
};

Context *context_create(const Dialect *const *dialects);
void context_destroy(Context *context);

Name *intern_name(Context *context, Text text);
static inline Name *name_of(Context *context, const char *string) {
  return intern_name(context, text_of(string));
}

Loc explicit_loc(Context *context, Position position, Attr *location);
// Fuses at most 16 locations into one, leaving out unknown and repeated ones. If only one is left
// and there is no metadata, that one is returned.
Loc fused_loc(Context *context, const Loc *locs, uint32_t count, Attr *metadata);
// Returns the location of an op that was inlined at `caller`. It keeps the innermost 16 frames.
Loc callsite_loc(Context *context, Loc callee, Loc caller);
Position loc_position(const Context *context, Loc loc);
// The location as an attribute; a plain Position becomes `"source":line:column`.
Attr *loc_attr(Context *context, Loc loc);

// These return false, so that a check can end with `return op_error(...)`. The forms that take an
// op begin the message with `'dialect.name' op `.
bool error_at(Context *context, Loc loc, const char *format, ...) PRINTF_LIKE(3);
bool op_error(Context *context, const Op *op, const char *format, ...) PRINTF_LIKE(3);
// Reports at an op with any severity and no prefix. Returns the diagnostic, to be given a `code`.
Diagnostic *op_report(Context *context, Severity severity, const Op *op, const char *format, ...)
    PRINTF_LIKE(4);
// Adds a note to the diagnostic reported last.
void note_at(Context *context, Loc loc, const char *format, ...) PRINTF_LIKE(3);
