// Watches a run for the client: how often each op ran, and what some of its results decrypt to.
// The evaluator shows results to `probes_observe` and gets nothing back.
#pragma once

#include "eval/client.h"
#include "eval/machine.h"

typedef struct {
  VEC(Probe *) probes;
  pthread_mutex_t lock; // of their samples
} Probes;

// Gives each step of the plan a probe, which lives as long as the plan.
void probes_attach(Probes *probes, RunPlan *plan, Client *client);
Observer probes_observe;
void probes_write(const Probes *probes, Context *context, Json *json);
