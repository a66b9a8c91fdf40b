// Aggressive region simplification. Blocks that do the same and go to the same successors are
// merged; where they use different outside values, the survivor gets an argument.
#include "rewrite/simplify.h"

typedef VEC(Block *) Cluster; // the first is the leader, which survives

static bool is_used_outside(const Value *value, const Block *block) {
  FOR_EACH_USE (use, value)
    if (use->owner->block != block)
      return true;
  return false;
}

// Also numbers the block's own values, in `scratch`.
static bool is_self_contained(Block *block) {
  uint32_t number = 0;
  for (uint32_t i = 0; i < block->argument_count; i++) {
    block->arguments[i]->scratch = number++;
    if (is_used_outside(block->arguments[i], block))
      return false;
  }
  FOR_EACH_OP (op, block) {
    for (uint32_t i = 0; i < op->region_count; i++)
      if (op_body(op, i))
        return false;
    for (uint32_t i = 0; i < op->result_count; i++) {
      op_result(op, i)->scratch = number++;
      if (is_used_outside(op_result(op, i), block))
        return false;
    }
  }
  return block->last != NULL;
}

// The same for all that come from outside.
static uint32_t operand_role(const Op *op, uint32_t index) {
  const Value *value = op_operand(op, index);
  return value_block(value) == op->block ? value->scratch : NO_INDEX;
}

static uint32_t hash_block(const Block *block) {
  uint32_t hash = block->argument_count;
  FOR_EACH_OP (op, block) {
    hash = hash_pointer(hash_word(hash, op->kind), op->attrs);
    for (uint32_t i = 0; i < op->operand_count; i++)
      hash = hash_pointer(hash_word(hash, operand_role(op, i)), operand_type(op, i));
    for (uint32_t i = 0; i < op->result_count; i++)
      hash = hash_pointer(hash, result_type(op, i));
    for (uint32_t i = 0; i < op->successor_count; i++)
      hash = hash_pointer(hash, op_successor(op, i));
  }
  return hash;
}

// A branch cannot pass on its own result.
static bool can_be_passed(const Value *value) { return !value->op || !value->op->successor_count; }

static bool operands_are_alike(const Op *a, const Op *b, uint32_t i) {
  const Value *first = op_operand(a, i), *second = op_operand(b, i);
  return first->type == second->type && operand_role(a, i) == operand_role(b, i) &&
         (first == second || (can_be_passed(first) && can_be_passed(second)));
}

static bool ops_are_alike(const Op *a, const Op *b) {
  bool alike = a->kind == b->kind && a->attrs == b->attrs && a->operand_count == b->operand_count &&
               a->result_count == b->result_count && a->successor_count == b->successor_count &&
               a->region_count == b->region_count;
  for (uint32_t i = 0; alike && i < a->operand_count; i++)
    alike = operands_are_alike(a, b, i);
  for (uint32_t i = 0; alike && i < a->result_count; i++)
    alike = result_type(a, i) == result_type(b, i);
  for (uint32_t i = 0; alike && i < a->successor_count; i++)
    alike = op_successor(a, i) == op_successor(b, i);
  return alike;
}

static bool blocks_are_alike(const Block *a, const Block *b) {
  if (a->argument_count != b->argument_count)
    return false;
  for (uint32_t i = 0; i < a->argument_count; i++)
    if (a->arguments[i]->type != b->arguments[i]->type)
      return false;
  const Op *first = a->first, *second = b->first;
  for (; first && second && ops_are_alike(first, second); first = first->next)
    second = second->next;
  return !first && !second;
}

static bool belongs_in_cluster(const void *cluster, const void *block) {
  return blocks_are_alike(((const Cluster *)cluster)->items[0], block);
}

// An operand of the leader on which the cluster's blocks disagree.
typedef struct {
  Use *use;
  Value **values; // one for each block
} Difference;

typedef VEC(Difference) Differences;

static void find_differences(Rewriter *rw, BlockRange blocks, Differences *differences) {
  Op **peers = SCRATCH_ARRAY(rw, Op *, blocks.count);
  for (uint32_t i = 0; i < blocks.count; i++)
    peers[i] = blocks.items[i]->first;
  while (peers[0]) {
    for (uint32_t operand = 0; operand < peers[0]->operand_count; operand++) {
      if (operand_role(peers[0], operand) != NO_INDEX)
        continue;
      Value **values = SCRATCH_ARRAY(rw, Value *, blocks.count);
      bool differs = false;
      for (uint32_t i = 0; i < blocks.count; i++) {
        values[i] = op_operand(peers[i], operand);
        differs |= values[i] != values[0];
      }
      if (differs)
        VEC_PUSH(differences, (Difference){&peers[0]->operands[operand], values});
    }
    for (uint32_t i = 0; i < blocks.count; i++)
      peers[i] = peers[i]->next;
  }
}

