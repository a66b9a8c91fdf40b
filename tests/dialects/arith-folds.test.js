import { expectSameAsMlir } from "../support/compare.js";
import { useEngine } from "../support/engine.js";

const engine = useEngine();
const canonicalize = async (source) =>
  (await engine.compile(source, { pipeline: "canonicalize" })).ir;
const words = (text) => text.split(" ");
const pairsOf = (items) => items.flatMap((a) => items.map((b) => [a, b]));

/**
 * One function for each case, which is `[type of the last op, ...ops]`. The ops are numbered from
 * %0, and may use the parameters.
 */
function functions(parameters, cases) {
  const write = ([type, ...ops], index) => `func.func @f${index}(${parameters}) -> ${type} {
    ${ops.map((op, i) => `%${i} = arith.${op}`).join("\n")}
    return %${ops.length - 1} : ${type}
  }`;
  return cases.map(write).join("\n");
}
const expectLikeMlir = (parameters, cases) =>
  expectSameAsMlir(engine, functions(parameters, cases), "canonicalize");

/** Each op on each pair of operands: a parameter or one of the constants. */
function binaryCases(names, type, constants, resultType = type) {
  const operand = (constant, i) => (constant === "%a" ? constant : `%${i}`);
  return names.flatMap((name) =>
    pairsOf(["%a", ...constants]).map((pair) => [
      resultType,
      ...pair.map(
        (constant) => `constant ${constant === "%a" ? constants[0] : constant} : ${type}`,
      ),
      `${name} ${pair.map(operand).join(", ")} : ${type}`,
    ]),
  );
}

const INTEGER_OPS = words(
  "addi subi muli divsi divui ceildivui floordivsi remsi remui andi ori xori shli shrsi shrui maxsi maxui minsi minui",
);
const FLOAT_OPS = words("addf subf mulf divf remf maximumf minimumf maxnumf minnumf");
const CMPI = words("eq ne slt sle sgt sge ult ule ugt uge").map((name) => `cmpi ${name},`);
const CMPF = words("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno").map(
  (name) => `cmpf ${name},`,
);

test("integer ops fold as in MLIR", async () => {
  await expectLikeMlir("%a: i8", [
    ...binaryCases(INTEGER_OPS, "i8", [0, 1, -1, 5, 127, -128]),
    ...binaryCases(["ceildivsi"], "i8", [0, 1, -1, 5, -7, 127]),
    ...binaryCases(CMPI, "i8", [0, 1, -1], "i1"),
  ]);
  await expectLikeMlir("%a: i1", binaryCases(CMPI, "i1", [0, 1]));
  const elements = ["dense<0>", "dense<1>", "dense<[3, 2]>"];
  await expectLikeMlir("%a: tensor<2xi8>", binaryCases(INTEGER_OPS, "tensor<2xi8>", elements));
});

test.each([
  ["f32", "0x7F800000 0xFF800000 0x7FC00001"],
  ["bf16", "0x7FC0"],
])("float ops on %s fold as in MLIR", (type, specials) =>
  expectLikeMlir(`%a: ${type}`, [
    ...binaryCases(FLOAT_OPS, type, words(`0.0 -0.0 1.0 0.3 ${specials}`)),
    ...binaryCases(CMPF, type, ["1.0", words(specials).at(-1)], "i1"),
  ]),
);

test("casts of constants fold as in MLIR", () => {
  const casts = (names, from, to, constants) =>
    words(names).flatMap((name) =>
      words(constants).map((c) => [to, `constant ${c} : ${from}`, `${name} %0 : ${from} to ${to}`]),
    );
  return expectLikeMlir("", [
    ...casts("extsi extui", "i8", "i64", "-3 3"),
    ...casts("trunci", "i32", "i3", "13"),
    ...casts("index_cast index_castui", "i8", "index", "-3"),
    ...casts("sitofp uitofp", "i64", "f32", "-1 1152921573326323713"),
    ...casts("fptosi fptoui", "f32", "i8", "-0.5 -1.5 127.9 200.0 256.0 0x7FC00000"),
    ...casts("extf", "f16", "f64", "0.1 0x7C00"),
    ...casts("truncf", "f64", "f16", "0.1 0.5 1.0e9"),
    ...casts("bitcast", "i128", "f128", "-5"),
    ...casts("bitcast", "i32", "f32", "0x7F800001 1"),
    ...casts("bitcast", "tensor<2xf32>", "tensor<2xi32>", "dense<[0x7F800001,1.0]> dense<2.0>"),
  ]);
});

