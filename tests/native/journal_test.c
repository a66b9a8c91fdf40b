// Random sequences of rewriter calls: rollback restores the IR exactly, down to the order of use
// lists, and a record can be sought to any step in any order. The IR need not stay valid for that.
#include "rewrite/conversion.h"
#include "rewrite_fixture.h"

static const char source[] =
    "func.func @f(%a: i32, %b: i32, %c: i1) -> i32 {\n"
    "  %x = arith.addi %a, %b : i32\n"
    "  %y:2 = \"t.region\"(%x, %a) ({\n"
    "  ^entry(%p: i32):\n"
    "    %q = arith.muli %p, %x : i32\n"
    "    \"t.jump\"(%q)[^next] : (i32) -> ()\n"
    "  ^next:\n"
    "    \"t.inner\"() ({ \"t.use\"(%q, %q) : (i32, i32) -> () }) : () -> ()\n"
    "    \"t.end\"(%p) : (i32) -> ()\n"
    "  }) {mark} : (i32, i32) -> (i32, i32)\n"
    "  %z = arith.subi %y#0, %y#1 : i32\n"
    "  \"t.jump\"(%z, %x)[^exit] : (i32, i32) -> ()\n"
    "^exit(%r: i32, %s: i32):\n"
    "  return %r : i32\n"
    "}\n";

typedef struct {
  Fixture fixture;
  uint64_t random;
  OpList ops;
  BlockList blocks;
  VEC(Value *) values;
} World;

static WalkResult take_stock_of(Op *op, void *data) {
  World *world = data;
  if (op_parent(op) && op_parent(op_parent(op)))
    VEC_PUSH(&world->ops, op);
  for (uint32_t i = 0; i < op->result_count; i++)
    VEC_PUSH(&world->values, op_result(op, i));
  for (uint32_t i = 0; op->block && i < op->region_count; i++)
    FOR_EACH_BLOCK (block, &op->regions[i]) {
      VEC_PUSH(&world->blocks, block);
      for (uint32_t j = 0; j < block->argument_count; j++)
        VEC_PUSH(&world->values, block->arguments[j]);
    }
  return WALK_ADVANCE;
}

static void take_stock(World *world) {
  world->ops.count = world->blocks.count = world->values.count = 0;
  walk_pre_order(world->fixture.module, take_stock_of, world);
}

static uint32_t hash_uses(uint32_t hash, const Value *value) {
  hash = hash_bytes(hash_pointer(hash_pointer(hash, value), value->type), value->name.data,
                    value->name.length);
  FOR_EACH_USE (use, value) {
    CHECK(use->value == value && *use->link == use && !(use->owner->flags & OP_DEAD),
          "a use list is corrupt");
    hash = hash_pointer(hash, use);
  }
  return hash;
}

static uint32_t hash_op(uint32_t hash, const Op *op) {
  hash = hash_pointer(hash_pointer(hash_pointer(hash, op), op->block), op->attrs);
  hash = hash_word(hash_word(hash, op->flags & OP_DEAD), op->loc);
  for (uint32_t i = 0; i < op->operand_count; i++)
    hash = hash_pointer(hash, op->operands[i].link ? op_operand(op, i) : NULL);
  for (uint32_t i = 0; i < op->successor_count; i++)
    hash = hash_pointer(hash, op_successor(op, i));
  return hash;
}

static uint32_t fingerprint(World *world) {
  take_stock(world);
  uint32_t hash = 0;
  VEC_FOR_EACH (op, &world->ops)
    hash = hash_op(hash, *op);
  VEC_FOR_EACH (block, &world->blocks)
    hash = hash_uses(hash_pointer(hash, (*block)->region), &(*block)->label);
  VEC_FOR_EACH (value, &world->values)
    hash = hash_uses(hash_word(hash_pointer(hash, (*value)->block), (*value)->index), *value);
  return hash;
}

static uint32_t below(World *world, uint32_t bound) { return random_below(&world->random, bound); }
#define ANY(world, list) ((world)->list.items[below(world, (world)->list.count)])

