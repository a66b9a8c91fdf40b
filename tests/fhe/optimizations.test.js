// The passes that rearrange lookups. They keep every word, so answers agree after an overflow too.
import { eint, func, tensor, upTo } from "../lowering/programs.js";
import { useEngine } from "../support/engine.js";
import { generateProgram } from "./generator.js";
import { structuredProgram } from "./structured.js";

// For a longer search: FHE_SEEDS=2000 FHE_FIRST_SEED=100 npm test -- tests/fhe/optimizations
const firstSeed = Number(process.env.FHE_FIRST_SEED ?? 0);
const seeds = upTo(Number(process.env.FHE_SEEDS ?? 60)).map((i) => firstSeed + i);
const engine = useEngine();

const SWITCHES = [
  ...["batching", "fuse-lookups", "simplify-lookups", "chunk-bits", "refresh-noise"],
  ...["share-keyswitches", "share-rotations", "factor-tables", "refine-rotations"],
  ...["pair-key-bits", "rekey-results"],
];
const without = (name) => `fhe-pipeline{encoding=native ${name ? `${name}=false` : ""}}`;
const run = (source, inputs, mode, pipeline) =>
  engine.run(source, { inputs, mode, pipeline, seed: 1 });
const clearOutputs = async (source, inputs) => (await run(source, inputs, "clear")).outputs;

test.each(seeds)(
  "a structured program means the same after each pass, and simulated: %i",
  async (seed) => {
    const { source, inputs } = structuredProgram(seed);
    const expected = await clearOutputs(source, inputs);
    const pipeline =
      "fhe-round-fractions,fhe-merge-bits,fhe-fuse-lookups,fhe-simplify-lookups,fhe-chunk-rounding";
    for (const { pass, ir } of (await engine.compile(source, { pipeline, stages: true })).stages)
      expect([pass, await clearOutputs(ir, inputs)]).toEqual([pass, expected]);
    for (const name of ["", SWITCHES[seed % SWITCHES.length]])
      expect([name, (await run(source, inputs, "simulate", without(name))).outputs]).toEqual([
        name,
        expected,
      ]);
  },
);

test.each(SWITCHES)(
  "a program means the same in all three modes with and without %s",
  async (name) => {
    const { source, tests } = generateProgram(SWITCHES.indexOf(name), { maxWidth: 4, size: 4 });
    const [{ inputs, outputs }] = tests;
    for (const pipeline of [without(), without(name)]) {
      const { ir } = await engine.compile(source, { pipeline });
      for (const mode of ["clear", "simulate", "encrypted"])
        expect([mode, (await run(ir, inputs, mode, "")).outputs]).toEqual([mode, outputs]);
    }
  },
);

const packed = (b, x, y, f) => {
  const [high, low] = [x, y].map((value) => b.lookup(value, (v) => v, eint(6)));
  return b.lookup(b.add(b.times(high, 8), low), (v) => f(v >> 3, v & 7), eint(3));
};

describe.each([
  [
    "lookups after a sum",
    [eint(4), eint(4)],
    [7, 6],
    1,
    (b, x, y) =>
      b.lookup(
        b.lookup(b.add(x, y), (v) => v * v, eint(8)),
        (v) => Math.floor(v / 10),
        eint(5),
      ),
  ],
  [
    "lookups after a round",
    [eint(9)],
    [100],
    3,
    (b, x) =>
      b.lookup(
        b.lookup(b.op("FHE.round", [x], eint(5)), (v) => (v < 16 ? 16 * v : 0), eint(8)),
        (v) => v >> 4,
        eint(4),
      ),
  ],
  [
    "a flag times a constant",
    [eint(4)],
    [7],
    1,
    (b, x) =>
      b.times(
        b.lookup(x, (v) => Number(v > 5), eint(15)),
        30_000,
      ),
  ],
  [
    "a wide table that repeats",
    [eint(12)],
    [3001],
    1,
    (b, x) => b.lookup(x, (v) => (v >> 2) & 1, eint(1)),
  ],
  [
    "a wide comparison",
    [eint(12)],
    [2047],
    8,
    (b, x) => b.lookup(x, (v) => Number(v >= 1500), eint(1)),
  ],
  [
    "a comparison by packing",
    [eint(3), eint(3)],
    [2, 5],
    1,
    (b, x, y) => packed(b, x, y, (p, q) => Number(p < q)),
  ],
])("%s", (_, types, inputs, most, build) => {
  test(`takes at most ${most} bootstraps, and is right under encryption`, async () => {
    const source = func(types, build);
    const { outputs, stats } = await run(source, inputs, "encrypted");
    expect(outputs).toEqual(await clearOutputs(source, inputs));
    expect(stats.bootstraps).toBeLessThanOrEqual(most);
  });
});

test("a plan gives each line its bootstraps, its share and the reason for its keys", async () => {
  const source = func([tensor([6], eint(2)), eint(4)], (b, x, y) => [
    b.lookup(x, (v) => (v * v) % 3),
    ...b.loop(3, [y], (_, z) => [b.lookup(z, (v) => (v * v + 3) % 16)]),
  ]);
  const { lines, bootstraps } = await engine.plan(source);
  expect(lines.map(({ line }) => source.split("\n")[line - 1])).toEqual([
    expect.stringContaining("FHELinalg.apply_lookup_table"),
    expect.stringContaining("FHE.apply_lookup_table"),
  ]);
  expect([bootstraps, ...lines.map((line) => line.bootstraps)]).toEqual([9, 6, 3]);
  expect(lines[0].share + lines[1].share).toBeCloseTo(1);
  expect(lines.map(({ reasons }) => reasons)).toEqual([
    [expect.stringMatching(/^This 2-bit lookup reads only the noise of encryption, .* N = \d+/)],
    [expect.stringMatching(/ reads the noise of 1 bootstrap, .* cheapest keys/)],
  ]);
});

// The search takes these two only for many runs, and the second only where widths are mixed.
test.each([
  ["pair-key-bits", "paired", 2, { maxWidth: 4, size: 4 }],
  ["rekey-results", "TFHE.rekey", 68, { maxWidth: 6, size: 10 }],
])("a program that uses %s means the same without it", async (name, mark, seed, shape) => {
  const { source, tests } = generateProgram(seed, shape);
  const [{ inputs, outputs }] = tests;
  for (const on of [true, false]) {
    const pipeline = `fhe-pipeline{encoding=native runs=1000 ${name}=${on}}`;
    const { ir } = await engine.compile(source, { pipeline });
    expect(ir.includes(mark)).toBe(on);
    for (const mode of ["clear", "simulate", "encrypted"])
      expect([mode, (await run(ir, inputs, mode, "")).outputs]).toEqual([mode, outputs]);
  }
});
