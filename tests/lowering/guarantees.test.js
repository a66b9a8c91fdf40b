// What the stated failure probability rests on: bounded loops, and no fraction at a bootstrap.
import { createToroscope } from "toroscope";
import { demandsOf, eint, func, tensor, upTo } from "./programs.js";

let engine;
beforeAll(async () => {
  engine = await createToroscope({ threads: 1 });
});
afterAll(() => engine.close());

const E = eint(4);

describe("a loop may run max-trip-count times and no more", () => {
  const main = (body) => `func.func @main(%x: ${E}, %n: index) -> ${E} {
    %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %c3 = arith.constant 3 : index
    ${body}
    return %r : ${E}
  }`;
  const add = `%s = "FHE.add_eint"(%a, %x) : (${E}, ${E}) -> ${E}`;
  const counted = (step) => `%r = scf.for %i = %c0 to %n step ${step} iter_args(%a = %x) -> ${E} {
    ${add} scf.yield %s : ${E} }`;
  const conditional = `%r, %k = scf.while (%a = %x, %i = %c0) : (${E}, index) -> (${E}, index) {
      %go = arith.cmpi slt, %i, %n : index
      scf.condition(%go) %a, %i : ${E}, index
    } do {
    ^bb0(%a: ${E}, %i: index):
      ${add} %j = arith.addi %i, %c1 : index
      scf.yield %s, %j : ${E}, index
    }`;

  test.each([
    ["scf.for", counted("%c1"), 5],
    ["scf.for with a step", counted("%c3"), 15],
    ["scf.while", conditional, 5],
  ])("%s", async (_, body, longest) => {
    const pipeline = "fhe-pipeline{max-trip-count=5}";
    const run = (n) => engine.run(main(body), { mode: "simulate", pipeline, inputs: [1, n] });
    expect((await run(longest)).outputs).toEqual([6]);
    expect((await run(-9)).outputs).toEqual([1]);
    const { diagnostics } = await run(longest + 1).catch((error) => error);
    expect(diagnostics.at(-1)).toMatchObject({
      severity: "error",
      line: 3,
      message: expect.stringMatching(/more than the 5 times/),
    });
  });
});

describe("a fraction is rounded as in a clear run", () => {
  const as = (b, x, width) => b.op("FHE.reinterpret_precision", [x], eint(width));
  const nudged = (b, x) =>
    b.op("FHE.add_eint_int", [as(b, x, 62), b.constant(2n ** 57n - 1n, "i63")]);
  const cases = {
    "at a result": (b, x) => as(b, x, 2),
    "at a lookup": (b, x) => b.lookup(as(b, x, 3), (v) => 7 - v),
    "at lsb": (b, x) => b.op("FHE.lsb", [as(b, x, 2)]),
    "through round": (b, x) => as(b, b.op("FHE.round", [as(b, x, 3)], eint(2)), 4),
    "at a maximum": (b, x) => b.op("FHE.max_eint", [as(b, x, 3), b.lookup(x, () => 2, eint(3))]),
    "in approximate rounding": (b, x) => b.lookup(as(b, nudged(b, x), 2)),
    "out of a loop": (b, x) => b.loop(2, [as(b, x, 2)], (_, a) => [b.op("FHE.neg_eint", [a])]),
    "beside a boolean": (b, x) => {
      const odd = b.op("FHE.to_bool", [b.op("FHE.lsb", [x], eint(2))], "!FHE.ebool");
      return b.loop(3, [as(b, x, 2), odd], (_, a, bit) => [
        b.op("FHE.neg_eint", [a]),
        b.op("FHE.not", [bit]),
      ]);
    },
    "in a tensor": (b, x) =>
      b.op("FHELinalg.reinterpret_precision", [b.pack([x, x])], tensor([2], eint(3))),
  };

  test.each(Object.entries(cases))("%s", async (_, build) => {
    const source = func([E], build);
    for (const x of upTo(14)) {
      const { outputs } = await engine.run(source, { mode: "clear", inputs: [x] });
      const simulated = await engine.run(source, { mode: "simulate", inputs: [x], seed: x });
      expect([x, simulated.outputs]).toEqual([x, outputs]);
    }
  });

  test("a small one costs lsb no further bootstrap", async () => {
    const source = func([E], (b, x) => {
      const bitOf = (value) => b.op("FHE.lsb", [as(b, value, 1)], E);
      const less = (value, bit, weight) => b.op("FHE.sub_eint", [value, b.times(bit, weight)]);
      const first = bitOf(b.times(x, 8));
      const second = bitOf(b.times(less(x, first, 1), 4));
      return bitOf(b.times(less(x, second, 2), 2));
    });
    for (const x of upTo(16)) {
      const { outputs, stats } = await engine.run(source, { mode: "simulate", inputs: [x] });
      expect([outputs, stats.bootstraps]).toEqual([[(x >> 2) & 1], 3]);
    }
  });

  test.each([
    ["less its lowest bit", (b, x) => b.op("FHE.sub_eint", [x, b.op("FHE.lsb", [x])])],
    ["doubled", (b, x) => b.times(x, 2)],
  ])("a value %s needs no rounding", async (_, even) => {
    const source = func([E], (b, x) => b.lookup(as(b, even(b, x), 3)));
    const { ir } = await engine.compile(source, { pipeline: "fhe-round-fractions" });
    expect(ir).not.toContain("FHE.round");
  });
});

// A bootstrap is deterministic, so equal inputs give equal noise.
describe("four lookups after a matmul, summed", () => {
  const WEIGHTS = tensor([2, 4], "i4");
  const layer = (weightsOf) =>
    func([tensor([1, 2], E), WEIGHTS], (b, x, given) => {
      const y = b.op("FHELinalg.matmul_eint_int", [x, weightsOf(b, given)], tensor([1, 4], E));
      return b.op("FHELinalg.sum", [b.lookup(y)], E);
    });
  const withSecondRow = (row) => (b) => b.constant([[1, 1, 1, 1], row], WEIGHTS);

  test.each([
    ["are independent if the columns differ", withSecondRow([0, 1, 2, 3]), 4],
    ["are correlated if the columns are equal", withSecondRow([2, 2, 2, 2]), 16],
    ["are correlated if the weights are an argument", (_, given) => given, 16],
  ])("%s", async (_, weightsOf, variance) => {
    expect((await demandsOf(engine, layer(weightsOf))).at(-1).bootstrapped).toBe(variance);
  });
});

test("a result of dynamic size gets the key of the largest tensor", async () => {
  const keyForSize = async (size) => {
    const T = `tensor<${size}x${eint(6)}>`;
    const source = `func.func @main(%a: ${T}) -> ${T} { return %a : ${T} }`;
    const { ir } = await engine.compile(source, { pipeline: "fhe-pipeline{p-error=1e-3}" });
    return /tensor<[\d?]+x(\d+)xi64>/.exec(ir)[1];
  };
  expect(await keyForSize("?")).toBe(await keyForSize(2 ** 27));
  expect(await keyForSize("?")).not.toBe(await keyForSize(1));
});
