import { mlirOpt } from "../support/oracle.js";
import { holding, useSyntax } from "./syntax.js";

const { print } = useSyntax();
const oracle = (source, ...flags) => mlirOpt(source, "--allow-unregistered-dialect", ...flags);
const list = (count, item) => `[${Array.from({ length: count }, (_, i) => item(i))}]`;

const programs = {
  "an empty file": "",
  "result groups": `
    %a:2, %b = "demo.three"() : () -> (i1, i2, i3)
    "demo.use"(%a#1, %a, %b#0) : (i2, i1, i3) -> ()`,
  "a graph region": `
    "demo.use"(%late#1) ({ "demo.use"(%late#0) : (i1) -> () }) : (i8) -> ()
    %late:2 = "demo.def"(%late#1) : (i8) -> (i1, i8)`,
  "blocks and their predecessors": `
    "demo.op"() ({
      "demo.br"()[^b, ^b] : () -> ()
    ^b:
      "demo.br"()[^b] : () -> ()
    ^unreached(%x: i1 loc("f":1:2)):
      "demo.end"(%x) : (i1) -> ()
    }, {}, { ^empty: }) : () -> ()`,
  "a name reused in sibling regions and after them": `
    "demo.op"() ({ %x = "demo.a"() : () -> i1 }, { %x = "demo.b"() : () -> i2 }) : () -> ()
    %x = "demo.c"() : () -> i3`,
  "unregistered properties": `"demo.op"() <{p = 1}> {"not bare" = 2, q} : () -> ()`,
  "nested modules and casts": `
    module @outer attributes {demo.flag} {
      module @"<inner>" {}
      %0 = builtin.unrealized_conversion_cast to i1
      %1:2 = unrealized_conversion_cast %0 : i1 to i2, (i1) -> i1 {note}
    }`,
  "suggested names that clash": `
    func.func @f(%x: i32) -> i32 {
      %a = arith.constant 1 : i32
      %b = arith.constant 1 : i32
      %c = arith.addi %a, %b overflow<nsw> : i32
      return %c : i32
    }
    func.func @g() { %a = arith.constant 1 : i32 return }`,
  aliases: `
    !pair = tuple<i1, i1>
    #shift = affine_map<(i)[n] -> (i + n)>
    !op = () -> !pair
    %0 = "demo.op"() {a = [#shift, affine_set<(i) : (i <= 4)>], b = memref<4xf32, #shift>} : !op`,
  resources: `
    ${holding("dense_resource<blob> : tensor<1xi8>")}
    {-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}`,
  "hexadecimal elements": [
    holding(`dense<${list(101, (i) => i % 3 === 0)}> : tensor<101xi1>`),
    holding(`dense<${list(101, (i) => i - 50)}> : tensor<101xi12>`),
    holding(`dense<${list(101, (i) => `(${i}.5, -1.0)`)}> : tensor<101xcomplex<f16>>`),
    holding(`dense<"0x05"> : tensor<3xi1>`),
    holding(`dense<"0xFF"> : tensor<30xi1>`),
    holding(`dense<"0xFF0F0100"> : tensor<2xi12>`),
    holding(`dense<"0x0100C07F"> : tensor<5xf32>`),
  ].join("\n"),
  "unusual attributes": [
    "[1, 1.0, 0x7FF0000000000000 : f64, 1 : i1, 1 : ui1, -1 : si1, 255 : i8, unit]",
    "[123456789.0, 1234567.5 : f32, 1.0e-45 : f32, 0.7 : f32, 0.1 : f80, 0.1 : f128]",
    "sparse<[[0, 1], [1, 0]], [2.0, 3.0]> : tensor<2x2xf32>",
    "[sparse<> : tensor<2xi8>, sparse<1, 2> : tensor<3xi8>]",
    "[dense<> : tensor<0x2xi8>, dense<[[], []]> : tensor<2x0xi8>, dense<1> : tensor<0xi8>]",
    'dense<["a", "b>"]> : tensor<2x!demo.string>',
    "dense<[1, // one >\n 2]> : vector<2xindex>",
    '[#demo<"quoted"> : i8, #demo.a<(b) -> {c}>, #demo<a.b>, !demo<a b>, !demo.a-b]',
    "[memref<*xf32, 0>, memref<2x?xf32, strided<[?, 1], offset: 3>, 1 : i32>, tensor<0x4xi1, 3>]",
    '[@a::@"b c", "a\\n\\"é\\\\" : i32, array<f32>, array<i1: true, false>, vector<[2]x3xi1>]',
  ]
    .map(holding)
    .join("\n"),
};

