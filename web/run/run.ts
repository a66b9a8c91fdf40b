/** Starts and cancels runs, and holds the latest one. */
import { computed, signal } from "@preact/signals";
import type { PlanOptions, Progress, RunResult, ToroscopeError } from "toroscope";
import { runner } from "../state/engines.js";
import { pane } from "../state/notices.js";
import { pipelineOptions } from "../state/pipeline.js";
import { resource } from "../state/resource.js";
import { document, show, type Work, wholeWork, work } from "../state/work.js";
import { inputText } from "./inputs.js";

export interface Outcome {
  document: string;
  of: Work;
  result?: RunResult;
  /** The same source without encryption, unless it cannot run as it stands. */
  clear?: RunResult;
  error?: ToroscopeError;
}

export const running = signal<AbortController | undefined>(undefined);
export const progress = signal<Progress | undefined>(undefined);
const latest = signal<Outcome | undefined>(undefined);
export const outcome = computed(() =>
  latest.value?.document === document.value.id ? latest.value : undefined,
);

export function planOptions(): PlanOptions {
  return { ...pipelineOptions(), mode: work.mode, entry: work.entry, seed: work.seed || undefined };
}

export const plan = resource(() => {
  const [source, options] = [work.source, planOptions()];
  // Asked again after each run, which leaves its keys at hand.
  void outcome.value;
  // The engine would only answer once the run is over, and the answer would then be stale.
  return async (superseded) => {
    const engine = await runner();
    return engine.plan(source, { ...options, signal: running.peek() ? undefined : superseded });
  };
});

export async function startRun(): Promise<void> {
  if (running.value) return;
  const controller = new AbortController();
  const subject = { document: document.value.id, of: wholeWork.value };
  const given = planOptions();
  running.value = controller;
  show({ panel: "run" });
  pane.value = "details";
  try {
    const [engine, inputs] = await Promise.all([runner(), inputText()]);
    const options = { ...given, inputs, probes: true, signal: controller.signal };
    const onProgress = (now: Progress): void => {
      progress.value = now;
    };
    const result = await engine.run(subject.of.source, { ...options, timeline: true, onProgress });
    const clear =
      options.mode === "clear"
        ? undefined
        : await engine.run(subject.of.source, { ...options, mode: "clear" }).catch(() => undefined);
    latest.value = { ...subject, result, clear };
  } catch (error) {
    latest.value = { ...subject, error: error as ToroscopeError };
  }
  running.value = progress.value = undefined;
}
