// Decides which classes share a set. It starts from one set for all, and then offers each tier and
// each class in turn a set of its own.
#include "tfhe/model/assess.h"

#include <math.h>

// A further set makes the program harder to read, so it must save this share of the time.
#define LEAST_SAVING 0.015

typedef uint32_t ClassSet;

typedef struct {
  TfheCandidate candidate;
  double cost;
} Partition;

// Classes that may change their set together: one class, or a whole tier, which can change its key
// too.
typedef struct {
  ClassSet classes;
  double ms; // that their lookups take
} ClassMove;

typedef struct {
  ClassMove items[2 * TFHE_MAX_CLASSES];
  uint32_t count;
} ClassMoves;

static ClassSet classes_with(const uint8_t *numbers, uint32_t class_count, uint32_t number) {
  ClassSet classes = 0;
  for (uint32_t class = 0; class < class_count; class++)
    classes |= (ClassSet)(numbers[class] == number) << class;
  return classes;
}

static ClassSet classes_of_set(const TfheCandidate *candidate, uint32_t set) {
  return classes_with(candidate->set_of_class, candidate->summary->class_count, set);
}

static ClassSet classes_of_tier(const TfheSummary *summary, uint32_t tier) {
  return classes_with(summary->tier_of_class, summary->class_count, tier);
}

static void move_classes(TfheCandidate *candidate, ClassSet classes, uint32_t set) {
  for (; classes; classes &= classes - 1)
    candidate->set_of_class[__builtin_ctz(classes)] = (uint8_t)set;
}

static void improve(Partition *partition, uint32_t set) {
  if (classes_of_set(&partition->candidate, set))
    partition->cost = tfhe_improve_set(&partition->candidate, set);
}

static void drop_unused_sets(TfheCandidate *candidate) {
  uint32_t kept = 0;
  for (uint32_t set = 0; set < candidate->set_count; set++) {
    ClassSet classes = classes_of_set(candidate, set);
    if (!classes)
      continue;
    move_classes(candidate, classes, kept);
    candidate->sets[kept++] = candidate->sets[set];
  }
  candidate->set_count = kept;
}

// Moves classes to this set wherever that is cheaper. Returns whether any moved.
static bool attract(Partition *partition, const ClassMoves *moves, uint32_t set) {
  double before = partition->cost;
  for (const ClassMove *move = moves->items; move < moves->items + moves->count; move++) {
    Partition next = *partition;
    move_classes(&next.candidate, move->classes, set);
    next.cost = tfhe_candidate_cost(&next.candidate);
    if (next.cost < partition->cost)
      *partition = next;
  }
  return partition->cost < before;
}

static void offer_own_set(Partition *best, const ClassMoves *moves, ClassSet classes) {
  uint32_t old = best->candidate.set_of_class[__builtin_ctz(classes)];
  uint32_t added = best->candidate.set_count;
  ClassSet before = classes_of_set(&best->candidate, old);
  if (added == TFHE_MAX_SETS || classes == before || (classes & ~before))
    return;
  Partition next = *best;
  next.candidate.sets[next.candidate.set_count++] = next.candidate.sets[old];
  move_classes(&next.candidate, classes, added);
  improve(&next, added);
  if (attract(&next, moves, added))
    improve(&next, added);
  improve(&next, old);
  if (next.cost > best->cost * (1 - LEAST_SAVING))
    return;
  drop_unused_sets(&next.candidate);
  *best = next;
}

static int compare_moves(const void *left, const void *right) {
  const ClassMove *a = left, *b = right;
  if (a->ms != b->ms)
    return a->ms > b->ms ? -1 : 1;
  return a->classes > b->classes ? -1 : a->classes < b->classes;
}

