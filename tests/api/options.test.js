// What plain JavaScript can pass where the types would not allow it.
import { failureOf, useEngine } from "../support/engine.js";
import { ADD_ZERO } from "../support/programs.js";

const engine = useEngine();
const identity = (type) => `func.func @main(%x: ${type}) -> ${type} { return %x : ${type} }`;
const echo = async (type, value, options) =>
  (await engine.run(identity(type), { mode: "clear", inputs: [value], ...options })).outputs[0];
const refusal = (name) => ({
  message: expect.stringContaining(`\`${name}\` must be`),
  diagnostics: [{ code: "option" }],
});

test.each([
  ["seed", false],
  ["seed", Number.NaN],
  ["seed", {}],
  ["entry", () => "main"],
  ["keyBudget", "1GB"],
  ["keyBudget", -1],
  ["probes", 1],
  ["allowUnregisteredDialects", "false"],
  ["patterns", new Uint16Array(4)],
])("`%s` cannot be %p", async (name, value) => {
  expect(await failureOf(echo("i8", 1, { [name]: value }))).toMatchObject(refusal(name));
});

test("null is as absent", async () => {
  expect(await echo("i8", 1, { entry: null, seed: null, keyBudget: null, probes: null })).toBe(1);
});

test("a stage is a whole number", async () => {
  const inspection = await engine.inspect(ADD_ZERO, { pipeline: "cse" });
  expect(await failureOf(inspection.view({ stage: "cse" }))).toMatchObject(refusal("stage"));
});

test("a number past 2^53 keeps its exact value", async () => {
  expect(await echo("i64", 2 ** 60)).toBe(2n ** 60n);
  expect(await echo("f64", -1e300)).toBe(-1e300);
});

test("a Buffer is a tensor of bytes", async () => {
  expect(await echo("tensor<2xi8>", Buffer.from([1, 2]))).toEqual([1, 2]);
});
