// Faults that fuzzing and comparison with MLIR have found.
import { main, range } from "../loops/loops.js";
import { expectLocatedError, expectRoundTrip, expectSameAsMlir } from "../support/compare.js";
import { useEngine } from "../support/engine.js";

const engine = useEngine({ threads: 1 });
const compile = (source, pipeline = "") =>
  engine.compile(source, { pipeline, allowUnregisteredDialects: true });
const outputs = async (source, inputs, pipeline) =>
  (await engine.run(source, { mode: "clear", inputs, pipeline })).outputs;

test("a known mnemonic with a dash after it is refused in both spellings", async () => {
  for (const attr of ["#arith.fastmath-x<none>", "#arith<fastmath-x<none>>"])
    await expectLocatedError(compile(`"demo.op"() {a = ${attr}} : () -> ()`), "expected '<'");
});

test("cse keeps the indices of nested generics apart", async () => {
  const T = "tensor<2xindex>";
  const generic = (name, body) => `linalg.generic
    {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : ${T}) {
    ^bb0(%old_${name}: index): %${name} = linalg.index 0 : index ${body} } -> ${T}`;
  const outer = `%inner = ${generic("j", "linalg.yield %j : index")}
    %second = tensor.extract %inner[%c1] : ${T}
    %sum = arith.addi %second, %i : index
    linalg.yield %sum : index`;
  const { ir } = await compile(main(`%t: ${T}`, T, `%r = ${generic("i", outer)}`), "cse");
  expect(await outputs(ir, [[0, 0]])).toEqual([[1, 2]]);
});

test("convert-scf-to-cf leaves unreachable blocks alone", () =>
  expectSameAsMlir(
    engine,
    `func.func @f(%c: i1) {
      scf.if %c { "demo.op"() : () -> () }
      return
    ^never:
      scf.if %c { scf.if %c { "demo.op"() : () -> () } }
      return
    }`,
    "convert-scf-to-cf",
  ));

test("a long chain folds from the bottom up within the limit on rewrites", async () => {
  const links = range(2000).map(
    (i) => `%v${i + 1} = arith.addi %v${i}, %c1 : index "demo.use"(%v${i + 1}) : (index) -> ()`,
  );
  const source = main(
    "%v0: index",
    "index",
    `${links.join("\n")} %r = arith.addi %v2000, %c1 : index`,
  );
  expect((await compile(source, "canonicalize{top-down=false}")).ir).toContain("constant 2001");
});

test("each case of a switch passes its own operands", async () => {
  const cases = range(300).map((i) => (i % 3 ? `${i}: ^pass(%c${i % 10} : index)` : `${i}: ^none`));
  const body = `cf.switch %k : i32, [default: ^pass(%c1 : index), ${cases}]
    ^none: return %c0 : index
    ^pass(%r: index):`;
  const source = main("%k: i32", "index", body);
  await expectRoundTrip(engine, source);
  expect(await outputs(source, [298])).toEqual([8]);
});

test("a copy of a buffer to itself is erased", () =>
  expectSameAsMlir(
    engine,
    `#same = affine_map<(i) -> (i)>
    func.func @f(%m: memref<4xf32>) {
      linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
          ins(%m : memref<4xf32>) outs(%m : memref<4xf32>) {
        ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }
      return
    }`,
    "canonicalize",
  ));

test.each(["native", "crt"])("%s ciphertexts cannot take a shape past 2^63", (encoding) => {
  const T = "tensor<9223372036854775807x!FHE.eint<4>>";
  const source = main("", T, `%r = "FHE.zero_tensor"() : () -> ${T}`);
  return expectLocatedError(compile(source, `fhe-pipeline{encoding=${encoding}}`), "2^63");
});

describe("gather, scatter and bitcast", () => {
  const [WHOLE, AT] = ["tensor<4x5x6xf32>", "tensor<7x2xindex>"];
  const using = (op) => `func.func @f(%t: ${WHOLE}, %at: ${AT}, %p: tensor<7x5xf32>) {
    %0 = ${op} return }`;
  const gather = (axes, shape) =>
    `tensor.gather %t[%at] gather_dims([${axes}]) : (${WHOLE}, ${AT}) -> tensor<${shape}xf32>`;
  const scatter = (unique) => `tensor.scatter %p into %t[%at] scatter_dims([0, 2]) ${unique}
    : (tensor<7x5xf32>, ${WHOLE}, ${AT}) -> ${WHOLE}`;
  const bitcast = (element) => `tensor.bitcast %t : ${WHOLE} to tensor<?x5x6x${element}>`;

  test.each([gather("0, 2", "7x5"), gather("0, 1", "7x1x1x6"), scatter("unique"), bitcast("ui32")])(
    "%s",
    (op) => expectRoundTrip(engine, using(op)),
  );

  test.each([
    [gather("2, 0", "7x5"), "increasing axes below 3"],
    [gather("0", "7x5x6"), "last axis"],
    [gather("0, 2", "7x6"), "one slice"],
    [scatter(""), "'unique'"],
    [bitcast("i8"), "one width"],
  ])("%s is refused", (op, message) => expectLocatedError(compile(using(op)), message));
});

describe("inputs as text", () => {
  const source = "func.func @main(%a: i8) -> i8 { return %a : i8 }";

  test("a whole number may end in .0", async () => {
    expect(await outputs(source, ["-3.00"])).toEqual([-3]);
    await expectLocatedError(outputs(source, ["3.01"]), "expected an integer");
  });
});

