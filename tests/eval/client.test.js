import { failureOf, useEngine } from "../support/engine.js";

const engine = useEngine();

const identity = (type, name = "main") =>
  `func.func @${name}(%x: ${type}) -> ${type} { return %x : ${type} }\n`;
const run = (source, inputs, options) => engine.run(source, { mode: "clear", inputs, ...options });
const echo = async (type, input) => (await run(identity(type), [input])).outputs[0];

async function refusal(...call) {
  const [error] = (await failureOf(run(...call))).diagnostics;
  expect(error.line).toBeGreaterThan(0);
  return error.message;
}

describe("values", () => {
  test.each([
    ["i1", true, 1],
    ["i8", 255, -1],
    ["i8", -128, -128],
    ["ui8", 255, 255],
    ["index", -3, -3],
    ["i64", 2n ** 63n - 1n, 2n ** 63n - 1n],
    ["i64", "-9223372036854775808", -(2n ** 63n)],
    ["ui64", 2n ** 64n - 1n, 2n ** 64n - 1n],
    ["i64", 2 ** 53 - 1, 2 ** 53 - 1],
    ["f32", 0.1, Math.fround(0.1)],
    ["f64", Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY],
    ["f16", Number.NaN, Number.NaN],
    ["complex<f64>", [1.5, -2], [1.5, -2]],
    ["!FHE.esint<5>", -16, -16],
    ["!FHE.eint<63>", 2n ** 63n - 1n, 2n ** 63n - 1n],
    ["!FHE.ebool", 1, 1],
    ["tensor<i8>", 7, 7],
    ["tensor<0x3xi8>", [], []],
    ["tensor<?x1xi8>", [[1], [2]], [[1], [2]]],
    ["tensor<*xi8>", [[[4, 5]]], [[[4, 5]]]],
    ["tensor<1xcomplex<f32>>", [[1, 2]], [[1, 2]]],
  ])("%s takes %p", async (type, input, output) => {
    expect(await echo(type, input)).toEqual(output);
  });

  test.each([
    ["!FHE.eint<3>", 8, /argument 0 \(%x\): 8 is outside the range of !FHE.eint<3>, 0 to 7/],
    ["!FHE.eint<3>", -1, /-1 is outside/],
    ["!FHE.esint<3>", 4, /-4 to 3/],
    ["!FHE.ebool", 2, /0 to 1/],
    ["i8", 256, /-128 to 255/],
    ["i64", 2n ** 64n, /outside the range/],
    ["i8", 1.5, /expected an integer, found '1.5'/],
    ["f32", "one", /expected a number, found 'one'/],
    ["i8", [1], /expected a number, found an array/],
    ["tensor<2xi8>", 1, /expected an array/],
    ["tensor<2xi8>", [1, 2, 3], /expected 2 items, found 3/],
    ["tensor<?x?xi8>", [[1], []], /element \[1\]: expected 1 items, found 0/],
    ["tensor<2x1x!FHE.eint<2>>", [[0], [4]], /element \[1\]\[0\]: 4 is outside/],
    ["complex<f32>", 1, /\[real, imaginary\]/],
    ["i128", 1, /at most 64 bits/],
    ["!FHE.eint<64>", 1, /at most 63 encrypted bits/],
  ])("%s refuses %p", async (type, input, message) => {
    expect(await refusal(identity(type), [input])).toMatch(message);
  });

  test("the number of inputs must match", async () => {
    expect(await refusal(identity("i8"), [1, 2])).toMatch(/takes 1 argument, but 2 inputs/);
    expect(await refusal(identity("i8"), undefined)).toMatch(/but 0 inputs/);
    expect(await refusal(identity("i8"), "[[1]")).toMatch(/must be an array/);
  });
});

describe("the entry function", () => {
  const constant = (name, value) =>
    `func.func ${name}() -> i8 { %c = arith.constant ${value} : i8 return %c : i8 }\n`;
  const chosen = async (source, entry) => (await run(source, [], { entry })).outputs[0];

  test("is the one asked for, else the only public one, else main", async () => {
    expect(await chosen(constant("@main", 1) + constant("@other", 2), "other")).toBe(2);
    expect(await chosen(constant("private @main", 1) + constant("@other", 2))).toBe(2);
    expect(await chosen(constant("@other", 2) + constant("@main", 1))).toBe(1);
  });

  test("is named among the choices when it is in doubt", async () => {
    const source = constant("@a", 1) + constant("@b", 2);
    expect(await refusal(source, [])).toMatch(/one of @a, @b/);
    expect(await refusal(source, [], { entry: "c" })).toMatch(/no function @c.*@a, @b/);
  });
});

test.each(["encrypted", "simulate"])("mode %s never runs FHE values in the clear", async (mode) => {
  const message = await refusal(identity("!FHE.eint<3>"), [1], { mode, pipeline: "" });
  expect(message).toMatch(/names no key/);
});