// Lists the moves with the most to gain first.
static ClassMoves list_moves(const TfheCandidate *candidate) {
  const TfheSummary *summary = candidate->summary;
  ClassMoves moves = {0};
  for (uint32_t class = 0; class < summary->class_count; class++)
    moves.items[moves.count++].classes = (ClassSet)1 << class;
  for (uint32_t tier = 0; tier < summary->tier_count; tier++)
    if (!is_power_of_two(classes_of_tier(summary, tier)))
      moves.items[moves.count++].classes = classes_of_tier(summary, tier);
  TfheAnswer *answers = allocate(summary->need_count, sizeof *answers);
  tfhe_assess_candidate(candidate, answers);
  for (ClassMove *move = moves.items; move < moves.items + moves.count; move++)
    for (uint32_t i = 0; i < summary->need_count; i++)
      move->ms += move->classes >> summary->needs[i].class & 1 ? answers[i].ms : 0;
  free(answers);
  qsort(moves.items, moves.count, sizeof *moves.items, compare_moves);
  return moves;
}

static void add_sets(Partition *best) {
  ClassMoves moves = list_moves(&best->candidate);
  for (const ClassMove *move = moves.items; move < moves.items + moves.count; move++)
    offer_own_set(best, &moves, move->classes);
  for (uint32_t set = 0; best->candidate.set_count > 1 && set < best->candidate.set_count; set++) {
    attract(best, &moves, set);
    improve(best, set);
  }
  drop_unused_sets(&best->candidate);
}

// Where no one set serves, several may. This gives the tiers their sets one by one, each a new one
// for as long as there is room.
static Partition start_apart(const TfheSummary *summary, TfheParameters first_guess) {
  Partition parts = {{summary}};
  memset(parts.candidate.set_of_class, TFHE_NO_SET, sizeof parts.candidate.set_of_class);
  for (uint32_t tier = summary->tier_count; tier-- && !isinf(parts.cost);) {
    if (parts.candidate.set_count < TFHE_MAX_SETS)
      parts.candidate.sets[parts.candidate.set_count++] = first_guess;
    move_classes(&parts.candidate, classes_of_tier(summary, tier), parts.candidate.set_count - 1);
    improve(&parts, parts.candidate.set_count - 1);
  }
  return parts;
}

static Partition best_partition(const TfheSummary *summary) {
  const TfheParameters largest = {{1, TFHE_MAX_LOG_SIZE}};
  Partition best = {{summary, 1, {largest}}};
  improve(&best, 0);
  if (summary->problem->single_set)
    return best;
  if (isinf(best.cost) && summary->tier_count > 1)
    best = start_apart(summary, largest);
  if (!isinf(best.cost))
    add_sets(&best);
  return best;
}

// The demand that asks the most precision of the noise that reaches it.
static uint32_t hardest_demand(const TfheProblem *problem) {
  // About the least variance that any set gives each source.
  const TfheNoise least = {0x1p-124, 0x1p-65, 0x1p-44};
  uint32_t hardest = 0;
  double most = -1;
  for (uint32_t i = 0; i < problem->demand_count; i++) {
    const TfheDemand *demand = &problem->demands[i];
    bool is_lookup = demand->kind == TFHE_DEMAND_LOOKUP;
    double variance = demand->noise.fresh * least.fresh +
                      demand->noise.bootstrapped * least.bootstrapped +
                      demand->noise.wide * least.wide;
    double margin = tfhe_demand_margin(demand);
    double need =
        is_lookup && demand->bits >= TFHE_MAX_WOP_BITS ? INFINITY : variance / (margin * margin);
    if (need > most) {
      most = need;
      hardest = i;
    }
  }
  return hardest;
}

TfheSolution tfhe_search(const TfheProblem *problem, uint8_t *set_of_group, TfheAnswer *answers) {
  TfheSummary summary = tfhe_summarize(problem, set_of_group), few = tfhe_condense(&summary);
  Partition best = best_partition(&few);
  best.candidate.summary = &summary;
  TfheSolution solution = isinf(best.cost) ? (TfheSolution){TFHE_TOO_NOISY, hardest_demand(problem)}
                                           : tfhe_candidate_solution(&best.candidate, answers);
  for (uint32_t i = 0; i < problem->group_count; i++)
    set_of_group[i] =
        isinf(best.cost) ? 0 : best.candidate.set_of_class[summary.host_of_tier[set_of_group[i]]];
  free(few.needs);
  free(summary.needs);
  return solution;
}
