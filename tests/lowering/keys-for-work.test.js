// Paired keys, and keyswitches between big keys, where the search finds that they pay.
import { meet } from "../parties/programs.js";
import { failureOf, useEngine } from "../support/engine.js";
import { demandsOf, eint, func, tensor, upTo } from "./programs.js";

const engine = useEngine();
const withOptions = (options) => ({
  pipeline: `fhe-pipeline{encoding=native simplify-lookups=false ${options}}`,
});
const plan = (source, options = "") => engine.plan(source, withOptions(options));
const irOf = async (source, options) => (await engine.compile(source, withOptions(options))).ir;
const reasonsOf = ({ lines }) => lines.flatMap(({ reasons }) => reasons).join("\n");

async function expectRightInEachMode(source, ir, inputs) {
  const { outputs } = await engine.run(source, { inputs, mode: "clear" });
  for (const mode of ["clear", "simulate", "encrypted"])
    expect([mode, (await engine.run(ir, { inputs, mode })).outputs]).toEqual([mode, outputs]);
}

/** How many of the runs are wrong, and how many the plan says may be. */
async function failuresOf(source, inputs, options, mode, runs) {
  const ir = await irOf(source, options);
  const right = String((await engine.run(source, { inputs, mode: "clear" })).outputs);
  let wrong = 0;
  for (const seed of upTo(runs))
    wrong += String((await engine.run(ir, { inputs, mode, seed })).outputs) !== right;
  return { ir, wrong, allowed: runs * (await engine.plan(ir)).failureProbability };
}

describe("a paired key", () => {
  const squares = (count, width) =>
    func([tensor([count], eint(width))], (b, x) => b.lookup(x, (v) => (v * v + 1) % 2 ** width));
  const isPaired = ({ keys }) => keys.some(({ paired }) => paired);

  test("is taken for many runs, but not for one short run or when it is switched off", async () => {
    const [many, off] = [
      await plan(squares(8, 4), "runs=1000"),
      await plan(squares(8, 4), "runs=1000 pair-key-bits=false"),
    ];
    expect([many, off, await plan(squares(2, 4))].map(isPaired)).toEqual([true, false, false]);
    expect(many.estimatedEvalMs).toBeLessThan(0.9 * off.estimatedEvalMs);
    expect(reasonsOf(many)).toContain("two bits at a time");
  });

  test.each([
    ["a bootstrap", 4, "runs=1000", /bootstrap_lwe.*paired/],
    ["a refined one", 5, "runs=1000", /paired.*refinement = [1-9]/],
    ["a WoP-PBS", 7, "parameters=2,10,700,2,15,4,3,6,3,3,13,paired", /wide_lookup.*paired/],
  ])("gives the right answers in %s", async (_, width, options, pattern) => {
    const source = squares(16, width);
    const ir = await irOf(source, options);
    expect(ir).toMatch(pattern);
    await expectRightInEachMode(source, ir, [upTo(16).map((i) => (i * 11) % 2 ** width)]);
  });

  test("refuses a refinement that needs more than two accumulators", async () => {
    const ir = (await irOf(squares(16, 5), "runs=1000")).replace(/(refinement =) \d+/, "$1 76");
    const { message } = await failureOf(engine.plan(ir));
    expect(message).toContain("its refinement must be from 0 to 75, but is 76");
  });
});

describe("a keyswitch between big keys", () => {
  const [NARROW, WIDE] = [48, 6];
  const inputs = [upTo(NARROW).map((i) => i % 4), upTo(WIDE).map((i) => 12 * i + 3)];
  const scrambled = (v) => (7 * v * v + (v >> 2)) % 4;
  const lookUp = (b, y, entry) => b.lookup(y, entry, tensor([WIDE], eint(3)));
  /** Many narrow lookups and a few wide ones write into one tensor. */
  const source = func([tensor([NARROW], eint(2)), tensor([WIDE], eint(6))], (b, x, y) =>
    b.op(
      "FHELinalg.concat",
      [b.lookup(x, (v) => (v * v) % 3, tensor([NARROW], eint(3))), lookUp(b, y, scrambled)],
      tensor([NARROW + WIDE], eint(3)),
      "{axis = 0}",
    ),
  );

  test("lets lookups that write into one group have rings of their own", async () => {
    const [own, off] = [
      await plan(source, "runs=1000"),
      await plan(source, "runs=1000 rekey-results=false"),
    ];
    const dimensions = ({ keys }) =>
      new Set(keys.filter(({ kind }) => kind === "bootstrap").map((key) => key.outputDimension));
    expect([own, off].map((each) => dimensions(each).size)).toEqual([2, 1]);
    expect(own.estimatedEvalMs).toBeLessThan(0.9 * off.estimatedEvalMs);
    expect(reasonsOf(own)).toMatch(/A keyswitch takes its result to dimension \d+/);
    await expectRightInEachMode(source, await irOf(source, "runs=1000"), inputs);
  });

  test("follows each result of a shared rotation", async () => {
    const rows = [16, WIDE];
    const shared = func([tensor(rows, eint(2)), tensor([WIDE], eint(6))], (b, x, y) =>
      b.add(
        b.lookup(x, (v) => (v * v) % 3, tensor(rows, eint(3))),
        b.add(...[20, 45].map((least) => lookUp(b, y, (v) => Number(v > least)))),
      ),
    );
    const ir = await irOf(shared, "runs=1000");
    expect(ir).toMatch(/multi_bootstrap[\s\S]*TFHE\.rekey/);
    await expectRightInEachMode(shared, ir, [
      upTo(16).map(() => inputs[0].slice(0, WIDE)),
      inputs[1],
    ]);
  });

  test("is within the failure bound", async () => {
    const options = "runs=1000 p-error=0.2";
    const { ir, wrong, allowed } = await failuresOf(source, inputs, options, "simulate", 400);
    expect(ir).toContain("TFHE.rekey");
    expect(wrong).toBeGreaterThan(allowed / 4);
    expect(wrong).toBeLessThan(allowed + 4 * Math.sqrt(allowed));
  });

  test("does not hinder the analysis, nor a new choice of keys", async () => {
    const { stages } = await engine.compile(source, { ...withOptions("runs=1000"), stages: true });
    const { ir } = stages.find(({ pass }) => pass.includes("solution-parametrization"));
    expect(await demandsOf(engine, ir, "tfhe-report-noise")).toEqual(
      await demandsOf(engine, source),
    );
    const edited = ir.replace(/\n\s*return/, '\n%spare = "TFHE.zero"() : () -> !TFHE.glwe<sk?>$&');
    const again = await engine.compile(edited, { pipeline: "tfhe-global-parametrization" });
    expect([ir, again.ir].map((text) => text.includes("TFHE.rekey"))).toEqual([true, false]);
    await expectRightInEachMode(source, again.ir, inputs);
  });

  test("works between a client and a server", async () => {
    const compiled = await engine.compileCircuit(source, withOptions(""));
    expect(compiled.circuit).toContain("TFHE.rekey");
    const { client, server, keys, close } = await meet(compiled, {});
    const { files } = await server.evaluate(keys, await client.encrypt(inputs));
    const { outputs } = await engine.run(source, { inputs, mode: "clear" });
    expect(await client.decrypt(files)).toEqual(outputs);
    await close();
  });
});
