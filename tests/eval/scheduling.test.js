// An encrypted run reorders a block to batch its lookups, and a clear run never does.
import fc from "fast-check";
import { useEngine } from "../support/engine.js";
import { anyCircuit, CIRCUIT_INPUTS } from "./circuits.js";

const engine = useEngine({ threads: 4 });

test("reordering for batches changes no result and no trace", () =>
  fc.assert(
    fc.asyncProperty(
      anyCircuit,
      fc.constantFrom("", "tfhe-to-concrete"),
      async (source, pipeline) => {
        const clear = await engine.run(source, { mode: "clear", inputs: CIRCUIT_INPUTS });
        const encrypted = await engine.run(source, { pipeline, seed: 1, inputs: CIRCUIT_INPUTS });
        expect(encrypted.outputs).toEqual(clear.outputs);
        expect(encrypted.trace).toBe(clear.trace);
        expect(encrypted.stats.bootstraps).toBe(clear.stats.bootstraps);
      },
    ),
    { seed: 1, numRuns: 20 },
  ));
