import { createToroscope } from "toroscope";
import { failureOf, useEngine } from "../support/engine.js";
import { squares } from "../support/programs.js";
import { NEXT, nestedLookups, parallelLookups, straightLookups } from "./tfhe.js";

const engine = useEngine({ threads: 2 });

const values = (count) => Array.from({ length: count }, (_, i) => i % 4);
const next = (inputs) => inputs.map((value) => NEXT[value]);
const samplesOf = ({ probes }) => probes.flatMap((probe) => probe.samples);
const runLookups = (source, count, options, on = engine) =>
  on.run(source, { pipeline: "tfhe-to-concrete", inputs: [values(count)], ...options });

async function withEngine(threads, use) {
  const own = await createToroscope({ threads });
  return use(own).finally(() => own.close());
}

describe("seeds", () => {
  test("give the same noise on 1, 2, 8 and 16 threads", async () => {
    const results = [];
    for (const threads of [1, 2, 8, 16]) {
      const samples = await withEngine(threads, async (own) => {
        const options = { seed: 7, probes: true };
        const runs = [
          await runLookups(parallelLookups(8), 8, options, own),
          await runLookups(straightLookups(3), 3, options, own),
          await runLookups(
            parallelLookups(9000),
            9000,
            { ...options, mode: "simulate", pipeline: "" },
            own,
          ),
        ];
        expect(runs[0].outputs).toEqual([next(values(8))]);
        expect(runs[1].outputs).toEqual([next(next(values(3)))]);
        expect(runs[2].outputs).toEqual([next(values(9000))]);
        return runs.map((run) =>
          samplesOf(run)
            .map(({ noise }) => noise)
            .sort(),
        );
      });
      results.push(samples);
    }
    expect(results[0].map((samples) => samples.length)).toEqual([8, 6, 16]);
    for (const samples of results) expect(samples).toEqual(results[0]);
  });

  test.each(["encrypted", "simulate"])("alone make a run repeat in mode %s", async (mode) => {
    const noise = async (seed) =>
      samplesOf(await runLookups(parallelLookups(2), 2, { mode, seed, probes: true }))[0].noise;
    expect(await noise(1)).toBe(await noise(1));
    expect(await noise(1)).not.toBe(await noise(2));
    expect(await noise()).not.toBe(await noise());
  });
});

describe("keys", () => {
  test("are kept by parameters and seed, and seeded ones never serve an unseeded run", () =>
    withEngine(2, async (own) => {
      const reused = [];
      for (const seed of [5, 5, undefined, undefined, 6, 5]) {
        const { stats } = await runLookups(parallelLookups(1), 1, { seed }, own);
        expect(stats.seeded).toBe(seed !== undefined);
        expect(stats.keygenMs === 0).toBe(stats.keysReused);
        reused.push(stats.keysReused);
      }
      expect(reused).toEqual([false, true, false, true, false, true]);
    }));

  test("are evicted to make room within the budget", () =>
    withEngine(2, async (own) => {
      const { keyBytes } = await own.plan(parallelLookups(1), { pipeline: "" });
      const reused = [];
      for (const seed of [1, 2, 1]) {
        const options = { seed, keyBudget: keyBytes };
        reused.push((await runLookups(parallelLookups(1), 1, options, own)).stats.keysReused);
      }
      expect(reused).toEqual([false, false, false]);
    }));

  test("past the budget are refused", async () => {
    const error = await failureOf(runLookups(parallelLookups(1), 1, { keyBudget: 1 << 20 }));
    expect(error.message).toMatch(/past the key budget of 1.0 MiB/);
  });

  test("are not made for a wrong input", async () => {
    const options = { pipeline: "", seed: "never used" };
    await failureOf(engine.run(parallelLookups(1), { ...options, inputs: [[4]] }));
    const { keys } = await engine.plan(parallelLookups(1), options);
    expect(keys.map(({ kind, cached }) => [kind, cached])).toEqual([
      ["keyswitch", false],
      ["bootstrap", false],
    ]);
  });
});

