/** `toroscope bench`: the time of a lookup, and what workers gain. */
import { availableParallelism } from "node:os";
import { createToroscope, formatValues, type Toroscope } from "../api/node.js";

export interface BenchFlags {
  bits: number;
  lookups: number;
  rounds: number;
  threads?: number;
  passPipeline?: string;
}

function lookupProgram(bits: number, count: number): string {
  const values = `tensor<${count}x!FHE.eint<${bits}>>`;
  const table = `tensor<${2 ** bits}xi64>`;
  return `func.func @main(%x: ${values}, %table: ${table}) -> ${values} {
  %y = "FHELinalg.apply_lookup_table"(%x, %table) : (${values}, ${table}) -> ${values}
  return %y : ${values}
}`;
}

async function timeLookups(engine: Toroscope, flags: BenchFlags) {
  const size = 2 ** flags.bits;
  const table = Array.from({ length: size }, (_, x) => (x * x + 1) % size);
  const values = Array.from({ length: flags.lookups }, (_, i) => (5 * i) % size);
  const { outputs, stats } = await engine.run(lookupProgram(flags.bits, flags.lookups), {
    pipeline: flags.passPipeline,
    inputs: [values, table],
  });
  if (formatValues(outputs) !== formatValues([values.map((x) => table[x] ?? 0)])) {
    throw new Error("the lookups gave a wrong answer");
  }
  return stats;
}

export async function bench(flags: BenchFlags): Promise<void> {
  const counts = [...new Set([1, flags.threads ?? availableParallelism()])];
  const entrants = await Promise.all(
    counts.map(async (threads) => ({
      engine: await createToroscope({ threads }),
      evalMs: Number.POSITIVE_INFINITY,
      keygenMs: 0,
    })),
  );
  // Rounds alternate between the engines, so that a busy moment hurts them alike.
  for (let round = 0; round < flags.rounds; round++) {
    for (const entrant of entrants) {
      const { evalMs, keygenMs } = await timeLookups(entrant.engine, flags);
      entrant.evalMs = Math.min(entrant.evalMs, evalMs);
      if (round === 0) entrant.keygenMs = keygenMs;
    }
  }
  console.log(`${flags.lookups} lookups of ${flags.bits} bits, best of ${flags.rounds} rounds`);
  console.log("threads  ms per lookup  speed-up  keys (ms)");
  for (const { engine, evalMs, keygenMs } of entrants) {
    const speedUp = (entrants[0]?.evalMs ?? evalMs) / evalMs;
    console.log(
      String(engine.threads).padStart(7) +
        (evalMs / flags.lookups).toFixed(2).padStart(15) +
        speedUp.toFixed(2).padStart(10) +
        keygenMs.toFixed(0).padStart(11),
    );
  }
}
