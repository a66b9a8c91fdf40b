import { formatDiagnostic, formatValues, ToroscopeError } from "toroscope";
import { failureOf, useEngine } from "../support/engine.js";
import { ADD_ZERO, squares } from "../support/programs.js";

const engine = useEngine();
const passesOf = async (pipeline, source = ADD_ZERO) =>
  (await engine.compile(source, { pipeline })).passes.map((pass) => pass.pipeline);

describe("pipelines", () => {
  test("give a stage for each pass", async () => {
    const { ir, stages } = await engine.compile(ADD_ZERO, {
      pipeline: "cse,canonicalize",
      stages: true,
    });
    expect(stages.map(({ pass }) => pass)).toEqual(["cse", "canonicalize"]);
    expect(stages[0].ir).toContain("arith.constant");
    expect(ir).toBe(stages[1].ir);
    expect(ir).not.toContain("arith.constant");
  });

  test.each([
    ["", []],
    [
      " builtin.module( cse , canonicalize{ top-down=false } )",
      ["cse", "canonicalize{ top-down=false }"],
    ],
    ["builtin.module(func.func(cse))", ["builtin.module(func.func(cse))"]],
    ["any(cse)", ["builtin.module(any(cse))"]],
  ])("read %j", async (pipeline, passes) => {
    expect(await passesOf(pipeline)).toEqual(passes);
  });

  test("nest a pass only under the ops named", async () => {
    const source = `${ADD_ZERO} module @inner { ${ADD_ZERO} }`;
    const multiplications = async (pipeline) =>
      (await engine.compile(source, { pipeline })).ir.match(/muli/g).length;
    expect(await multiplications("func.func(cse)")).toBe(3);
    expect(await multiplications("builtin.module(builtin.module(func.func(cse)))")).toBe(3);
    expect(await multiplications("cse")).toBe(2);
  });

  test("the passes of a named pipeline, joined, are the same pipeline", async () => {
    const spelt = (await passesOf("fhe-pipeline", squares(4))).join(",");
    const { ir } = await engine.compile(squares(4), { pipeline: spelt });
    expect(ir).toBe((await engine.compile(squares(4))).ir);
  });

  test.each([
    ["cse,canonicalise", 5, /no pass 'canonicalise'.*did you mean 'canonicalize'/s],
    ["canonicalize{speed=9}", 14, /no option 'speed'.*its options are/s],
    ["canonicalize{max-iterations=many}", 14, /must be an integer/],
    ["fhe-pipeline{encoding=crt,p-error=1}", 14, /separated by spaces/],
    ["func.func(cse", 14, /expected ',' or '\)'/],
    ["any(".repeat(300), 1029, /limit of 256/],
  ])("refuse %.40s", async (pipeline, column, message) => {
    const error = await failureOf(engine.compile(ADD_ZERO, { pipeline }));
    expect(error.message).toMatch(message);
    expect(error.diagnostics[0]).toMatchObject({ source: "pipeline", line: 1, column });
  });
});

describe("errors", () => {
  test("have a line, a column and a caret", async () => {
    const error = await failureOf(engine.compile(ADD_ZERO.replace("%b, %c", "%b, %nothing")));
    expect(error).toBeInstanceOf(ToroscopeError);
    expect(error.diagnostics[0]).toMatchObject({ severity: "error", line: 6, column: 23 });
    const [head, line, caret] = formatDiagnostic(error.diagnostics[0], { source: "a.mlir" }).split(
      "\n",
    );
    expect(head).toMatch(/^a\.mlir:6:23: error: /);
    expect(line[caret.indexOf("^") + 1]).toBe("n");
  });

  test("count columns as editors do", async () => {
    const { diagnostics } = await failureOf(
      engine.compile('\uFEFFmodule attributes {a.b = "é😀"} ?'),
    );
    expect(diagnostics[0].column).toBe(33);
  });

  test("never carry control characters to a terminal", async () => {
    const { message } = await failureOf(engine.compile("what \u001B[2J"));
    expect(message).not.toContain("\u001B");
  });

  test.each([
    [{ mode: "simulated" }, /`mode` must be one of/],
    [{ inputs: 3 }, /`inputs` must be an array/],
    [{ seed: "" }, /`seed`/],
  ])("name a wrong option: %j", async (options, message) => {
    expect((await failureOf(engine.run(ADD_ZERO, options))).message).toMatch(message);
  });

  test("a source past the limit is refused by name", async () => {
    const error = await failureOf(engine.compile(new Uint8Array(65 * 2 ** 20)));
    expect(error.message).toMatch(/limit of 64 MiB/);
  });
});

describe("values", () => {
  const identity = (type) => `func.func @main(%x: ${type}) -> ${type} { return %x : ${type} }`;
  const through = async (type, value) =>
    (await engine.run(identity(type), { mode: "clear", inputs: [value] })).outputs[0];

  test.each([
    ["i64", 2n ** 60n + 1n, 2n ** 60n + 1n],
    ["i64", "-9007199254740993", -9007199254740993n],
    ["i64", 7n, 7],
    ["i8", 255, -1],
    ["i1", true, 1],
    ["f64", Number.NaN, Number.NaN],
    ["f32", Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY],
    ["f64", -0, -0],
    ["tensor<2xi8>", Int8Array.of(1, -2), [1, -2]],
  ])("%s takes %s", async (type, value, expected) => {
    expect(await through(type, value)).toEqual(expected);
  });

  test("outputs, formatted, are inputs again", async () => {
    const inputs = formatValues([[2n ** 62n, -3]]);
    expect(inputs).toBe("[[4611686018427387904, -3]]");
    const { outputs } = await engine.run(identity("tensor<2xi64>"), { mode: "clear", inputs });
    expect(formatValues(outputs)).toBe(inputs);
  });
});

describe("runs", () => {
  const inputs = [[0, 1, 2, 3, 4, 5, 6, 7]];
  const outputs = [[0, 1, 4, 1, 0, 1, 4, 1]];

  test("cost what the plan says", async () => {
    const plan = await engine.plan(squares(8));
    const result = await engine.run(squares(8), { inputs });
    expect(result.outputs).toEqual(outputs);
    expect(result.stats).toMatchObject({ bootstraps: plan.bootstraps, keyBytes: plan.keyBytes });
    expect(plan.failureProbability).toBeLessThanOrEqual(2 ** -40);
  });

  test("are never silently in the clear", async () => {
    const error = await failureOf(engine.run(squares(8), { inputs, pipeline: "cse" }));
    expect(error.diagnostics[0].line).toBeGreaterThan(0);
  });

  test("warn, even when encrypted, at the op whose value leaves its type", async () => {
    const source = `func.func @main(%x: !FHE.eint<3>) -> !FHE.eint<3> {
      %y = "FHE.add_eint"(%x, %x) : (!FHE.eint<3>, !FHE.eint<3>) -> !FHE.eint<3>
      return %y : !FHE.eint<3>
    }`;
    expect((await engine.run(source, { inputs: [3] })).diagnostics).toEqual([]);
    expect((await engine.run(source, { inputs: [5] })).diagnostics).toMatchObject([
      { code: "overflow", line: 2 },
    ]);
  });
});

test("every op and pass is documented", async () => {
  const { dialects, passes } = await engine.reference();
  const entries = [
    ...dialects,
    ...dialects.flatMap(({ ops }) => ops),
    ...passes,
    ...passes.flatMap(({ options }) => options),
  ];
  expect(entries.length).toBeGreaterThan(200);
  expect(entries.filter(({ doc }) => !doc).map(({ name }) => name)).toEqual([]);
});