test("offsets and factors combine as in MLIR, flags included", () => {
  const forms = (x, c) => [
    `addi ${x}, ${c}`,
    `subi ${x}, ${c}`,
    `subi ${c}, ${x}`,
    `muli ${x}, ${c}`,
  ];
  const cases = forms("%a", "%0").flatMap((inner) =>
    forms("%2", "%1").map((outer) => [
      "i8",
      "constant 100 : i8",
      "constant 7 : i8",
      `${inner} overflow<nsw, nuw> : i8`,
      `${outer} overflow<nsw> : i8`,
    ]),
  );
  return expectLikeMlir("%a: i8", cases);
});

test("an op on the result of another simplifies as in MLIR", () => {
  const names = words("addi subi muli andi ori xori divsi divui");
  const operands = ["%1, %a", "%1, %b", "%a, %1", "%b, %1"];
  const cases = pairsOf(names).flatMap(([inner, outer]) =>
    operands.flatMap((pair) =>
      ["%b", "%0"].map((rhs) => [
        "i8",
        "constant -1 : i8",
        `${inner} %a, ${rhs} ${inner === "muli" ? "overflow<nsw>" : ""} : i8`,
        `${outer} ${pair} : i8`,
      ]),
    ),
  );
  return expectLikeMlir("%a: i8, %b: i8", cases);
});

test("casts of casts simplify as in MLIR", () => {
  const twice = (first, middle, second, last, from = "%a : i16") => [
    last,
    `${first} ${from} to ${middle}`,
    `${second} %0 : ${middle} to ${last}`,
  ];
  const onBoth = (extension, op, type) => [
    type,
    `${extension} %a : i16 to i32`,
    `${extension} %b : i16 to i32`,
    `${op} %0, %1 : i32`,
  ];
  return expectLikeMlir("%a: i16, %b: i16, %x: f32", [
    ...["extsi", "extui"].flatMap((extension) => [
      ...words("extsi extui").map((second) => twice(extension, "i32", second, "i64")),
      ...words("i8 i16 i24").map((type) => twice(extension, "i32", "trunci", type)),
      ...words("index_cast index_castui").map((name) => twice(extension, "i32", name, "index")),
      ...words("andi ori xori").map((op) => onBoth(extension, op, "i32")),
      ...CMPI.map((op) => onBoth(extension, op, "i1")),
    ]),
    twice("trunci", "i8", "trunci", "i4"),
    twice("index_cast", "index", "index_cast", "i16"),
    twice("bitcast", "f16", "bitcast", "i16"),
    twice("bitcast", "f16", "bitcast", "bf16"),
    twice("uitofp", "f64", "truncf", "f16"),
    twice("extf", "f64", "truncf", "f32", "%x : f32"),
    twice("extf", "f64", "truncf", "f16", "%x : f32"),
    twice("truncf", "f16", "extf", "f32", "%x : f32"),
    ["f32", "truncf %x fastmath<contract> : f32 to f16", "extf %0 fastmath<contract> : f16 to f32"],
    ["i8", "constant 8 : i16", "shrsi %a, %0 exact : i16", "trunci %1 : i16 to i8"],
  ]);
});

test("a float comparison of a converted integer becomes an integer one as in MLIR", () => {
  const bounds = words("4.0 4.5 -4.5 -0.5 127.5 255.0 -128.5 3.0e9 2.0e7 0x7F800000");
  const cases = ["sitofp %a : i8", "uitofp %a : i8", "sitofp %b : i32"].flatMap((conversion) =>
    bounds.flatMap((bound) =>
      CMPF.map((op) => [
        "i1",
        `${conversion} to f32`,
        `constant ${bound} : f32`,
        `${op} %0, %1 : f32`,
      ]),
    ),
  );
  return expectLikeMlir("%a: i8, %b: i32", cases);
});

