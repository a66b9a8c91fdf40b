/** The rows that the IR view shows for the current selection. */
import type { Inspection, Moment } from "toroscope";
import { moment, otherRecording, recording } from "../state/pipeline.js";
import { resource } from "../state/resource.js";
import { shown } from "../state/work.js";
import { workerFunction } from "../state/worker.js";
import type { align } from "./align.js";

/** Longer constants are elided on screen. Downloads keep them. */
const ELEMENT_LIMIT = 1024;

const aligner = workerFunction<typeof align>(
  () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
);
// It loads while the compiler does.
aligner.start();

type Version = [Inspection, Moment];

const lastOf = (inspection: Inspection): Version => [
  inspection,
  { stage: inspection.passes.length },
];

function versions(): [Version | undefined, Version] | undefined {
  const inspection = recording.value;
  if (!inspection) return undefined;
  if (shown.comparing)
    return otherRecording.value && [lastOf(inspection), lastOf(otherRecording.value)];
  const { stage, step } = moment.value;
  const before = step ? { stage, step: step - 1 } : { stage: stage - 1 };
  return [
    stage && shown.layout !== "plain" ? [inspection, before] : undefined,
    [inspection, moment.value],
  ];
}

export const listing = resource(() => {
  const [before, after] = versions() ?? [];
  const split = shown.layout === "split" && before !== undefined;
  const { comparing } = shown;
  if (!after) return undefined;
  const print = ([inspection, at]: Version) => inspection.view(at, { elementLimit: ELEMENT_LIMIT });
  return async () => {
    const [earlier, later] = await Promise.all([before && print(before), print(after)]);
    const rows = await aligner.call([earlier, later, split]);
    // The panels know the ops of the first pipeline only, and the same ids name others in the second.
    if (comparing) for (const { ops } of rows.columns) ops.fill(0);
    return { ...rows, place: JSON.stringify([after[1], split]) };
  };
});
