import { expectLocatedError, expectRoundTrip, expectSameAsMlir } from "../support/compare.js";
import { useEngine } from "../support/engine.js";

const engine = useEngine();
const C = "complex<f32>";

const EVERY_OP = `func.func @main(%x: f32, %y: f32) -> (f32, f32, i1, i1) {
  %a = complex.create %x, %y : ${C}
  %b = complex.constant [3.0 : f32, -1.0 : f32] : ${C}
  %product = complex.mul %a, %b fastmath<contract> : ${C}
  %conjugate = complex.conj %a : ${C}
  %sum = complex.add %product, %conjugate : ${C}
  %negated = complex.neg %b : ${C}
  %result = complex.sub %sum, %negated : ${C}
  %re = complex.re %result : ${C}
  %im = complex.im %result : ${C}
  %same = complex.eq %a, %conjugate : ${C}
  %differ = complex.neq %a, %conjugate : ${C}
  return %re, %im, %same, %differ : f32, f32, i1, i1
}`;

test("every op prints as in MLIR", () => expectRoundTrip(engine, EVERY_OP));

test("every op runs", async () => {
  const run = async (...inputs) => (await engine.run(EVERY_OP, { mode: "clear", inputs })).outputs;
  expect(await run(1, 2)).toEqual([9, 2, 0, 1]);
  expect(await run(2, 0)).toEqual([11, -3, 1, 0]);
});

test("identities fold as in MLIR", () =>
  expectSameAsMlir(
    engine,
    `func.func @f(%a: ${C}, %b: ${C}, %x: f32, %y: f32) {
      %zero = complex.constant [0.0 : f32, -0.0 : f32] : ${C}
      %one = complex.constant [1.0 : f32, 0.0 : f32] : ${C}
      %0 = complex.sub %a, %b : ${C}
      %1 = complex.add %b, %0 : ${C}
      %2 = complex.add %1, %b : ${C}
      %3 = complex.sub %2, %b : ${C}
      %4 = complex.add %3, %zero : ${C}
      %5 = complex.mul %4, %one : ${C}
      %6 = complex.conj %5 : ${C}
      %7 = complex.conj %6 : ${C}
      %re = complex.re %7 : ${C}
      %im = complex.im %7 : ${C}
      %8 = complex.create %re, %im : ${C}
      %pair = complex.create %x, %y : ${C}
      %negated = complex.neg %pair : ${C}
      %9 = complex.im %negated : ${C}
      %10 = complex.re %pair : ${C}
      %11 = complex.re %one : ${C}
      "demo.use"(%8, %9, %10, %11) : (${C}, f32, f32, f32) -> ()
      return
    }`,
    "canonicalize",
  ));

test.each([
  [`complex.constant [1.0 : f32] : ${C}`, "two 'f32' numbers"],
  [`complex.constant [1.0, 2.0] : ${C}`, "two 'f32' numbers"],
  [`%x = arith.constant 1.0 : f64\n"complex.create"(%x, %x) : (f64, f64) -> ${C}`, "must be 'f32'"],
])("%s is refused", (source, message) =>
  expectLocatedError(engine.compile(source, { pipeline: "" }), message),
);