static InsertPoint any_point(World *world) {
  return below(world, 4) ? before_op(ANY(world, ops)) : block_end(ANY(world, blocks));
}

static ValueRange any_values(World *world, uint32_t count) {
  Value **values = SCRATCH_ARRAY(world->fixture.rw, Value *, count);
  for (uint32_t i = 0; i < count; i++)
    values[i] = ANY(world, values);
  return (ValueRange){values, count};
}

static void build_something(World *world) {
  Rewriter *rw = world->fixture.rw;
  rw->at = any_point(world);
  Op *op = ANY(world, ops);
  Region *region = ANY(world, blocks)->region;
  switch (below(world, 6)) {
  case 0:
    if (count_ops(op) < 20)
      clone_op(rw, op, NULL);
    break;
  case 1:
    if (op->region_count && count_ops(op) < 20)
      clone_region(rw, &op->regions[0], region, NULL, NULL);
    break;
  case 2:
    build_block(rw, region, below(world, 2) ? region->first : NULL, TYPES(rw->context->i32));
    break;
  case 3:
    materialize_constant(rw, &arith_dialect, bool_attr(rw->context, true), rw->context->i1);
    break;
  default:
    BUILD_OP(rw, kind_named(rw->context, "t.new"), any_values(world, below(world, 4)),
             TYPES(rw->context->i32), .region_count = below(world, 2));
  }
}

static void replace_something(World *world) {
  Rewriter *rw = world->fixture.rw;
  Op *op = ANY(world, ops);
  Value *from = ANY(world, values), *to = ANY(world, values);
  Block *block = ANY(world, blocks);
  switch (below(world, 7)) {
  case 0:
    erase_op(rw, op);
    break;
  case 1:
    erase_block(rw, block);
    break;
  case 2:
    replace_all_uses(rw, from, to);
    break;
  case 3:
    replace_uses_except(rw, from, to, op);
    break;
  case 4:
    replace_all_uses(rw, &block->label, &ANY(world, blocks)->label);
    break;
  default:
    replace_op_with_values(rw, op, any_values(world, op->result_count));
  }
}

static void modify_something(World *world) {
  Rewriter *rw = world->fixture.rw;
  Op *op = ANY(world, ops);
  Block *block = ANY(world, blocks);
  Type *type = integer_type(rw->context, 1 + below(world, 8));
  switch (below(world, 7)) {
  case 0:
    set_operands(rw, op, any_values(world, below(world, 4)));
    break;
  case 1:
    set_attr(rw, op, "mark", below(world, 2) ? type_attr(rw->context, type) : NULL);
    break;
  case 2:
    set_type(rw, ANY(world, values), type);
    break;
  case 3:
    insert_argument(rw, block, below(world, block->argument_count + 1), type);
    break;
  case 4:
    if (block->argument_count)
      erase_argument(rw, block, below(world, block->argument_count));
    break;
  case 5:
    if (op->successor_count)
      set_successor(rw, op, 0, block);
    break;
  default:
    set_loc(rw, op, ANY(world, ops)->loc);
  }
}

static void convert_some_signature(World *world, Block *block) {
  Rewriter *rw = world->fixture.rw;
  ArgumentConversion *arguments = convert_block_signature(rw, block);
  for (uint32_t i = 0; i < block->argument_count; i++)
    if (below(world, 2))
      arguments[i].types = copy_types(
          rw, below(world, 2) ? TYPES(rw->context->i64) : TYPES(rw->context->i1, rw->context->i1));
  apply_signature_conversion(rw, block, arguments);
}

static void move_something(World *world) {
  Rewriter *rw = world->fixture.rw;
  Block *block = ANY(world, blocks), *other = ANY(world, blocks);
  switch (below(world, 8)) {
  case 0:
    move_block(rw, block, other->region, below(world, 2) ? other : NULL);
    break;
  case 1:
    inline_region(rw, block->region, other->region, other);
    break;
  case 2:
    inline_block(rw, block, any_point(world), any_values(world, block->argument_count));
    break;
  case 3:
    split_block(rw, any_point(world));
    break;
  case 4:
    split_off_head(rw, any_point(world));
    break;
  case 5:
    convert_some_signature(world, block);
    break;
  default:
    move_op(rw, ANY(world, ops), any_point(world));
  }
}

