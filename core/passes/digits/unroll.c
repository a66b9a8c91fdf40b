// wide-unroll: a loop hands on clean digits after every iteration, and knows little of their
// ranges. Unrolled, its carries can wait, so loops are unrolled as far as a budget for the module
// allows.
#include "dialects/scf/editing.h"
#include "dialects/tensor/tensor.h"
#include "dialects/wide/wide.h"
#include "passes/digits/passes.h"
#include "passes/fhe/parts.h"
#include "rewrite/greedy.h"

// In lookups: what any op adds to the size of the program.
#define SIZE_OF_OP 0.25
// Beyond so many addends in one sum, each saves next to nothing more.
enum { MAX_ROUND = 16 };

typedef struct {
  double size;
  bool has_wide, has_sum, has_loop;
} BodySurvey;

// The size is that with every counted loop in it unrolled, if `unrolled`.
static BodySurvey survey_regions(const Op *parent, bool unrolled) {
  BodySurvey survey = {0};
  for (uint32_t i = 0; i < parent->region_count; i++) {
    FOR_EACH_BLOCK (block, &parent->regions[i]) {
      FOR_EACH_OP (op, block) {
        BodySurvey inner = survey_regions(op, unrolled);
        uint64_t trips;
        if (unrolled && op->kind == SCF_FOR && inner.has_wide && loop_trip_count(op, &trips))
          inner.size *= (double)trips;
        survey.size += SIZE_OF_OP + estimated_lookups(op) + inner.size;
        survey.has_wide |= inner.has_wide || (op->result_count && holds_wide(result_type(op, 0)));
        survey.has_sum |= op->kind == WIDE_ADDI || op->kind == WIDE_SUBI;
        survey.has_loop |= inner.has_loop || op_has_trait(op, LOOP);
      }
    }
  }
  return survey;
}

// Clear arithmetic is folded on the way, so that the bounds of inner loops become constants.
static bool fold_arithmetic(Rewriter *rw, const Op *op, Map *mapping) {
  if (op->info->dialect != &arith_dialect || op->result_count != 1 || !op->operand_count)
    return false;
  Value **operands = SCRATCH_ARRAY(rw, Value *, op->operand_count);
  for (uint32_t i = 0; i < op->operand_count; i++)
    operands[i] = mapped_value(mapping, op_operand(op, i));
  rw->loc = op->loc;
  Value *folded = build_or_fold_value(rw, op->kind, result_type(op, 0), op->attrs,
                                      (ValueRange){operands, op->operand_count});
  map_put(mapping, op_result(op, 0), folded);
  return true;
}

static Value *build_later_index(Rewriter *rw, const Op *loop, Value *index, uint64_t iterations) {
  rw->loc = loop->loc;
  Value *distance =
      build_binary_with(rw, ARITH_MULI, op_operand(loop, FOR_STEP), (int64_t)iterations);
  return build_binary(rw, ARITH_ADDI, index, distance);
}

// Returns what the last of the iterations yields.
static ValueRange copy_iterations(Rewriter *rw, const Op *loop, Value *first, uint64_t count,
                                  ValueRange carried) {
  for (uint64_t copy = 0; copy < count && !rw->failed; copy++)
    carried = copy_iteration(rw, loop, build_later_index(rw, loop, first, copy), carried,
                             fold_arithmetic);
  return carried;
}

// The iterations that do not fill a round come first. The rounds are counted from zero, since their
// own step might not fit the type of the index.
static void unroll_loop(Rewriter *rw, Op *loop, uint64_t trips, uint64_t round) {
  begin_step(rw, round == trips ? "unroll loop" : "gather iterations", loop);
  uint64_t alone = round == trips ? trips : trips % round;
  Value *lower = op_operand(loop, FOR_LOWER);
  ValueRange carried = copy_iterations(rw, loop, lower, alone, inits_of(rw, loop));
  if (alone < trips) {
    Value *start = build_later_index(rw, loop, lower, alone), *zero = build_index(rw, 0);
    Value *stride = build_binary_with(rw, ARITH_MULI, op_operand(loop, FOR_STEP), (int64_t)round);
    Value *count = build_index(rw, (int64_t)(trips / round));
    Op *rounds = begin_for(rw, zero, count, build_index(rw, 1), carried.items, carried.count,
                           LOOP_SEQUENTIAL);
    Value *number = for_index(rounds);
    if (number->type != lower->type)
      number = build_arith_cast(rw, ARITH_INDEX_CAST, number, lower->type);
    Value *first =
        build_binary(rw, ARITH_ADDI, start, build_binary(rw, ARITH_MULI, number, stride));
    carried = values_from(arguments_of(rw, op_body(rounds, 0)), 1);
    end_for(rw, rounds, copy_iterations(rw, loop, first, round, carried).items);
    carried = results_of(rw, rounds);
  }
  replace_op_with_values(rw, loop, carried);
  end_step(rw);
}

// Returns the iterations that one round should have, and takes their size from the budget.
static uint64_t choose_round(const Op *loop, uint64_t trips, double *budget) {
  BodySurvey whole = survey_regions(loop, true);
  uint64_t round = 0;
  if (whole.has_wide && (trips == 1 || whole.size * (double)trips <= *budget))
    round = trips;
  else if (whole.has_sum && !whole.has_loop && !is_marked_parallel(loop))
    round = (uint64_t)MIN(*budget / whole.size / 2, (double)MIN(trips / 2, MAX_ROUND));
  if (round < 2 && round != trips)
    return 0;
  *budget -= survey_regions(loop, false).size * (double)(round + trips % round - 1);
  return round;
}

static void unroll_within(Rewriter *rw, Op *parent, double *budget) {
  for (uint32_t i = 0; i < parent->region_count; i++) {
    FOR_EACH_BLOCK (block, &parent->regions[i]) {
      for (Op *op = block->first, *next; op && !rw->failed; op = next) {
        uint64_t trips = 0;
        uint64_t round = op->kind == SCF_FOR && loop_trip_count(op, &trips) && trips
                             ? choose_round(op, trips, budget)
                             : 0;
        Op *before = op->previous;
        next = op->next;
        if (round)
          unroll_loop(rw, op, trips, round);
        else
          unroll_within(rw, op, budget);
        if (round && round == trips)
          next = before ? before->next : block->first;
      }
    }
  }
}

static bool fill_by_loops(Rewriter *rw, Op *op, Value **operands) {
  return holds_wide(result_type(op, 0))
             ? generate_by_loops(rw, op, operands)
             : match_failure(rw, op, "its elements are not wide integers");
}

static bool run(Pass *pass) {
  static const Pattern patterns[] = {
      PATTERN(TENSOR_GENERATE, fill_by_loops, "Loops can yield all the digits of an element."),
      PATTERN(TENSOR_PAD, fill_by_loops,
              "Loops fill a tensor with padding, and the source is inserted."),
      {0},
  };
  if (!apply_greedily(pass->rewriter, pass->root,
                      &(GreedyConfig){.patterns = {patterns},
                                      .simplification = SIMPLIFY_DISABLED,
                                      .no_folding = true})
           .ok)
    return false;
  double budget =
      (double)option_integer(pass, "inline-lookups") - survey_regions(pass->root, false).size;
  unroll_within(pass->rewriter, pass->root, &budget);
  return !pass->rewriter->failed;
}

const PassDef wide_unroll_pass = {
    .name = "wide-unroll",
    .doc = "Unrolls counted loops over wide integers, so that carries can wait across their "
           "iterations.",
    .options = (const OptionDef[]){INLINE_LOOKUPS_OPTION, {0}},
    .run = run,
    .whole_module = true,
};
