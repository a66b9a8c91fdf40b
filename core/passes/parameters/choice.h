// Chooses parameters for a module of TFHE ops, without changing it.
#pragma once

#include "passes/parameters/noise/analysis.h"
#include "passes/pass.h"

#define MAX_TRIP_COUNT_OPTION                                                                      \
  {"max-trip-count", OPTION_INTEGER, "1048576",                                                    \
   "The iterations to allow for in a loop whose bounds are not known."}

// The options that `read_key_options` reads. Without SINGLE_SET_OPTION there is always one set.
#define KEY_OPTIONS                                                                                \
  {"p-error", OPTION_NUMBER, "9.094947017729282e-13",                                              \
   "The chance that a run gives any wrong output, as Concrete's global_p_error; by default "       \
   "2^-40."},                                                                                      \
      {"parameters", OPTION_LIST, "",                                                              \
       "Skips the search: k, log2 N, n, then levels and log2 base of the bootstrap and of the "    \
       "keyswitch; for WoP-PBS also of the circuit bootstrap and of the packing. Add `paired` "    \
       "for a paired key."},                                                                       \
      {"key-budget", OPTION_TEXT, "2GiB",                                                          \
       "The most that the evaluation keys may take: bytes, or a number with KiB, MiB or GiB."},    \
      {"runs", OPTION_INTEGER, "1",                                                                \
       "How many runs the keys will serve. More runs buy faster evaluation with larger keys."},    \
      {"small-keys", OPTION_BOOL, "false",                                                         \
       "Counts the time to send the keys to a server, at 20 Mbit/s, as part of making them."},     \
      {"small-results", OPTION_BOOL, "false",                                                      \
       "Gives results that go back to a client the smallest modulus that p-error allows."},        \
      {"refine-rotations", OPTION_BOOL, "true",                                                    \
       "Lets a bootstrap do more work to read its input more precisely, in place of a larger "     \
       "ring."},                                                                                   \
      {"pair-key-bits", OPTION_BOOL, "true",                                                       \
       "Lets a blind rotation take two bits of the key at a time, which is faster with a larger "  \
       "key."},                                                                                    \
      {"rekey-results", OPTION_BOOL, "true",                                                       \
       "Lets a keyswitch between big keys follow a lookup, so that it can have a ring of its "     \
       "own."},                                                                                    \
      {"own-secrets", OPTION_BOOL, "false",                                                        \
       "Lets no secret key serve two shapes of ring, or a ring and a keyswitch."},                 \
      MAX_TRIP_COUNT_OPTION

#define SINGLE_SET_OPTION                                                                          \
  {"single-set", OPTION_BOOL, "false", "Uses one parameter set for the whole program."}

typedef struct {
  double failure_bound;
  uint64_t key_budget;
  double max_trip_count, runs;
  bool single_set, plain_rotations, may_pair, may_rekey, own_secrets, small_keys, small_results,
      forced;
  TfheParameters parameters; // if forced
  uint32_t max_dimension;    // as in TfheProblem
} KeyOptions;

// False after an error.
bool read_key_options(KeyOptions *options, const Pass *pass);

typedef struct {
  NoiseReport noise;
  TfheSolution solution;
  uint8_t *set_of_group;
  TfheAnswer *answers; // for each demand
  double runs;
} KeyChoice;

// False after an error in the analysis; that nothing fits is a verdict, not an error. `choice` must
// be freed either way.
bool choose_keys(KeyChoice *choice, Context *context, Op *root, const KeyOptions *options);
void key_choice_free(KeyChoice *choice);
// The cost of the best choice of keys, or infinity if none fits. Reports nothing.
double estimate_cost(Context *context, Op *root, const KeyOptions *options);

// Reports the warnings that the choice calls for. If nothing fits, reports why and returns false.
bool review_choice(const KeyChoice *choice, Context *context, const KeyOptions *options, Loc pass);
// Replaces the context's `key_reasons`, for a choice that fits.
void explain_choice(const KeyChoice *choice, Context *context);
// Names the demand for a message, such as "this 4-bit lookup".
const char *describe_demand(Arena *arena, const TfheDemand *demand);
