// The parameter search: the sets with the least time that give 128-bit security, keep a whole run
// within its failure bound, and fit the key budget.
//
// The compiler sorts ciphertexts into *groups* that must share a key, because leveled ops, tensors
// or control flow join them. Only a lookup leads from one group to another. The search gives each
// lookup a set and a refinement, and each group a key. A lookup keyswitches from the key of its
// `from` group to the small key of its set, and bootstraps to the big key of that set. A key is
// named by its dimension, so that is the key of its `to` group if their dimensions agree. If not,
// a keyswitch between the two big keys follows: see rekey.h.
#pragma once

#include "tfhe/parameters.h"

#define TFHE_MAX_SETS 8
// Lookups of this many bits or more are *wide*. One goes by WoP-PBS if its set has the keys for
// that, unless it has several tables.
#define TFHE_WIDE_BITS 7
#define TFHE_NOISE_PARTS 4

// A variance, as so many times that of each source in the value's group: sums of squared weights.
typedef struct {
  double fresh;
  double bootstrapped; // results of lookups that are not wide
  double wide;         // results of wide lookups, and of every CRT lookup
} TfheNoise;

// A share of `bootstrapped` and `wide`, and the lookups that it can come from: those that write
// into the group and whose `tfhe_writer_bit` is in `writers`.
typedef struct {
  double weight;
  uint64_t writers;
} TfheNoisePart;

static inline uint64_t tfhe_writer_bit(uint32_t demand) { return UINT64_C(1) << demand % 64; }

typedef enum {
  TFHE_DEMAND_RESULT,     // decrypt a ciphertext of `from`
  TFHE_DEMAND_LOOKUP,     // look up a native ciphertext
  TFHE_DEMAND_CRT_LOOKUP, // look up one ciphertext per residue, and get as many
} TfheDemandKind;

// A place where noise can make the run wrong. Equal demands need not be merged.
typedef struct {
  TfheDemandKind kind;
  uint32_t from, to; // groups; a result has no `to`
  // The message bits under the padding bit, which give the margin 2^-(bits + 2). A sign bootstrap
  // is a lookup of 0 bits, with its noise taken after the shift. CRT lookups ignore it.
  uint32_t bits;
  double margin;    // if not 0, replaces that margin: 1 / (2m) for a result modulo m
  uint32_t outputs; // tables that share the blind rotation; 0 means 1
  TfheNoise noise;  // of the ciphertext that is read
  double count;     // times in one run
  // The rest may be left at zero.
  TfheNoisePart parts[TFHE_NOISE_PARTS]; // without any, the noise may be from any lookup
  bool factored;                         // its tables are, and not interleaved
  bool only_by_wop, only_by_rotation;
  bool may_rekey; // its results can each be taken through a keyswitch
  // If not 0, the number, from 1, of an earlier demand whose keyswitch it shares, and so its set.
  // That one has 0 here.
  uint32_t sibling;
  double together; // how many lookups can run at once with it, itself included; 0 for many
  // The noise that a lookup's result can bear and still be decoded. It matters only if no demand
  // reads that result, which the client may look at all the same.
  double result_margin;
} TfheDemand;

// Work that only adds to the cost, in ciphertexts.
typedef struct {
  double encryptions, leveled_ops;
} TfheGroup;

typedef struct {
  const TfheDemand *demands;
  uint32_t demand_count;
  const TfheGroup *groups;
  uint32_t group_count;  // at least 1
  TfheResidues residues; // of the CRT lookups
  double failure_bound;
  uint64_t key_budget;    // bytes
  uint32_t wide_bits;     // if not 0, replaces TFHE_WIDE_BITS
  uint32_t max_dimension; // of a big key, if not 0
  double runs;            // that the keys will serve; 0 means 1
  bool single_set;
  bool plain_rotations; // none is refined
  bool may_pair;        // sets may have paired keys
  bool keys_travel;     // the time to send them counts as part of making them
  bool own_secrets;     // no secret key serves two shapes of ring, or a ring and a keyswitch
} TfheProblem;

// What the search minimises: the time of one run, with its share of making the keys.
static inline double tfhe_ms_per_run(double keygen_ms, double evaluation_ms, double runs) {
  return keygen_ms / MAX(runs, 1) + evaluation_ms;
}

typedef enum {
  TFHE_FITS,
  TFHE_TOO_NOISY,   // no parameters meet the failure bound; the search sets only `hardest`
  TFHE_OVER_BUDGET, // the solution has the smallest keys found that meet it
} TfheVerdict;

// How one demand is met.
typedef struct {
  uint32_t set; // of a lookup; for a result, one with the key of its group
  uint32_t refinement;
  bool by_wop;
  TfheKeySpec rekey; // that its results go through, if it has levels
  double variance;   // of the ciphertext that is read
  double ms;         // for all its `count` times, on one core
} TfheAnswer;

typedef struct {
  TfheVerdict verdict;
  uint32_t hardest; // the demand most likely to fail
  uint32_t set_count;
  TfheParameters sets[TFHE_MAX_SETS];
  double failure_probability;
  uint64_t key_bytes;
  double keygen_ms, evaluation_ms;
} TfheSolution;

// Gives each group a set whose big key is the group's, and each demand its answer. `answers` may be
// NULL.
TfheSolution tfhe_search(const TfheProblem *problem, uint8_t *set_of_group, TfheAnswer *answers);

// What one given set would do without refinement, with every field filled whatever the verdict.
TfheSolution tfhe_assess(const TfheProblem *problem, const TfheParameters *parameters,
                         TfheAnswer *answers);