test("a conditional in a block without a terminator is not turned into branches", async () => {
  const source = `"a.holder"() ({ %c = "a.flag"() : () -> i1 scf.if %c { "a.effect"() : () -> () } }) : () -> ()`;
  const options = { pipeline: "convert-scf-to-cf", allowUnregisteredDialects: true };
  await expect(engine.compile(source, options)).rejects.toThrow("its block has no terminator");
});

describe("a lowering whose intermediate tensor would have 2^63 elements is refused", () => {
  const tensor = (shape) => `tensor<${shape}x!FHE.eint<3>>`;
  const [square, row] = [tensor(`${2 ** 30}x${2 ** 30}`), (size) => tensor(`1x1x1x${size}`)];
  const kernel = `{kernel_shape = dense<[1, ${2 ** 40}]> : tensor<2xi64>}`;

  test.each([
    [square, square, `"FHELinalg.matmul_eint_eint"(%x, %x) : (${square}, ${square})`],
    [row(2 ** 41), row(2 ** 40 + 1), `"FHELinalg.maxpool2d"(%x) ${kernel} : (${row(2 ** 41)})`],
  ])("%s", async (input, result, op) => {
    const source = `func.func @main(%x: ${input}) -> ${result} { %y = ${op} -> ${result} return %y : ${result} }`;
    await expect(compile(source, "fhe-pipeline")).rejects.toThrow("limit of 2^63 elements");
  });
});

describe("a step that a pass finds to be zero fails only where it runs", () => {
  const source = `func.func private @loop(%step: index, %end: index, %runs: i1) -> index {
    %c0 = arith.constant 0 : index
    scf.if %runs { scf.parallel (%i) = (%c0) to (%end) step (%step) {
      %inside = arith.cmpi ult, %i, %end : index
      cf.assert %inside, "an effect keeps the loop" } }
    return %end : index }
  ${main("%n: index, %runs: i1", "index", "%r = call @loop(%c0, %n, %runs) : (index, index, i1) -> index")}`;

  test.each(["inline", "inline{default-pipeline=cse}"])("%s", async (pipeline) => {
    const { ir } = await compile(source, pipeline);
    expect(await outputs(ir, [5, 0])).toEqual([5]);
    await expectLocatedError(outputs(ir, [5, 1]), "step must be positive");
  });
});

test.each([
  ["", 0, 127, 100, ["overflow"]],
  ["", -127, 127, 127, []],
  ["unsigned", 0, 200, 100, []],
  ["unsigned", 100, 255, 100, ["overflow"]],
])("%s i8 from %i to %i by %i warns of %j", async (sign, from, to, step, codes) => {
  const body = `%r = scf.for ${sign} %i = %from to %to step %step iter_args(%n = %c0) -> index : i8 {
    %more = arith.addi %n, %c1 : index scf.yield %more : index }`;
  const source = main("%from: i8, %to: i8, %step: i8", "index", body);
  const result = await engine.run(source, { mode: "clear", inputs: [from, to, step] });
  expect(result.outputs).toEqual([2]);
  expect(result.diagnostics.map(({ code }) => code)).toEqual(codes);
});

describe("in a graph region", () => {
  const constants = "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index";

  test.each([
    `%r = scf.parallel (%i) = (%c1) to (%c0) step (%c1) init (%r) -> index {
      scf.reduce(%i : index) { ^bb0(%a: index, %b: index): scf.reduce.return %a : index } }`,
    "%r = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %c0) -> index { scf.yield %r : index }",
    `%t = tensor.generate { ^bb0(%i: index): tensor.yield %r : index } : tensor<1xindex>
    %r = tensor.extract %t[%c0] : tensor<1xindex>`,
  ])("ops that depend on themselves are left alone: %s", async (ops) => {
    const source = `${constants} ${ops} "demo.use"(%r, %c0, %c1) : (index, index, index) -> ()`;
    expect((await compile(source, "canonicalize")).ir).toBe((await compile(source)).ir);
  });

  test("ops that are only out of order, or in a cycle with an unknown op, still fold", () =>
    expectSameAsMlir(
      engine,
      `${constants} %next = arith.addi %same, %c0 : index %same = arith.muli %state, %c1 : index
      %state = "demo.register"(%next) : (index) -> index`,
      "canonicalize",
    ));

  test("conditionals are not merged into one that depends on itself", async () => {
    const branch = (value) => `scf.if %c -> index {
      %v = "demo.op"(${value}) : (index) -> index scf.yield %v : index } else { scf.yield %c0 : index }`;
    const source = `${constants} %c = "demo.flag"() : () -> i1 %k = arith.muli %b, %b : index
      %a = ${branch("%k")} %b = ${branch("%c1")} "demo.use"(%a, %b) : (index, index) -> ()`;
    expect((await compile(source, "canonicalize")).ir.match(/scf.if/g)).toHaveLength(2);
  });

  test("a use before its definition keeps a conditional from becoming branches", () => {
    const source = `"demo.graph"() ({ scf.if %c { "demo.op"() : () -> () }
      %c = "demo.flag"() : () -> i1 "demo.end"() : () -> () }) : () -> ()`;
    return expect(compile(source, "convert-scf-to-cf")).rejects.toThrow("before defining it");
  });
});

test("an unreachable fill with a later value does not become a loop", async () => {
  const source = `func.func @f(%t: tensor<2xi8>) { return
    ^never: %r = linalg.fill ins(%k : i8) outs(%t : tensor<2xi8>) -> tensor<2xi8>
    %k = arith.constant 1 : i8 return }`;
  const { ir } = await compile(source, "linalg-generic-op-with-tensors-to-loops");
  expect(ir).not.toContain("linalg.fill");
});
