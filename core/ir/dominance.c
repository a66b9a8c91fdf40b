// The iterative algorithm of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#include "ir/dominance.h"

typedef VEC(DominatorNode *) Nodes;

static uint32_t successor_count(const Block *block) {
  return block->last ? block->last->successor_count : 0;
}

static DominatorNode *add_node(Dominance *dominance, Block *block) {
  DominatorNode *node = ARENA_NEW(&dominance->arena, DominatorNode);
  node->block = block;
  map_put(&dominance->nodes, block, node);
  return node;
}

// Until the tree is numbered, `entered` counts the successors visited and `left` is the place in
// post-order.
static Nodes post_order(Dominance *dominance, Region *region) {
  Nodes order = {0}, stack = {0};
  VEC_PUSH(&stack, add_node(dominance, region->first));
  while (stack.count) {
    DominatorNode *node = VEC_LAST(&stack);
    if (node->entered == successor_count(node->block)) {
      node->left = order.count;
      VEC_PUSH(&order, VEC_POP(&stack));
      continue;
    }
    Block *successor = op_successor(node->block->last, node->entered++);
    if (successor->region == region && !map_get(&dominance->nodes, successor))
      VEC_PUSH(&stack, add_node(dominance, successor));
  }
  VEC_FREE(&stack);
  return order;
}

static DominatorNode *common_dominator(DominatorNode *a, DominatorNode *b) {
  while (a != b) {
    if (a->left < b->left)
      a = a->parent;
    else
      b = b->parent;
  }
  return a;
}

static bool update_parent(Dominance *dominance, DominatorNode *node) {
  DominatorNode *parent = NULL;
  FOR_EACH_USE (branch, &node->block->label) {
    Block *from = branch->owner->block;
    bool local = from && from->region == node->block->region;
    DominatorNode *predecessor = local ? map_get(&dominance->nodes, from) : NULL;
    if (predecessor && predecessor->parent)
      parent = parent ? common_dominator(parent, predecessor) : predecessor;
  }
  bool changed = node->parent != parent;
  node->parent = parent;
  return changed;
}

static void number_tree(DominatorNode *node) {
  for (uint32_t time = 0; node;) {
    node->entered = time++;
    if (node->first_child) {
      node = node->first_child;
      continue;
    }
    while (node) {
      node->left = time++;
      if (node->next_sibling) {
        node = node->next_sibling;
        break;
      }
      node = node->parent;
    }
  }
}

static void build_tree(Dominance *dominance, Region *region) {
  Nodes order = post_order(dominance, region);
  DominatorNode *root = VEC_POP(&order);
  root->parent = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = order.count; i--;)
      changed |= update_parent(dominance, order.items[i]);
  }
  root->parent = NULL;
  VEC_FOR_EACH (node, &order) {
    (*node)->next_sibling = (*node)->parent->first_child;
    (*node)->parent->first_child = *node;
  }
  number_tree(root);
  map_put(&dominance->nodes, region, root);
  VEC_FREE(&order);
}

DominatorNode *dominator_node(Dominance *dominance, Block *block) {
  if (!map_get(&dominance->nodes, block->region))
    build_tree(dominance, block->region);
  return map_get(&dominance->nodes, block);
}

// For two blocks of one region. Every block dominates itself and the unreachable ones.
static bool block_dominates(Dominance *dominance, Block *a, Block *b) {
  if (a == b || a == a->region->first)
    return true;
  const DominatorNode *outer = dominator_node(dominance, a);
  const DominatorNode *inner = map_get(&dominance->nodes, b);
  return !inner || (outer && outer->entered < inner->entered && inner->left < outer->left);
}

bool is_graph_region(const Region *region) {
  return region->op && region->first == region->last &&
         op_has_trait(region->op, GRAPH_REGIONS | UNREGISTERED);
}

bool value_dominates(Dominance *dominance, const Value *value, Op *user) {
  Block *block = value_block(value);
  Op *peer = block && block->region ? ancestor_in_region(user, block->region) : NULL;
  if (!peer)
    return false;
  if (peer->block != block)
    return block_dominates(dominance, block, peer->block);
  return !value->op || op_is_before(value->op, peer) || is_graph_region(block->region);
}

void dominance_free(Dominance *dominance) {
  map_free(&dominance->nodes);
  arena_free(&dominance->arena);
}