test("selections, negations and extended ops simplify as in MLIR", async () => {
  const choose = (type, a, b) => [
    type,
    `constant ${a} : ${type}`,
    `constant ${b} : ${type}`,
    `select %c, %0, %1 : ${type}`,
  ];
  await expectLikeMlir("%c: i1, %a: i8, %b: i8, %x: f32, %y: f32", [
    ...words("i1 i8 index").flatMap((type) => [choose(type, 0, 1), choose(type, 1, 0)]),
    ...CMPI.map((op) => ["i8", `${op} %a, %b : i8`, "select %0, %b, %a : i8"]),
    ...CMPI.map((op) => ["i1", "constant true", `${op} %a, %b : i8`, "xori %1, %0 : i1"]),
    ["i8", "constant true", "xori %c, %0 : i1", "select %1, %a, %b : i8"],
    ["i8", "muli %a, %b : i8", "select %c, %a, %b : i8", "select %c, %1, %0 : i8"],
    ["i8", "muli %a, %b : i8", "select %c, %a, %b : i8", "select %c, %0, %1 : i8"],
    ["i1", "constant 0 : i8", "extsi %c : i1 to i8", "cmpi ne, %1, %0 : i8"],
    ["f32", "negf %x : f32", "negf %0 : f32"],
    ["f32", "negf %x : f32", "negf %y : f32", "divf %0, %1 fastmath<nsz> : f32"],
    ["f32", "constant -0.0 : f32", "mulf %x, %0 fastmath<nnan,nsz> : f32"],
    [
      "tensor<2xf32>",
      "constant dense<[true, false]> : tensor<2xi1>",
      "constant dense<1.0> : tensor<2xf32>",
      "constant dense<[2.0, 3.0]> : tensor<2xf32>",
      "select %0, %1, %2 : tensor<2xi1>, tensor<2xf32>",
    ],
  ]);
  const extended = words("addui mulsi mului").flatMap((name) =>
    ["%a, %a", "%a, %zero", "%one, %a", "%big, %big"].flatMap((operands, i) =>
      ["%low : i8", `%high : ${name === "addui" ? "i1" : "i8"}`].map(
        (used, j) => `func.func @${name}${i}${j}(%a: i8) -> ${used.split(":")[1]} {
          %zero = arith.constant 0 : i8
          %one = arith.constant 1 : i8
          %big = arith.constant -100 : i8
          %low, %high = arith.${name}_extended ${operands} : i8 ${name === "addui" ? ", i1" : ""}
          return ${used}
        }`,
      ),
    ),
  );
  await expectSameAsMlir(engine, extended.join("\n"), "canonicalize");
});

test("huge splats fold without being expanded", async () => {
  const [integers, floats] = ["i32", "f32"].map((type) => `tensor<1000000x1000000x${type}>`);
  const ops = [
    `constant dense<0x1FC00000> : ${integers}`,
    `addi %0, %0 : ${integers}`,
    `bitcast %1 : ${integers} to ${floats}`,
  ];
  expect(await canonicalize(functions("", [[floats, ...ops]]))).toContain("dense<1.000000e+00>");
});

test.each([
  ["i8", "constant 0 : i8", "divsi %0, %0 : i8"],
  ["i128", "constant 5 : i128", "muli %0, %0 : i128"],
  ["tensor<?xi8>", "xori %t, %t : tensor<?xi8>"],
  // MLIR rewrites these two, which changes their results.
  ["index", "index_cast %i : index to i8", "index_cast %0 : i8 to index"],
  ["f32", "sitofp %a : i64 to f64", "truncf %0 : f64 to f32"],
])("%s from %s is left alone", async (...ops) => {
  const ir = await canonicalize(functions("%t: tensor<?xi8>, %i: index, %a: i64", [ops]));
  expect(ir.match(/arith\.\w+/g)).toEqual(ops.slice(1).map((op) => `arith.${words(op)[0]}`));
});
