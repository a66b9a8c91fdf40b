import { failureOf, useEngine } from "../support/engine.js";
import { clearOutputs, wideStages } from "./stages.js";

const engine = useEngine();
const S = "{secret.secret}";
const upTo = (count) => Array.from({ length: count }, (_, i) => i);
const pairs = (firsts, seconds) => firsts.flatMap((a) => seconds.map((b) => [a, b]));
const INDICES = upTo(5)
  .map((i) => `%c${i} = arith.constant ${i} : index`)
  .join("\n");
const main = (parameters, result, body) =>
  `func.func @main(${parameters}) -> (${result}) {\n${INDICES}\n${body}\nreturn %r : ${result}\n}\n`;

/** Checks the wide form against the source, and returns it. */
async function expectSame(source, inputLists, expected) {
  const { ir } = (await wideStages(engine, source)).findLast(
    ({ pass }) => pass === "secret-to-wide",
  );
  for (const [i, inputs] of inputLists.entries())
    expect([inputs, await clearOutputs(engine, ir, inputs)]).toEqual([
      inputs,
      expected ? [expected[i]] : await clearOutputs(engine, source, inputs),
    ]);
  return ir;
}

test("what depends on no secret stays clear", async () => {
  const ir = await expectSame(
    main(`%x: i8 ${S}, %n: i8`, "i8", `%m = arith.muli %n, %n : i8\n%r = arith.addi %x, %m : i8`),
    [[100, 7]],
  );
  expect(ir).toMatch(/%\w+: !wide.int<i8>, %\w+: i8\)/);
  expect(ir).toMatch(/arith.muli.*\n.*wide.addi/);
});

test("a function is copied for callers with other secrets", async () => {
  const caller = main(
    `%x: i8 ${S}, %n: i8`,
    "i8",
    `%a = call @square(%x) : (i8) -> i8\n%b = call @square(%n) : (i8) -> i8
       %r = arith.subi %a, %b : i8`,
  );
  const source = `${caller}func.func private @square(%v: i8) -> i8 { %w = arith.muli %v, %v : i8\nreturn %w : i8 }`;
  const ir = await expectSame(source, [[9, 20]]);
  expect(ir.match(/\w+\.muli/g).sort()).toEqual(["arith.muli", "wide.muli"]);
});

test("HEIR's wrappers are read", async () => {
  const secret = "!secret.secret<i16>";
  const source = main(
    `%x: ${secret}, %n: i16`,
    secret,
    `%r = secret.generic(%x: ${secret}) { ^body(%v: i16):
       %w = arith.muli %v, %n : i16
       secret.yield %w : i16
     } -> ${secret}`,
  );
  await expectSame(source, [[300, 300]], [24464]);
  expect(await clearOutputs(engine, source, [300, 300])).toEqual([24464]);
});

test.each([
  ["divui", [-1, -1, -1]],
  ["divsi", [-1, 1, -1]],
  ["remui", [7, -7, 0]],
  ["remsi", [7, -7, 0]],
])("%s by a secret zero has its documented result", async (name, expected) => {
  const source = main(`%a: i8 ${S}, %b: i8 ${S}`, "i8", `%r = arith.${name} %a, %b : i8`);
  await expectSame(source, pairs([7, -7, 0], [0]), expected);
});

test("a power of two secrets", async () => {
  const source = main(`%a: i4 ${S}, %b: i4 ${S}`, "i4", "%r = math.ipowi %a, %b : i4");
  await expectSame(source, pairs([-1, 1, 2, 3], [-3, -2, 0, 1, 5]));
});

describe("a branch on a secret", () => {
  test("does not fail on the side that is not taken", async () => {
    const source = main(
      `%go: i1 ${S}, %t: tensor<2xi8>, %i: index`,
      "i8",
      `%r = scf.if %go -> i8 {
         %e = tensor.extract %t[%i] : tensor<2xi8>
         %q = arith.divsi %e, %e : i8
         scf.yield %q : i8
       } else {
         %five = arith.constant 5 : i8
         scf.yield %five : i8
       }`,
    );
    await expectSame(source, [
      [0, [0, 3], 9],
      [0, [0, 3], 0],
      [1, [0, 3], 1],
    ]);
  });

  test("may store to a memref", async () => {
    const source = main(
      `%x: i8 ${S}, %n: i8`,
      "i8",
      `%cell = memref.alloca() : memref<i8>
       memref.store %n, %cell[] : memref<i8>
       %less = arith.cmpi slt, %x, %n : i8
       scf.if %less { memref.store %x, %cell[] : memref<i8> }
       %r = memref.load %cell[] : memref<i8>`,
    );
    expect(await expectSame(source, pairs([-3, 9], [4]))).not.toMatch(/scf.if|memref/);
  });

  test("may have several cases", async () => {
    const source = main(
      `%i: index ${S}`,
      "index",
      `%r = scf.index_switch %i -> index
       case 1 { scf.yield %c4 : index } case 7 { scf.yield %c2 : index }
       default { scf.yield %c3 : index }`,
    );
    await expectSame(source, [[0], [1], [7], [8]]);
  });
});

