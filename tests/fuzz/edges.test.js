// Edge cases in which a pass once changed an answer, hung or left invalid IR.
import { failureOf, useEngine } from "../support/engine.js";

const engine = useEngine({ threads: 1 });
const compile = (source, pipeline, patterns) =>
  engine.compile(source, { pipeline, patterns, allowUnregisteredDialects: true });
const outputs = async (source, options) => (await engine.run(source, options)).outputs;

test.each([
  [
    "factors whose product wraps",
    "canonicalize",
    [-1],
    `func.func @main(%x: i8) -> i8 {
      %a = arith.constant 16 : i8 %b = arith.constant 8 : i8 %c = arith.constant -128 : i8
      %y = arith.muli %x, %a overflow<nsw> : i8
      %z = arith.muli %y, %b overflow<nsw> : i8
      %r = arith.divsi %z, %c : i8
      return %r : i8 }`,
  ],
  [
    "a reshape of an empty tensor",
    "canonicalize",
    [3, 5],
    `func.func @main(%a: index, %b: index) -> index {
      %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
      %t = tensor.empty(%a) : tensor<0x?xi32>
      %s = tensor.from_elements %c0, %b : tensor<2xindex>
      %r = tensor.reshape %t(%s) : (tensor<0x?xi32>, tensor<2xindex>) -> tensor<0x?xi32>
      %d = tensor.dim %r, %c1 : tensor<0x?xi32>
      return %d : index }`,
  ],
  [
    "a dynamic stride of 0",
    "canonicalize",
    [[1, 2], 0],
    `func.func @main(%a: tensor<2xi32>, %s: index) -> tensor<2xi32> {
      %e = tensor.empty() : tensor<4xi32>
      %i = tensor.insert_slice %a into %e[0][2][%s] : tensor<2xi32> into tensor<4xi32>
      %x = tensor.extract_slice %i[0][2][%s] : tensor<4xi32> to tensor<2xi32>
      return %x : tensor<2xi32> }`,
  ],
  [
    "a bad padding in a loop that does not run",
    "loop-invariant-code-motion",
    [[7], 0, -5],
    `func.func @main(%t: tensor<1xindex>, %n: index, %p: index) -> index {
      %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
        %q = tensor.pad %t low[0] high[%p] { ^bb0(%j: index): tensor.yield %c0 : index }
          : tensor<1xindex> to tensor<?xindex>
        %v = tensor.extract %q[%i] : tensor<?xindex>
        scf.yield %v : index }
      return %r : index }`,
  ],
])("%s keeps its answer through %s", async (_, pipeline, inputs, source) => {
  const { ir } = await compile(source, pipeline);
  const options = { mode: "clear", inputs };
  expect(await outputs(ir, options)).toEqual(await outputs(source, options));
});

test("a product need only fit the type that it is cast to", async () => {
  const source = `func.func @main(%a: !FHE.eint<3>, %b: !FHE.eint<3>) -> !FHE.eint<4> {
    %p = "FHE.mul_eint"(%a, %b) : (!FHE.eint<3>, !FHE.eint<3>) -> !FHE.esint<4>
    %r = "FHE.to_unsigned"(%p) : (!FHE.esint<4>) -> !FHE.eint<4>
    return %r : !FHE.eint<4> }`;
  for (const [a, b] of [
    [2, 7],
    [5, 3],
    [0, 7],
    [3, 2],
  ]) {
    expect(await outputs(source, { mode: "simulate", inputs: [a, b] })).toEqual([a * b]);
  }
});

test("a private function, whose noise is bounded only for its callers, is no entry", async () => {
  const source =
    "func.func private @f(%x: !FHE.eint<3>) -> !FHE.eint<3> { return %x : !FHE.eint<3> }";
  const error = await failureOf(engine.run(source, { mode: "simulate", entry: "f", inputs: [1] }));
  expect(error.message).toContain("make it public");
});

test("a loop that yields a value defined by itself is left alone", async () => {
  const source = `%n = "a.n"() : () -> index
    %e = "a.e"() : () -> tensor<4xindex>
    %c = tensor.cast %e : tensor<4xindex> to tensor<?xindex>
    %x = tensor.insert %n into %x[%n] : tensor<?xindex>
    %m = "a.m"() : () -> index
    %r = scf.for %i = %n to %m step %n iter_args(%t = %c) -> tensor<?xindex> {
      "a.use"(%t) : (tensor<?xindex>) -> ()
      scf.yield %x : tensor<?xindex> }
    "a.use"(%r) : (tensor<?xindex>) -> ()`;
  expect((await compile(source, "canonicalize")).ir).toContain("scf.for");
});

test("inlining passes over functions that it has found dead", async () => {
  const source = `func.func @main() { return
    ^dead: builtin.module { func.func @g() { call @h() : () -> () return } func.func @h() { return } } return }`;
  expect((await compile(source, "inline")).ir).not.toContain("@g");
});

test("a pattern may not erase the op that its pass runs on", async () => {
  const patterns = "Pattern { let r = op<a.b>; rewrite r with { erase Parent(r); }; }";
  const source = 'func.func @f() { "a.b"() : () -> () return }';
  const error = await failureOf(compile(source, "func.func(apply-patterns)", patterns));
  expect(error.message).toContain("which the pass was run on");
});

test.each([
  [
    "a cast that changes a size",
    "%r = arith.extsi %t : tensor<2xi8> to tensor<?xi16> return",
    "shapes differ",
  ],
  [
    "a branch weight past 32 bits",
    "cf.cond_br %c weights([4294967296, 1]), ^a, ^a ^a: return",
    "32 bits",
  ],
])("%s is refused", async (_, body, cause) => {
  const source = `func.func @f(%t: tensor<2xi8>, %c: i1) { ${body} }`;
  await expect(compile(source, "")).rejects.toThrow(cause);
});

test("empty arrays count towards the limit on an output", async () => {
  const T = `tensor<${2 ** 24}x1x1x0xi8>`;
  const source = `func.func @main() -> ${T} { %t = tensor.empty() : ${T} return %t : ${T} }`;
  await expect(outputs(source, { mode: "clear" })).rejects.toThrow("limit of 16777216 elements");
});

test("a loop's own `mapping` does not become the property of a forall", async () => {
  const source = `func.func @main(%t: tensor<2xindex>) -> tensor<2xindex> {
    %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %c2 = arith.constant 2 : index
    %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t) -> tensor<2xindex> {
      %b = tensor.insert %i into %a[%i] : tensor<2xindex>
      scf.yield %b : tensor<2xindex> } {parallel = true, mapping = 7}
    return %r : tensor<2xindex> }`;
  const { ir } = await compile(source, "for-loop-to-parallel");
  expect(ir).toContain("scf.forall");
  expect(ir).not.toContain("mapping");
});