describe.each(Object.entries(programs))("%s", (_, source) => {
  test("prints as mlir-opt does", async () => {
    const printed = await print(source);
    expect(printed.trimEnd()).toBe(oracle(source).trimEnd());
    expect(await print(printed)).toBe(printed);
  });

  test("prints mlir-opt's generic form", async () => {
    const printed = await print(source, { generic: true });
    expect(printed.trimEnd()).toBe(oracle(source, "--mlir-print-op-generic").trimEnd());
  });

  test("stays the same program under stable names", async () => {
    expect(await print(await print(source, { stableNames: true }))).toBe(await print(source));
  });
});

test("locations survive, with aliases defined after their use", async () => {
  const source = `
    #early = loc("f.py":3:4 to :9)
    module {
      "demo.a"() : () -> () loc(#late)
      "demo.b"() : () -> () loc(fused<"why">[#early, unknown, #early, "g.py":1:1 to 2:2])
    } loc(unknown)
    #late = loc(callsite("name"(#early) at "g.py":7))`;
  const expected = oracle(source, "--mlir-print-debuginfo", "--mlir-print-local-scope");
  expect((await print(source, { locations: true })).trimEnd()).toBe(expected.trimEnd());
});

test("distinct attributes keep their identity", async () => {
  const source = holding("[distinct[7]<1>, distinct[3]<1>, distinct[7]<1>, distinct[0]<>]");
  expect(oracle(await print(source))).toBe(oracle(source));
});

test("an unregistered attribute keeps the brackets that it needs", async () => {
  expect(await print(holding("#demo<a<1>, b<2>>"))).toContain("#demo<a<1>, b<2>>");
});

test("MLIR 16's operand_segment_sizes is understood", async () => {
  const branch = (sizes) => `
    func.func @f(%c: i1) {
      "cf.cond_br"(%c, %c)[^a, ^b] {${sizes} = array<i32: 1, 0, 1>} : (i1, i1) -> ()
    ^a: return
    ^b(%x: i1): return
    }`;
  const printed = await print(branch("operand_segment_sizes"));
  expect(printed.trimEnd()).toBe(oracle(branch("operandSegmentSizes")).trimEnd());
});

test("an op that a pass leaves alone keeps its text under stable names", async () => {
  const source = `
    func.func @f(%x: i32) -> i32 {
      %0 = arith.muli %x, %x : i32
      %1 = arith.muli %x, %x : i32
      %2 = arith.subi %0, %x : i32
      %sum = arith.addi %2, %1 : i32
      return %sum : i32
    }`;
  const after = await print(source, { pipeline: "cse", stableNames: true });
  expect(after).toContain("%2 = arith.subi %0, %x : i32");
  expect(after).toContain("%sum = arith.addi %2, %0 : i32");
});

test("`operandSegmentSizes` is printed where it is no property", async () => {
  const sizes = "{operandSegmentSizes = array<i32: 1>}";
  const source = `func.func @f(%c: i1) attributes ${sizes} {
    cf.cond_br %c, ^next, ^next
  ^next:
    scf.forall (%i) in (2) { %x = arith.andi %c, %c ${sizes} : i1 }
    return
  }`;
  expect((await print(source)).match(/\{?operandSegmentSizes.*?\}/g)).toEqual([sizes, sizes]);
});

test("sparse elements at one index read back", async () => {
  const sparse = "sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<4x4xi32>";
  expect(await print(holding(sparse))).toContain(sparse);
});

test("quotients in affine maps simplify as in MLIR", async () => {
  const source = holding(`affine_map<(i)[n] -> (i - (i floordiv n) * n, (i * 4) floordiv -2,
    (i * 4) ceildiv -2, ((i * 8 + 8) ceildiv 2) mod 4)>`);
  expect((await print(source)).trim()).toBe(oracle(source).trim());
});