describe("a secret index", () => {
  const GRID = [
    [1, 2, 3],
    [4, 5, 6],
  ];
  const PLACES = pairs(upTo(2), upTo(3));
  const PLACE = `%i: index ${S}, %j: index ${S}`;

  test("into a clear table is one lookup", async () => {
    const source = main(
      PLACE,
      "i32",
      `%t = arith.constant dense<${JSON.stringify(GRID)}> : tensor<2x3xi32>
       %r = tensor.extract %t[%i, %j] : tensor<2x3xi32>`,
    );
    expect((await expectSame(source, PLACES)).match(/wide.lookup|wide.select/g)).toEqual([
      "wide.lookup",
    ]);
  });

  test.each([
    ["i8", "tensor.extract %t[%i, %j] : tensor<2x3xi8>"],
    ["tensor<2x3xi8>", "tensor.insert %v into %t[%i, %j] : tensor<2x3xi8>"],
    [
      "tensor<3xi8>",
      "tensor.extract_slice %t[%i, 0] [1, 3] [1, 1] : tensor<2x3xi8> to tensor<3xi8>",
    ],
  ])("gives %s by %s", async (result, access) => {
    const source = main(`${PLACE}, %t: tensor<2x3xi8> ${S}, %v: i8`, result, `%r = ${access}`);
    await expectSame(
      source,
      PLACES.map((place) => [...place, GRID, -9]),
    );
  });
});

const sumBelow = (bound, attributes = "") =>
  `%r = scf.for %i = %c0 to ${bound} step %c1 iter_args(%sum = %c0) -> index {
     %next = arith.addi %sum, %i : index
     scf.yield %next : index
   } ${attributes}`;

describe("a loop of secret length", () => {
  test.each([
    ["by its range", `%m = arith.minui %n, %c4 : index\n${sumBelow("%m")}`],
    ["by a promise", sumBelow("%n", "{lower = 0, upper = 5}")],
  ])("has a maximum %s", async (_, body) => {
    await expectSame(main(`%n: index ${S}`, "index", body), [[0], [1], [3], [5]]);
  });

  test("ends when a shifted value must be zero", async () => {
    const source = main(
      `%x: i4 ${S}`,
      "i4",
      `%zero = arith.constant 0 : i4
       %one = arith.constant 1 : i4
       %rest, %r = scf.while (%v = %x, %n = %zero) : (i4, i4) -> (i4, i4) {
         %more = arith.cmpi ne, %v, %zero : i4
         scf.condition(%more) %v, %n : i4, i4
       } do { ^body(%v: i4, %n: i4):
         %half = arith.shrui %v, %one : i4
         %counted = arith.addi %n, %one : i4
         scf.yield %half, %counted : i4, i4
       }`,
    );
    await expectSame(source, [[0], [1], [5], [15]], [0, 1, 3, 4]);
  });
});

test.each([
  [
    "a print under a secret branch",
    "%is = arith.cmpi eq, %y, %c4 : index\nscf.if %is { vector.print %c1 : index }",
    "vector.print",
    "it has an effect, which would give the secret away",
  ],
  ["a printed secret", "vector.print %y : index", "vector.print", "would give a secret away"],
  [
    "a secret float",
    "%i = arith.index_cast %y : index to i8\n%f = arith.sitofp %i : i8 to f32\nvector.print %f : f32",
    "arith.sitofp",
    "only integers of up to 64 bits",
  ],
  [
    "a loop with no maximum",
    `${sumBelow("%y").replace("%r", "%all")}\nvector.print %all : index`,
    "scf.for",
    "is not known to end within 4096 iterations",
  ],
  [
    "a secret size",
    "%t = tensor.splat %c1[%y] : tensor<?xindex>\ncall @use(%t) : (tensor<?xindex>) -> ()",
    "tensor.splat",
    "takes a size or a place from a secret",
  ],
  ["a call that leaves the module", "call @send(%y) : (index) -> ()", "call @send", "has no body"],
])("%s is refused at its op, with the secret's path", async (_, body, culprit, reason) => {
  const source = `${main(`%x: index ${S}`, "index", `%y = arith.muli %x, %x : index\n${body}\n%r = arith.addi %y, %c1 : index`)}
    func.func private @use(tensor<?xindex>)
    func.func private @send(index)`;
  const [{ message, line, notes }] = (await failureOf(engine.compile(source))).diagnostics;
  expect(message).toContain(reason);
  expect(source.split("\n")[line - 1]).toContain(culprit);
  expect(notes.map((note) => note.message).join("\n")).toMatch(
    /%x is secret\nso 'arith.muli' gives %y as a secret/,
  );
});

test("the range that a wide argument declares is not taken for that of its digits", async () => {
  const source = `func.func @main(%x: i8 {secret.secret, FHE.range = #FHE.range<100, 120>}) -> i8 {
    %square = arith.muli %x, %x : i8
    return %square : i8
  }`;
  const pipeline = "secret-to-wide,wide-to-digits{digit-bits=2},fhe-simplify-lookups";
  const { ir } = await engine.compile(source, { pipeline });
  expect((await engine.run(ir, { mode: "clear", inputs: [101] })).outputs).toEqual([-39]);
});
