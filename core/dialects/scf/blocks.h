// Turning the regions of an scf op into blocks around it.
#pragma once

#include "dialects/cf/cf.h"
#include "dialects/scf/scf.h"

// The two halves of the block that an op stood in. The op is now first in `tail`; `head` has no
// terminator yet, and the rewriter stands at its end.
typedef struct {
  Block *head, *tail;
} Halves;

Halves split_before(Rewriter *rw, Op *op);
// Gives the op's block an argument for each of its results, which replace it.
void replace_with_block_arguments(Rewriter *rw, Op *op);
// Moves the region's blocks to before `next`, with a branch to `target` for each scf.yield, and
// returns the entry block.
Block *inline_with_branches(Rewriter *rw, Region *region, Block *next, Block *target);
void execute_region_to_blocks(Rewriter *rw, Op *op);

static inline Jump jump_with(Block *block, ValueRange values) {
  return (Jump){block, values.items, values.count};
}