// Operands that differ in the same way share an argument. Keeps one Difference for each new one.
static void add_arguments(Rewriter *rw, BlockRange blocks, Differences *differences) {
  Block *leader = blocks.items[0];
  uint32_t first_new = leader->argument_count, kept = 0;
  VEC_FOR_EACH (each, differences) {
    Difference difference = *each;
    uint32_t twin = 0;
    while (twin < kept && memcmp(differences->items[twin].values, difference.values,
                                 blocks.count * sizeof(Value *)) != 0)
      twin++;
    if (twin == kept) {
      differences->items[kept++] = difference;
      add_argument(rw, leader, difference.values[0]->type);
    }
    set_operand(rw, difference.use->owner, use_index(difference.use),
                leader->arguments[first_new + twin]);
  }
  differences->count = kept;
}

static void pass_differences(Rewriter *rw, BlockRange blocks, uint32_t member,
                             const Differences *differences) {
  Value **extra = SCRATCH_ARRAY(rw, Value *, differences->count);
  for (uint32_t i = 0; i < differences->count; i++)
    extra[i] = differences->items[i].values[member];
  FOR_EACH_USE (edge, &blocks.items[member]->label) {
    ValueRange *passed = passed_operands(rw, edge->owner), *own = &passed[successor_index(edge)];
    *own = join_values(rw, *own, (ValueRange){extra, differences->count});
    set_passed_operands(rw, edge->owner, passed);
  }
}

// An earlier merge can have changed these blocks' branches, so they are compared again.
static bool is_still_a_cluster(BlockRange blocks) {
  for (uint32_t i = 0; i < blocks.count; i++)
    if (!is_self_contained(blocks.items[i]) ||
        (i && !blocks_are_alike(blocks.items[0], blocks.items[i])))
      return false;
  return true;
}

static bool merge_cluster(Rewriter *rw, BlockRange blocks) {
  if (blocks.count < 2 || !is_still_a_cluster(blocks))
    return false;
  begin_step(rw, "merge identical blocks", blocks.items[0]->last);
  Differences differences = {0};
  find_differences(rw, blocks, &differences);
  bool can_merge = true;
  for (uint32_t i = 0; differences.count && i < blocks.count; i++)
    can_merge &= has_only_known_branches(blocks.items[i]);
  if (can_merge) {
    add_arguments(rw, blocks, &differences);
    for (uint32_t i = 0; differences.count && i < blocks.count; i++)
      pass_differences(rw, blocks, i, &differences);
    for (uint32_t i = 1; i < blocks.count; i++)
      replace_all_uses(rw, &blocks.items[i]->label, &blocks.items[0]->label);
    erase_blocks(rw, (BlockRange){blocks.items + 1, blocks.count - 1});
  }
  VEC_FREE(&differences);
  return end_step(rw) && can_merge;
}

static bool merge_once(Rewriter *rw, Region *region) {
  HashSet by_shape = {0};
  VEC(Cluster *) clusters = {0};
  for (Block *block = region->first->next; block; block = block->next) {
    if (!is_self_contained(block))
      continue;
    uint32_t hash = hash_block(block);
    Cluster *cluster = set_find(&by_shape, hash, block, belongs_in_cluster);
    if (!cluster) {
      cluster = allocate_zeroed(1, sizeof(Cluster));
      set_add(&by_shape, hash, cluster);
      VEC_PUSH(&clusters, cluster);
    }
    VEC_PUSH(cluster, block);
  }
  bool changed = false;
  VEC_FOR_EACH (cluster, &clusters) {
    changed |= merge_cluster(rw, (BlockRange){(*cluster)->items, (*cluster)->count});
    VEC_FREE(*cluster);
    free(*cluster);
  }
  VEC_FREE(&clusters);
  set_free(&by_shape);
  return changed;
}

bool merge_identical_blocks(Engine *engine, Region *region) {
  bool changed = false;
  // Merging two blocks can make their predecessors alike.
  while (merge_once(&engine->rw, region))
    changed = true;
  return changed;
}

static Value *common_incoming_value(const Value *argument) {
  Value *common = NULL;
  FOR_EACH_USE (edge, &argument->block->label) {
    Value *value = passed_value(edge, argument);
    if (value == argument || (common && common != value))
      return NULL;
    common = value;
  }
  return common;
}

static bool is_redundant(const Value *argument) { return argument->scratch; }

bool drop_redundant_arguments(Engine *engine, Region *region) {
  Rewriter *rw = &engine->rw;
  bool changed = false;
  begin_step(rw, "drop redundant block arguments", region->op);
  FOR_EACH_BLOCK (block, region) {
    bool is_open = block->argument_count && has_only_known_branches(block);
    for (uint32_t i = 0; i < block->argument_count; i++) {
      Value *argument = block->arguments[i];
      Value *common = is_open ? common_incoming_value(argument) : NULL;
      argument->scratch = common != NULL;
      if (common)
        replace_all_uses(rw, argument, common);
      changed |= common != NULL;
    }
  }
  for (Block *block = region->first; changed && block; block = block->next)
    if (block->last && block->last->info->def->successor_operands)
      stop_passing_arguments(rw, block->last, is_redundant);
  for (Block *block = region->first; changed && block; block = block->next)
    erase_arguments(rw, block, is_redundant);
  end_step(rw);
  return changed;
}
