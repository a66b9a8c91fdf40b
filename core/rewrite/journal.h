// The primitive changes, of which every rewriter call is a sequence.
//
// An entry holds the state that the IR does not have at the moment, and to apply it is to exchange
// the two. So the same code makes a change, undoes it and redoes it, and a journal can be walked in
// both directions for ever. Even the order of use lists comes back.
#pragma once

#include "ir/op.h"

typedef enum {
  ENTRY_BIRTH,    // op: it lives and uses its operands, or does neither
  ENTRY_DEATH,    // op: it is dead or not; its uses have entries of their own
  ENTRY_PLACE,    // op, place
  ENTRY_ATTRS,    // op, attrs
  ENTRY_LOC,      // op, loc
  ENTRY_OPERANDS, // op, operands: the array, while no use in it is linked
  ENTRY_COPIED,   // op: changes nothing, and tells that a clone has its attributes
  ENTRY_USE,      // use, link
  ENTRY_TYPE,     // value, type
  ENTRY_NAME,     // value, name
  ENTRY_ARGUMENT, // value, slot
  ENTRY_BLOCK,    // block, block_place
} EntryKind;

typedef struct {
  uint8_t kind;
  bool linked;   // ENTRY_USE
  bool indirect; // a birth by cloning, or a death along with the op or block around it
  union {
    Op *op;
    Use *use;
    Value *value;
    Block *block;
  };
  union {
    struct {
      Block *block; // NULL for nowhere
      Op *before;
    } place;
    struct {
      Region *region; // NULL for nowhere
      Block *before;
    } block_place;
    struct {
      Value *value;
      Use *after; // NULL for the head of the value's list
    } link;
    struct {
      Use *items;
      uint32_t count;
    } operands;
    struct {
      Block *block;
      uint32_t index;
    } slot;
    Attr *attrs;
    Loc loc;
    Type *type;
    Text name;
  };
} Entry;

typedef VEC(Entry) Journal;

void apply_entry(Context *context, Entry *entry);
// Takes the IR from its state after the first `from` entries to that after the first `to`.
void replay_journal(Context *context, Journal *journal, uint32_t from, uint32_t to);

static inline bool is_current_argument(const Value *value, const Block *block) {
  return value->index < block->argument_count && block->arguments[value->index] == value;
}
