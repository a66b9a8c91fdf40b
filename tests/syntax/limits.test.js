import { holding, useSyntax } from "./syntax.js";

const { print, errorOf } = useSyntax();
const nest = (depth, open, core, close) => open.repeat(depth) + core + close.repeat(depth);
const chain = (count, define) => Array.from({ length: count }, (_, i) => define(i)).join("\n");
const regions = (depth) => nest(depth, '"d.a"() ({', "", "}) : () -> ()");

test.each([
  ["regions", regions],
  ["modules", (depth) => nest(depth, "module {", "", "}")],
  ["types", (depth) => holding(nest(depth, "tuple<", "i1", ">"))],
  ["function types", (depth) => holding(nest(depth, "(", "i1", ") -> i1"))],
  ["arrays", (depth) => holding(nest(depth, "[", "1", "]"))],
  ["dictionaries", (depth) => holding(nest(depth, "{a = ", "1", "}"))],
  ["locations", (depth) => holding(`loc(${nest(depth, '"n"(', "unknown", ")")})`)],
  ["parentheses", (depth) => holding(`affine_map<(i) -> (${nest(depth, "(", "i", ")")})>`)],
  ["divisions", (depth) => holding(`affine_map<(i)[n] -> (i${" floordiv n".repeat(depth)})>`)],
  ["aliases", (depth) => `#a0 = 1\n${chain(depth, (i) => `#a${i + 1} = [#a${i}]`)}`],
])("%s nest 250 deep, but not without end", async (_, nested) => {
  const printed = await print(nested(250));
  expect(await print(printed)).toBe(printed);
  expect((await errorOf(nested(20_000))).message).toContain("limit of 256");
});

test("the deepest regions can be read back inside the module that printing adds", async () => {
  const printed = await print(regions(256));
  expect(await print(printed)).toBe(printed);
});

test.each([
  ["a type's rank", holding(`tensor<${"1x".repeat(33)}i1>`), "limit of 32"],
  ["a literal's rank", holding(`dense<${nest(9999, "[", "1", "]")}> : tensor<i8>`), "limit of 32"],
  ["a dimension", holding("tensor<99999999999999999999xi1>"), "64 bits"],
  ["a shape", holding("dense<1> : tensor<9999999999x9999999999xi8>"), "2^63"],
  ["a huge shape's elements", holding('dense<"0x0102"> : tensor<999999999999xi1>'), "neither"],
  ["an integer's width", holding("i16777216"), "16777215 bits"],
  ["a decimal's length", holding(`${"9".repeat(100_000)} : i999999`), "hexadecimal"],
  ["wide integers", holding(`dense<[${Array(99).fill(1)}]> : tensor<99xi16777215>`), "64 MiB"],
  ["an alias bomb", `#a0 = 1\n${chain(60, (i) => `#a${i + 1} = [#a${i}, #a${i}]`)}`, "64 MiB"],
  ["a type bomb", `!a0 = i1\n${chain(60, (i) => `!a${i + 1} = tuple<!a${i}, !a${i}>`)}`, "64 MiB"],
])("%s has a limit", async (_, source, limit) => {
  expect((await errorOf(source)).message).toContain(limit);
});

test("a huge splat stays small", async () => {
  const splat = "dense<7> : tensor<1000000000x1000000000xi64>";
  expect(await print(holding(splat))).toContain(splat);
});

test("a large constant is the same in decimal and in hexadecimal", async () => {
  const values = Int16Array.from({ length: 500_000 }, (_, i) => i * 7919);
  const type = `tensor<${values.length}xi16>`;
  const hex = `dense<"0x${Buffer.from(values.buffer).toString("hex").toUpperCase()}"> : ${type}`;
  const printed = await print(holding(`dense<[${values}]> : ${type}`));
  expect(printed.includes(hex)).toBe(true);
  expect((await print(printed)) === printed).toBe(true);
});

test("many types that differ only slightly are told apart at once", async () => {
  const axes = (bits) => chain(18, (axis) => ((bits >> axis) & 1 ? "[1]x" : "1x"));
  const aliases = chain(200_000, (i) => `!t${i} = vector<${axes(i)}i1>`);
  expect(await print(`${aliases} ${holding("!t5")}`)).toContain("vector<[1]x1x[1]x1x");
});

test("a large affine sum is not searched again for each modulus", async () => {
  const sum = (depth) => (depth ? `(${sum(depth - 1)}) + (${sum(depth - 1)}) mod n` : "i");
  const map = (count) => holding(`affine_map<(i)[n] -> ((${sum(16)})${" mod 6".repeat(count)})>`);
  expect((await print(map(200_000))) === (await print(map(1)))).toBe(true);
});

test("columns are right all along one long line", async () => {
  const op = '"d.é"() : () -> () ';
  const printed = await print(op.repeat(200_000), { locations: true });
  expect(printed.slice(-100)).toContain(`loc("source":1:${199_999 * op.length + 1})`);
});

test("and also where they are asked for backwards", async () => {
  const op = '"d.é"() ({^b(%a: i1): "d.u"() : () -> ()}) : () -> () ';
  const printed = await print(op.repeat(100_000), { locations: true });
  expect(printed.slice(-100)).toContain(`loc("source":1:${99_999 * op.length + 1})`);
});
