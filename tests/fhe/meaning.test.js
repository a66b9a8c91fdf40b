// The clear meaning of FHE values, the overflow warning, and the rewrites that must keep both.
import { failureOf, useEngine } from "../support/engine.js";
import { eint, esint, pairsOf, singleOp, spell, upTo } from "./types.js";

const engine = useEngine();
const clear = (source, ...inputs) => engine.run(source, { mode: "clear", inputs });
const output = async (source, ...inputs) => (await clear(source, ...inputs)).outputs[0];
const overflowLines = ({ diagnostics }) =>
  diagnostics.filter(({ code }) => code === "overflow").map(({ line }) => line);
const after = async (pipeline, source) => (await engine.compile(source, { pipeline })).ir;
const countOf = (ir, word) => ir.split(word).length - 1;

const U2 = spell(eint(2));
const U3 = spell(eint(3));
const S3 = spell(esint(3));
const main = (parameters, result, ...lines) =>
  `func.func @main(${parameters}) -> ${result} {\n${lines.join("\n")}\nreturn %r : ${result}\n}`;

describe("a value is a fixed-point word", () => {
  test("an unsigned sum keeps its padding bit, and wraps one bit later", async () => {
    const source = singleOp("FHE.add_eint_int", [U3, "i8"], U3);
    expect(await output(source, 7, 2)).toBe(9);
    expect(await output(source, 7, 10)).toBe(1);
  });

  test("a lookup outside its type gives minus the entry", async () => {
    const source = main(
      `%a: ${U2}, %b: ${U2}`,
      S3,
      "%t = arith.constant dense<[1, 2, 3, 0]> : tensor<4xi64>",
      `%s = "FHE.add_eint"(%a, %b) : (${U2}, ${U2}) -> ${U2}`,
      `%r = "FHE.apply_lookup_table"(%s, %t) : (${U2}, tensor<4xi64>) -> ${S3}`,
    );
    expect(await output(source, 1, 1)).toBe(3);
    expect(await output(source, 3, 3)).toBe(-3);
  });

  test("dropped bits stay as a fraction", async () => {
    const source = main(
      `%a: ${U3}`,
      U2,
      "%two = arith.constant 2 : i3",
      `%half = "FHE.reinterpret_precision"(%a) : (${U3}) -> ${U2}`,
      `%r = "FHE.mul_eint_int"(%half, %two) : (${U2}, i3) -> ${U2}`,
    );
    expect(await output(source, 3)).toBe(3);
  });

  test("clear operands are signed, and table entries only for a signed result", async () => {
    expect(await output(singleOp("FHE.sub_eint_int", [U3, "i3"], U3), 1, -4)).toBe(5);
    const lookup = (result) => singleOp("FHE.apply_lookup_table", [U2, "tensor<4xi3>"], result);
    for (const [result, entry] of [
      [U3, 7],
      [S3, -1],
    ]) {
      const widened = await after("DynamicTLU", lookup(result));
      expect(widened).toContain("tensor<4xi64>");
      for (const source of [lookup(result), widened])
        expect(await output(source, 1, [0, -1, 0, 0])).toBe(entry);
    }
  });

  test.each([
    [singleOp("FHE.neg_eint", [spell(eint(64))], spell(eint(64))), [0], /64/],
    [
      singleOp(
        "FHELinalg.fancy_index",
        [spell(eint(2), [2]), "tensor<1xindex>"],
        spell(eint(2), [1]),
      ),
      [[0, 0], [2]],
      /index 2 is out of bounds/,
    ],
    [
      singleOp("FHELinalg.neg_eint", [spell(eint(2), [1])], spell(eint(3), [1])),
      [[0]],
      /encrypted operand's width/,
    ],
  ])("what has no meaning is an error: %#", async (source, inputs, message) => {
    expect((await failureOf(clear(source, ...inputs))).message).toMatch(message);
  });
});

