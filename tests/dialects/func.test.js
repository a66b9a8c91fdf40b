import { expectLocatedError, expectRoundTrip, expectSameAsMlir } from "../support/compare.js";
import { useEngine } from "../support/engine.js";
import { mlirOpt } from "../support/oracle.js";

const engine = useEngine();

test("every form prints as in MLIR", () =>
  expectRoundTrip(
    engine,
    `func.func private @declared(i32 {demo.a}, f32) -> (i32 {demo.b = 1}, f32)
    func.func nested @gives_function() -> ((i32) -> i32)
    func.func public @"<lambda>"(%a: i32, %b: f32 {demo.c}) -> i32 attributes {no_inline, note} {
      %r:2 = call @declared(%a, %b) {no_inline} : (i32, f32) -> (i32, f32)
      %g = func.constant @gives_function : () -> ((i32) -> i32)
      %h = call_indirect %g() : () -> ((i32) -> i32)
      %s = call_indirect %h(%r#0) {note} : (i32) -> i32
      return {note} %s : i32
    }
    func.func @unnamed(i32) {
    ^bb0(%a: i32):
      return
    }`,
  ));

const withCallee = (op) =>
  `func.func private @g(i8) -> i8\nfunc.func @f(%a: i8) {\n${op}\nreturn }`;

test.each([
  ["func.func @f()", "cannot have public visibility"],
  ["func.func @f() {}", "non-empty function body"],
  ["func.func @f(%a: i8 {plain}) { return }", "only have dialect attributes"],
  ["func.func @f(i8) { return }", "entry block must have 1 arguments"],
  ["func.func @f() -> i8 { return }", "enclosing function (@f) returns 1"],
  ["func.func @f(%a: i1) -> i8 { return %a : i1 }", "doesn't match function result type"],
  ["func.return", "expects parent op 'func.func'"],
  [withCallee("call @h() : () -> ()"), "'h' does not reference a valid function"],
  [withCallee("call @g() : () -> i8"), "incorrect number of operands"],
  [withCallee("call @g(%a) : (i8) -> i1"), "result type mismatch"],
  [withCallee("constant @g : () -> ()"), "but the function has type '(i8) -> i8'"],
])("%s is refused", async (source, message) => {
  expect(() => mlirOpt(source)).toThrow();
  await expectLocatedError(engine.compile(source, { pipeline: "" }), message);
});

const INDIRECT = `
  func.func private @double(%a: i32) -> i32 {
    %r = arith.addi %a, %a : i32
    return %r : i32
  }
  func.func private @square(%a: i32) -> i32 {
    %r = arith.muli %a, %a : i32
    return %r : i32
  }
  func.func @main(%c: i1, %a: i32) -> (i32, i32) {
    %double = constant @double : (i32) -> i32
    %square = constant @square : (i32) -> i32
    %either = arith.select %c, %double, %square : (i32) -> i32
    %r = call_indirect %either(%a) : (i32) -> i32
    %s = call_indirect %square(%r) : (i32) -> i32
    return %r, %s : i32, i32
  }`;

test("function values are called", async () => {
  const run = async (...inputs) => (await engine.run(INDIRECT, { mode: "clear", inputs })).outputs;
  expect(await run(1, 5)).toEqual([10, 100]);
  expect(await run(0, 5)).toEqual([25, 625]);
});

test("a call of a constant function becomes direct", async () => {
  expect(await expectSameAsMlir(engine, INDIRECT, "canonicalize")).toContain("call @square");
});
