// Whole runs through the API: peak memory, what `parallel` is worth, how lone lookups share the
// memory bus, and how soon a cancel frees the engine.
//   node tests/bench/runs.js
import { createToroscope } from "toroscope";
import { ENDLESS } from "../support/programs.js";
import { lookUp, PIPELINE } from "./lookups.js";
import { SHAPES } from "./modules.js";

const engine = await createToroscope();
const withOption = (option) => ({ pipeline: PIPELINE.replace("}", ` ${option}}`) });

const idle = process.memoryUsage.rss();

// First, since the process's peak only grows.
async function peakMemory(count) {
  const { keyBytes } = await lookUp(engine, count);
  const peak = process.resourceUsage().maxRSS * 1024 - idle;
  // At most a ciphertext under the big key and its keyswitched form are live for each lookup.
  const needed = keyBytes + count * 8 * (2049 + 919);
  console.log(
    `${count} lookups: ${(peak / 2 ** 20).toFixed(0)} MiB over idle, ${(peak / needed).toFixed(2)} times keys and ciphertexts`,
  );
}

async function schedules() {
  const variants = {
    default: { pipeline: PIPELINE },
    "batching=false": withOption("batching=false"),
    "dismiss-attributes=scf.for": withOption("dismiss-attributes=scf.for"),
  };
  const best = {};
  for (let round = 0; round < 5; round++) {
    for (const [name, options] of Object.entries(variants)) {
      const stats = await lookUp(engine, 64, options);
      if (!(best[name]?.evalMs < stats.evalMs)) best[name] = stats;
    }
  }
  for (const [name, { evalMs, workersUsed }] of Object.entries(best)) {
    console.log(
      `64 lookups, ${name}: ${evalMs.toFixed(0)} ms on ${workersUsed} of ${engine.threads} workers`,
    );
  }
}

async function cancelling() {
  const large = SHAPES["one-block"](800_000);
  const calls = {
    compiling: (signal) => engine.compile(large, { pipeline: "canonicalize", signal }),
    "making keys": (signal) =>
      lookUp(engine, 1, { pipeline: "fhe-pipeline{parameters=1,13,1077,2,15,5,4}", signal }),
    evaluating: (signal) => lookUp(engine, 500, { pipeline: PIPELINE, signal }),
    "an endless loop": (signal) => engine.run(ENDLESS, { mode: "clear", signal }),
  };
  for (const [phase, call] of Object.entries(calls)) {
    await lookUp(engine, 1);
    await call(AbortSignal.timeout(150)).catch(() => {});
    const start = performance.now();
    await engine.compile("");
    console.log(
      `cancel while ${phase}: the next call answers ${(performance.now() - start).toFixed(0)} ms later`,
    );
  }
}

await peakMemory(64);
await peakMemory(2000);
await schedules();
await cancelling();
await engine.close();