describe("the overflow warning", () => {
  const VECTOR = spell(eint(3), [3]);
  const twoSums = main(
    `%a: ${VECTOR}`,
    VECTOR,
    `%b = "FHELinalg.add_eint"(%a, %a) : (${VECTOR}, ${VECTOR}) -> ${VECTOR}`,
    `%r = "FHELinalg.add_eint"(%b, %a) : (${VECTOR}, ${VECTOR}) -> ${VECTOR}`,
  );

  test.each([
    [[0, 1, 2], []],
    [[3, 3, 0], [3]],
    [[4, 5, 7], [2]],
  ])("comes once, at the op where a value leaves its type: %j", async (input, lines) => {
    expect(overflowLines(await clear(twoSums, input))).toEqual(lines);
    const simulated = await engine.run(twoSums, { mode: "simulate", inputs: [input] });
    expect(overflowLines(simulated)).toEqual(lines);
  });

  test("sees a value that has wrapped all the way back, and names it", async () => {
    const run = await clear(singleOp("FHE.mul_eint_int", [U3, "i8"], U3), 2, 17);
    expect(run.outputs).toEqual([2]);
    expect(run.diagnostics[0].message).toMatch(/gives 34, which is outside 0 to 7/);
  });

  test("spares partial sums", async () => {
    const dot = singleOp("FHELinalg.dot_eint_int", [VECTOR, "tensor<3xi4>"], U3);
    for (const source of [dot, await after("fhe-tensor-ops-to-linalg", dot)]) {
      const run = await clear(source, [7, 7, 7], [-3, 2, 2]);
      expect([run.outputs, overflowLines(run)]).toEqual([[7], []]);
    }
  });

  test("spares a value that fits after the sign cast that follows", async () => {
    const source = main(
      `%a: ${S3}, %k: i8`,
      U3,
      `%sum = "FHE.add_eint_int"(%a, %k) : (${S3}, i8) -> ${S3}`,
      `%r = "FHE.to_unsigned"(%sum) : (${S3}) -> ${U3}`,
    );
    expect(overflowLines(await clear(source, 3, 4))).toEqual([]);
    expect(overflowLines(await clear(source, 3, 5))).toEqual([2]);
    expect(overflowLines(await clear(source, -2, 1))).toEqual([3]);
  });

  test.each([
    ["add_eint", []],
    ["max_eint", [2]],
    ["mul_eint", [2]],
  ])("at a sign cast that lsb and %s read: %j", async (op, lines) => {
    const source = main(
      `%a: ${U3}, %b: ${S3}`,
      S3,
      `%s = "FHE.to_signed"(%a) : (${U3}) -> ${S3}`,
      `%bit = "FHE.lsb"(%s) : (${S3}) -> ${S3}`,
      `%r = "FHE.${op}"(%s, %b) : (${S3}, ${S3}) -> ${S3}`,
    );
    expect(overflowLines(await clear(source, 7, -4))).toEqual(lines);
  });

  test("at a sign cast that lsb reads, and a product beyond a region", async () => {
    const source = main(
      `%a: ${U3}, %b: ${S3}`,
      S3,
      `%s = "FHE.to_signed"(%a) : (${U3}) -> ${S3}`,
      `%bit = "FHE.lsb"(%s) : (${S3}) -> ${S3}`,
      `%same = scf.execute_region -> ${S3} { scf.yield %s : ${S3} }`,
      `%r = "FHE.mul_eint"(%same, %b) : (${S3}, ${S3}) -> ${S3}`,
    );
    expect(overflowLines(await clear(source, 7, -4))).toEqual([2]);
  });

  test("spares bit extraction", async () => {
    const source = main(
      `%a: ${U3}`,
      U2,
      "%four = arith.constant 4 : i4",
      `%up = "FHE.mul_eint_int"(%a, %four) : (${U3}, i4) -> ${U3}`,
      `%top = "FHE.reinterpret_precision"(%up) : (${U3}) -> !FHE.eint<1>`,
      `%r = "FHE.lsb"(%top) : (!FHE.eint<1>) -> ${U2}`,
    );
    const run = await clear(source, 7);
    expect([run.outputs, overflowLines(run)]).toEqual([[1], []]);
  });
});

describe("canonicalize", () => {
  const withConstant = (op, constant) =>
    main(
      `%a: ${S3}`,
      S3,
      `%c = arith.constant ${constant}`,
      `%r = "FHE.${op}"(%a, %c) : (${S3}, ${constant.split(": ")[1]}) -> ${S3}`,
    );

  test.each([
    ["add_eint_int", "0 : i4", []],
    ["sub_eint_int", "0 : i4", []],
    ["mul_eint_int", "1 : i4", []],
    ["mul_eint_int", "0 : i4", ["zero"]],
    ["mul_eint_int", "1 : i1", ["mul_eint_int"]],
  ])("%s with %s leaves %j", async (op, constant, left) => {
    const source = withConstant(op, constant);
    const ir = await after("canonicalize", source);
    expect([...ir.matchAll(/"FHE\.(\w+)"/g)].map(([, name]) => name)).toEqual(left);
    expect(await output(ir, 3)).toBe(await output(source, 3));
  });
});