test("the plan foretells the run", async () => {
  const plan = await engine.plan(squares(5), { seed: 1 });
  const { stats } = await engine.run(squares(5), { seed: 1, inputs: [values(5)] });
  const { bootstraps, keyBytes, failureProbability } = stats;
  expect(plan).toMatchObject({ bootstraps, keyBytes, failureProbability, exact: true });
  expect(bootstraps).toBe(5);
  expect(failureProbability).toBeGreaterThan(0);
  expect(plan.estimatedEvalMs).toBeGreaterThan(1);
});

describe("workers", () => {
  test.each([
    ["a parallel loop", parallelLookups],
    ["a nested loop", nestedLookups],
    ["straight-line code", straightLookups],
  ])("share the lookups of %s", async (_, program) => {
    const { stats, timeline } = await runLookups(program(16), 16, { seed: 1, timeline: true });
    expect(stats.workersUsed).toBe(2);
    expect(new Set(timeline.map(({ worker }) => worker)).size).toBe(2);
  });

  test.each([
    ["fhe-pipeline", 2],
    ["fhe-pipeline{batching=false}", 2],
    ["fhe-pipeline{dismiss-attributes=scf.for}", 1],
  ])("under %s number %i", async (pipeline, workersUsed) => {
    const { outputs, stats } = await engine.run(squares(16), { pipeline, inputs: [values(16)] });
    expect(outputs).toEqual([values(16).map((value) => (value * value) % 8)]);
    expect(stats).toMatchObject({ workersUsed, bootstraps: 16 });
  });
});

test.each(["encrypted", "simulate"])("probes decode and measure in mode %s", async (mode) => {
  const { probes } = await runLookups(parallelLookups(20), 20, { mode, seed: 1, probes: true });
  const probe = probes.find(({ name }) => /\.bootstrap_/.test(name));
  expect(probe).toMatchObject({ executions: 20, budget: 2 ** -4 });
  expect(probe.samples.map(({ value }) => value)).toEqual(next(values(16)));
  for (const { noise } of probe.samples) {
    expect(noise).not.toBe(0);
    expect(Math.abs(noise)).toBeLessThan(probe.budget / 4);
  }
});

describe("lookups of ciphertexts that happen to be equal get unrelated noise", () => {
  test.each([3, 9])("at %i bits", async (bits) => {
    const [type, table] = [`tensor<8x!FHE.eint<${bits}>>`, `tensor<${2 ** bits}xi64>`];
    const source = `func.func @main(%x: ${type}, %y: ${type}, %t: ${table}) -> (${type}, ${type}) {
      %xy = "FHELinalg.add_eint"(%x, %y) : (${type}, ${type}) -> ${type}
      %yx = "FHELinalg.add_eint"(%y, %x) : (${type}, ${type}) -> ${type}
      %a = "FHELinalg.apply_lookup_table"(%xy, %t) : (${type}, ${table}) -> ${type}
      %b = "FHELinalg.apply_lookup_table"(%yx, %t) : (${type}, ${table}) -> ${type}
      return %a, %b : ${type}, ${type}
    }`;
    const inputs = [values(8), values(8), values(2 ** bits)];
    const options = { pipeline: "fhe-pipeline{encoding=native}", inputs, seed: 1, probes: true };
    const { probes, outputs } = await engine.run(source, options);
    const [a, b] = [4, 5].map((line) =>
      probes
        .findLast((probe) => probe.line === line && probe.samples.length)
        .samples.map(({ noise }) => noise),
    );
    expect(outputs[0]).toEqual(outputs[1]);
    // About 1.4 for independent noise, and 0 for the same.
    expect(Math.hypot(...a.map((noise, i) => noise - b[i])) / Math.hypot(...a)).toBeGreaterThan(
      0.5,
    );
  });
});
