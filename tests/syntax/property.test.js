import fc from "fast-check";
import { mlirOpt } from "../support/oracle.js";
import { holding, useSyntax } from "./syntax.js";

const { print } = useSyntax();

const FLOAT_WIDTHS = {
  ...{ f16: 16, bf16: 16, f32: 32, f64: 64, tf32: 19, f6E2M3FN: 6, f6E3M2FN: 6, f4E2M1FN: 4 },
  ...{ f8E5M2: 8, f8E4M3: 8, f8E3M4: 8, f8E4M3FN: 8, f8E8M0FNU: 8 },
  ...{ f8E5M2FNUZ: 8, f8E4M3FNUZ: 8, f8E4M3B11FNUZ: 8 },
};

/** A template literal whose holes are arbitraries. */
const text = (parts, ...holes) => fc.tuple(...holes).map((all) => String.raw(parts, ...all));
const some = (item, maxLength = 3) => fc.array(item, { maxLength }).map((all) => all.join(", "));
const bits = (width) => fc.bigInt(0n, 2n ** BigInt(width) - 1n);

const decimal = fc
  .tuple(fc.double({ min: -1e30, max: 1e30, noNaN: true }), fc.integer({ min: 1, max: 19 }))
  .map(([value, digits]) => value.toExponential(digits));
const ordinary = fc.integer({ min: -1e7, max: 1e7 }).map((value) => (value / 1000).toFixed(3));

// Each scalar is a type with an arbitrary of its literals.
const integer = fc
  .tuple(fc.constantFrom("i", "si", "ui"), fc.constantFrom(1, 2, 7, 8, 13, 32, 57, 64, 65, 200))
  .map(([prefix, width]) => ({
    type: prefix + width,
    literal: bits(width).map((value) => (prefix === "si" ? BigInt.asIntN(width, value) : value)),
  }));
const floatBits = fc.constantFrom(...Object.entries(FLOAT_WIDTHS)).map(([type, width]) => ({
  type,
  literal: bits(width).map((value) => `0x${value.toString(16)}`),
}));
const floatDigits = fc
  .constantFrom("f16", "bf16", "f32", "f64", "f80", "f128", "f8E5M2", "f8E4M3")
  .map((type) => ({ type, literal: fc.oneof(decimal, ordinary) }));
const scalar = fc.oneof(integer, floatBits, floatDigits);
const complex = scalar
  .filter(({ type }) => !/i1$/.test(type))
  .map(({ type, literal }) => ({
    type: `complex<${type}>`,
    literal: text`(${literal}, ${literal})`,
  }));

function nested(literal, [size, ...rest]) {
  if (size === undefined) return literal;
  const items = fc.array(nested(literal, rest), { minLength: size, maxLength: size });
  return items.map((all) => `[${all.join(", ")}]`);
}

const dense = fc
  .tuple(fc.oneof(scalar, complex), fc.constantFrom([], [1], [5], [2, 3], [2, 1, 2], [3, 35]))
  .chain(([{ type, literal }, shape]) =>
    nested(literal, shape).map((all) => `dense<${all}> : tensor<${[...shape, type].join("x")}>`),
  );

const string = fc
  .uint8Array({ maxLength: 6 })
  .map((bytes) => `"${Buffer.from(bytes).toString("hex").replace(/../g, "\\$&")}"`);
const small = fc.integer({ min: 1, max: 9 });
const shape = fc
  .array(fc.constantFrom("0x", "1x", "16x", "?x"), { maxLength: 3 })
  .map((sizes) => sizes.join(""));
const element = fc.oneof(scalar, complex).map(({ type }) => type);

const { attribute } = fc.letrec((tie) => ({
  affine: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("i", "j", "n", "3", "-2"),
    text`(${tie("affine")} ${fc.constantFrom("+", "-")} ${tie("affine")})`,
    text`(${tie("affine")} ${fc.constantFrom("*", "mod", "floordiv", "ceildiv")} ${small})`,
  ),
  type: fc.oneof(
    { maxDepth: 2 },
    element,
    fc.constantFrom("index", "none", "!demo.a<[1]>", "!demo<(i1) -> i1>", "tensor<*xf32>"),
    text`tensor<${shape}${element}>`,
    text`memref<${shape}${element}, ${small}>`,
    text`vector<${small}x[${small}]xi8>`,
    text`tuple<${some(tie("type"))}>`,
    text`(${some(tie("type"))}) -> (${some(tie("type"))})`,
  ),
  attribute: fc.oneof(
    { maxDepth: 2 },
    scalar.chain(({ type, literal }) => literal.map((value) => `${value} : ${type}`)),
    dense,
    string,
    tie("type"),
    text`affine_map<(i, j)[n] -> (${some(tie("affine"))})>`,
    text`affine_set<(i, j)[n] : (${tie("affine")} ${fc.constantFrom(">=", "<=", "==")} 0)>`,
    text`array<f32: ${ordinary}, ${decimal}>`,
    text`strided<[${some(small)}], offset: ?>`,
    text`[${some(tie("attribute"))}]`,
    text`{k = ${tie("attribute")}, "a b" = ${tie("attribute")}}`,
  ),
}));

const sources = fc.sample(attribute, { seed: 1, numRuns: 3000 }).map(holding);
const lines = (module) => module.trimEnd().split("\n");

test("random types and attributes mean to mlir-opt what their source does", async () => {
  const read = (module) =>
    mlirOpt(module, "--allow-unregistered-dialect", "--mlir-print-local-scope");
  const source = sources.join("\n");
  expect(lines(read(await print(source)))).toEqual(lines(read(source)));
});

test("they print as mlir-opt prints them", async () => {
  // Ours keep the parentheses of `i + (j + n)`.
  const source = sources.filter((line) => !line.includes("affine")).join("\n");
  expect(lines(await print(source))).toEqual(
    lines(mlirOpt(source, "--allow-unregistered-dialect")),
  );
});

test("printing and parsing them is the identity", async () => {
  const printed = await print(sources.join("\n"));
  expect(lines(await print(printed))).toEqual(lines(printed));
});
