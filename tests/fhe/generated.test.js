import { useEngine } from "../support/engine.js";
import { generateProgram } from "./generator.js";
import { upTo } from "./types.js";

// For a longer search: FHE_SEEDS=2000 FHE_FIRST_SEED=100 npm test -- tests/fhe/generated
const firstSeed = Number(process.env.FHE_FIRST_SEED ?? 0);
const seeds = upTo(Number(process.env.FHE_SEEDS ?? 40)).map((i) => firstSeed + i);
const engine = useEngine();

async function expectOutputs(source, tests, options, label) {
  for (const { inputs, outputs } of tests) {
    const run = await engine.run(source, { ...options, inputs, seed: 1 });
    const overflows = run.diagnostics.filter(({ code }) => code === "overflow");
    expect({ label, outputs: run.outputs, overflows }).toEqual({ label, outputs, overflows: [] });
  }
}

describe.each([
  ["native", false],
  ["CRT", true],
])("a generated program in the %s encoding", (_, crt) => {
  test.each(seeds)(
    "means the same in the clear, at every stage and simulated: %i",
    async (seed) => {
      const { source, pipeline, tests } = generateProgram(seed, { crt });
      await expectOutputs(source, tests, { mode: "clear" }, "clear");
      await expectOutputs(source, tests, { mode: "simulate", pipeline }, "simulate");
      const { stages } = await engine.compile(source, { pipeline, stages: true });
      for (const { pass, ir } of stages)
        await expectOutputs(ir, tests.slice(0, 1), { mode: "clear" }, `after ${pass}`);
    },
  );

  test.each(seeds.slice(0, crt ? 1 : 3))("means the same encrypted: %i", async (seed) => {
    const { source, pipeline, tests } = generateProgram(seed, { crt, maxWidth: 2, size: 3 });
    await expectOutputs(source, tests.slice(0, 1), { mode: "encrypted", pipeline }, "encrypted");
  });
});