describe("fhe-fuse-lookups", () => {
  const twoLookups = (input, ...between) =>
    main(
      `%a: ${U2}, %b: ${U2}`,
      S3,
      "%t1 = arith.constant dense<[3, 0, 6, 1]> : tensor<4xi64>",
      "%t2 = arith.constant dense<[1, -2, 3, 0, -4, 2, -1, -3]> : tensor<8xi64>",
      "%k = arith.constant 3 : i4",
      `%s = "FHE.add_eint"(%a, %b) : (${U2}, ${U2}) -> ${U2}`,
      `%m0 = "FHE.apply_lookup_table"(${input}, %t1) : (${U2}, tensor<4xi64>) -> ${U3}`,
      ...between.map((op, i) => `%m${i + 1} = "FHE.${op}"(%m${i}, %k) : (${U3}, i4) -> ${U3}`),
      `%r = "FHE.apply_lookup_table"(%m${between.length}, %t2) : (${U3}, tensor<8xi64>) -> ${S3}`,
    );

  test.each([
    ["fuses two in a row", twoLookups("%a"), 1],
    ["fuses through constants that overflow", twoLookups("%a", "mul_eint_int", "sub_eint_int"), 1],
    ["keeps both if the first input may overflow", twoLookups("%s"), 2],
  ])("%s", async (_, source, lookups) => {
    const fused = await after("fhe-fuse-lookups", source);
    expect(countOf(fused, "apply_lookup_table")).toBe(lookups);
    for (const inputs of pairsOf(upTo(4)))
      expect(await output(fused, ...inputs)).toBe(await output(source, ...inputs));
  });
});

describe("fhe-tensor-ops-to-linalg", () => {
  const PASS = "fhe-tensor-ops-to-linalg";

  test("keeps discardable attributes, and unrolls nothing", async () => {
    const operands = [spell(eint(6), [8, 3, 64, 64]), "tensor<16x3x5x5xi3>"];
    const result = spell(eint(6), [8, 16, 60, 60]);
    const ir = await after(
      PASS,
      singleOp("FHELinalg.conv2d", operands, result, "{MANP = 9 : ui4}"),
    );
    expect(ir).toMatch(/"FHE.mul_eint_int".*MANP = 9/);
    expect(ir.split("\n").length).toBeLessThan(25);
  });

  test("may come before products and maxima are lowered", async () => {
    const image = spell(esint(3), [1, 1, 2, 3]);
    const kernel = "{kernel_shape = dense<2> : tensor<2xi64>}";
    const vector = spell(esint(3), [2]);
    const cases = [
      [
        singleOp("FHELinalg.maxpool2d", [image], spell(esint(3), [1, 1, 1, 2]), kernel),
        [
          [
            [
              [
                [-4, -3, 3],
                [-4, -4, 0],
              ],
            ],
          ],
        ],
        [[[[-3, 3]]]],
      ],
      [
        singleOp("FHELinalg.dot_eint_eint", [vector, vector], S3),
        [
          [-4, -3],
          [3, -4],
        ],
        0,
      ],
    ];
    for (const [source, inputs, expected] of cases) {
      const ir = await after(`${PASS},fhe-max-transform,EncryptedMulToDoubleTLU`, source);
      expect(await output(ir, ...inputs)).toEqual(expected);
    }
  });
});

test("tracing prints bits and messages", async () => {
  const source = `func.func @main(%a: ${U3}, %k: i4) {
  "Tracing.trace_message"() {msg = "start\\0A"} : () -> ()
  "Tracing.trace_ciphertext"(%a) {msg = "a", nmsb = 4 : i32} : (${U3}) -> ()
  "Tracing.trace_plaintext"(%k) {msg = "k"} : (i4) -> ()
  return
}`;
  const { trace } = await clear(await after("canonicalize", source), 5, -3);
  expect(trace).toBe(`start\na : 0101 ${"0".repeat(60)}\nk : 1101\n`);
});