static uint32_t refused_calls, accepted_calls;

// A call that the rewriter refuses is rolled back at once, which must be exact too.
static void make_random_call(World *world) {
  static void (*const calls[])(World *) = {build_something, replace_something, modify_something,
                                           move_something};
  Rewriter *rw = world->fixture.rw;
  uint32_t before = fingerprint(world);
  Checkpoint start = checkpoint(rw);
  calls[below(world, LENGTH_OF(calls))](world);
  take_stock(world);
  if (!rw->failed && world->ops.count && world->values.count) {
    keep_changes(rw);
    accepted_calls++;
    return;
  }
  roll_back(rw, start);
  rw->failed = false;
  refused_calls++;
  CHECK(fingerprint(world) == before, "a refused call left a trace");
}

static void make_random_calls(World *world, uint32_t count, uint32_t depth) {
  Rewriter *rw = world->fixture.rw;
  for (uint32_t i = 0; i < count; i++) {
    if (!depth || below(world, 8)) {
      make_random_call(world);
      continue;
    }
    uint32_t before = fingerprint(world);
    uint64_t changes = rewriter_change_count(rw);
    Checkpoint start = checkpoint(rw);
    make_random_calls(world, 1 + below(world, 12), depth - 1);
    roll_back(rw, start);
    CHECK(fingerprint(world) == before, "an inner rollback was not exact");
    CHECK(rewriter_change_count(rw) == changes, "rolled-back changes were counted");
  }
}

static World open_world(uint64_t seed, bool recording) {
  return (World){open_fixture_with(source, (RewriterOptions){recording}, (PassScope){0}), seed};
}

static void close_world(World *world) {
  VEC_FREE(&world->ops);
  VEC_FREE(&world->blocks);
  VEC_FREE(&world->values);
  close_fixture(&world->fixture);
}

static void rollback_restores_the_ir(void) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    World world = open_world(seed, seed % 2);
    const char *text = module_text(&world.fixture);
    uint32_t before = fingerprint(&world);
    Checkpoint start = checkpoint(world.fixture.rw);
    make_random_calls(&world, 40, 2);
    roll_back(world.fixture.rw, start);
    CHECK(fingerprint(&world) == before, "seed %u", (unsigned)seed);
    expect_ir(&world.fixture, text);
    CHECK(verify(world.fixture.context, world.fixture.module), "seed %u", (unsigned)seed);
    close_world(&world);
  }
  CHECK(accepted_calls > 3 * refused_calls, "only %u calls of %u were accepted", accepted_calls,
        accepted_calls + refused_calls);
}

static void any_step_can_be_sought_in_any_order(void) {
  for (uint64_t seed = 1000; seed < 1150; seed++) {
    World world = open_world(seed, true);
    Rewriter *rw = world.fixture.rw;
    VEC(uint32_t) states = {0};
    VEC_PUSH(&states, fingerprint(&world));
    while (states.count < 25) {
      begin_step(rw, "random", NULL);
      make_random_calls(&world, 3, 1);
      end_step(rw);
      if (rewriter_record(rw)->steps.count == states.count)
        VEC_PUSH(&states, fingerprint(&world));
    }
    end_pass(rw, true);
    for (uint32_t i = 0; i < 40; i++) {
      uint32_t step = below(&world, states.count);
      seek_to_step(rw, step);
      CHECK(fingerprint(&world) == states.items[step], "seed %u, step %u", (unsigned)seed, step);
    }
    VEC_FREE(&states);
    close_world(&world);
  }
}

int main(void) {
  RUN_TEST(rollback_restores_the_ir);
  RUN_TEST(any_step_can_be_sought_in_any_order);
}
