/** The laid-out graph of the current selection. */
import { moment, recording } from "../state/pipeline.js";
import { resource } from "../state/resource.js";
import { shown } from "../state/work.js";
import { workerFunction } from "../state/worker.js";
import type { draw } from "./layout.js";

const layOut = workerFunction<typeof draw>(
  () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
);

export const drawing = resource(() => {
  const [inspection, at, name] = [recording.value, moment.value, shown.function];
  if (!inspection) return undefined;
  return async (superseded) => {
    const graph = await inspection.graph(at, { function: name });
    // A large layout takes seconds, which the next one should not wait for.
    const { undrawn, ...placed } = await layOut.call([graph.nodes], superseded);
    return { ...graph, ...placed, omitted: graph.omitted + undrawn };
  };
});
