import { failureOf, useEngine } from "../support/engine.js";
import {
  BSK,
  encoded,
  G,
  KSK,
  list,
  lookup,
  POLYNOMIAL,
  plaintext,
  polynomial,
  program,
  SMALL,
} from "./tfhe.js";

const engine = useEngine();

/** Runs a TFHE program, and its conversion to the Concrete dialect, in every mode. */
async function expectEverywhere(source, input, output) {
  const { ir } = await engine.compile(source, { pipeline: "tfhe-to-concrete" });
  expect(ir).not.toMatch(/"TFHE\.|!TFHE/);
  for (const text of [source, ir]) {
    for (const mode of ["clear", "simulate", "encrypted"]) {
      const { outputs } = await engine.run(text, { mode, pipeline: "", seed: 1, inputs: [input] });
      expect({ mode, outputs }).toEqual({ mode, outputs: [output] });
    }
  }
}

const compile = (source, pipeline = "") => engine.compile(source, { pipeline });
const apply = (op, operands, types, result, attrs = "") =>
  `"TFHE.${op}"(${operands}) {${attrs}} : (${types}) -> ${result}`;

const PAIR = list(2);
const WORDS = "tensor<2xi64>";
const CONSTANTS = `
  %one = arith.constant ${plaintext(1)} : i64
  %three = arith.constant 3 : i64
  %plaintexts = arith.constant dense<[${plaintext(2)}, ${plaintext(1)}]> : ${WORDS}
  %factors = arith.constant dense<[2, 3]> : ${WORDS}
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index`;

test.each([
  ["zero", "", "", G, 1, G, 0],
  ["zero_tensor", "", "", G, 1, PAIR, [0, 0]],
  ["add_glwe", "%x, %x", [G, G], G, 1, G, 2],
  ["add_glwe_int", "%x, %one", [G, "i64"], G, 2, G, 3],
  ["sub_int_glwe", "%one, %x", ["i64", G], G, 2, G, 7],
  ["mul_glwe_int", "%x, %three", [G, "i64"], G, 1, G, 3],
  ["neg_glwe", "%x", G, G, 3, G, 5],
  ["batched_add_glwe", "%x, %x", [PAIR, PAIR], PAIR, [0, 1], PAIR, [0, 2]],
  ["batched_add_glwe_int", "%x, %plaintexts", [PAIR, WORDS], PAIR, [1, 0], PAIR, [3, 1]],
  ["batched_add_glwe_int_cst", "%x, %one", [PAIR, "i64"], PAIR, [1, 0], PAIR, [2, 1]],
  ["batched_add_glwe_cst_int", "%x, %plaintexts", [G, WORDS], G, 1, PAIR, [3, 2]],
  ["batched_mul_glwe_int", "%x, %factors", [PAIR, WORDS], PAIR, [1, 2], PAIR, [2, 6]],
  ["batched_mul_glwe_int_cst", "%x, %three", [PAIR, "i64"], PAIR, [1, 0], PAIR, [3, 0]],
  ["batched_mul_glwe_cst_int", "%x, %factors", [G, WORDS], G, 1, PAIR, [2, 3]],
  ["batched_neg_glwe", "%x", PAIR, PAIR, [0, 1], PAIR, [0, 7]],
])("TFHE.%s", (op, operands, types, from, input, to, output) =>
  expectEverywhere(
    program(from, to, `${CONSTANTS}\n%y = ${apply(op, operands, types, to)}`),
    input,
    output,
  ),
);

test("a large batch is cut among the workers", () => {
  const input = Array.from({ length: 400 }, (_, i) => i % 4);
  const body = `%y = ${apply("batched_add_glwe", "%x, %x", [list(400), list(400)], list(400))}`;
  return expectEverywhere(
    program(list(400), list(400), body),
    input,
    input.map((x) => 2 * x),
  );
});

describe("bootstraps", () => {
  const ROWS = "tensor<2x512xi64>";
  const tables = `
    %raw = arith.constant dense<[[3, 2, 1, 0], [0, 2, 0, 2]]> : tensor<2x4xi64>
    %rows = ${apply("encode_expand_lut_for_bootstrap", "%raw", "tensor<2x4xi64>", ROWS, "polySize = 512 : i32, outputBits = 2 : i32, isSigned = false")}
    %small = ${apply("batched_keyswitch_glwe", "%x", PAIR, list(2, SMALL), KSK)}`;

  test.each([
    ["batched_bootstrap_glwe", "%next", POLYNOMIAL, PAIR, [2, 0]],
    ["batched_mapped_bootstrap_glwe", "%rows", ROWS, PAIR, [2, 2]],
    [
      "batched_multi_bootstrap_glwe",
      "%rows",
      ROWS,
      list("2x2"),
      [
        [2, 2],
        [0, 2],
      ],
    ],
  ])("TFHE.%s", (op, table, type, result, output) => {
    const body = `${tables}\n%y = ${apply(op, `%small, ${table}`, [list(2, SMALL), type], result, BSK)}`;
    return expectEverywhere(program(PAIR, result, body), [1, 3], output);
  });

  test("a set padding bit negates the entry", () => {
    const body = `${polynomial("%table", [0, 3, 0, 0])}
      %four = arith.constant ${BigInt.asIntN(64, plaintext(4))} : i64
      %past = ${apply("add_glwe_int", "%x, %four", [G, "i64"], G)}
      ${lookup("%y", "%past", "%table")}`;
    return expectEverywhere(program(G, G, body), 1, 5);
  });
});

describe("lookups by WoP-PBS", () => {
  const BIG = "sk[0]<1,2048>";
  const W = `!TFHE.glwe<${BIG}>`;
  const KEYS = `ksk = #TFHE.ksk<${BIG}, sk[1]<1,574>, 5, 2>, cbsLevels = 4 : i32, cbsBaseLog = 5 : i32,
    bsk = #TFHE.bsk<sk[1]<1,574>, ${BIG}, 1024, 2, 3, 12>,
    pksk = #TFHE.pksk<${BIG}, ${BIG}, 1024, 574, 2, 4, 11>`;

  test("of a native ciphertext", () => {
    const attrs = `${KEYS}, outputBits = 2 : i32, isSigned = false`;
    const body = `%y = ${apply("wide_lookup_glwe", "%x, %next_raw", [W, "tensor<4xi64>"], W, attrs)}`;
    return expectEverywhere(program(W, W, body), 2, 3);
  });

  test("of signed residues along a last axis, as Concrete holds them", () => {
    const residues = list(2, W);
    const port = encoded(residues, "esint<2>, crt [2, 3]");
    const basis = "crtDecomposition = [2, 3]";
    const form = `${basis}, crtBits = [1, 2], modulusProduct = 6 : i32, isSigned = true`;
    const source = `func.func @main(%x: ${port}) -> (${port}) {
      %raw = arith.constant dense<[0, 0, -1, 1]> : tensor<4xi64>
      %tables = ${apply("encode_lut_for_crt_woppbs", "%raw", "tensor<4xi64>", "tensor<2x8xi64>", form)}
      %found = ${apply("wop_pbs_glwe", "%x, %tables", [residues, "tensor<2x8xi64>"], residues, `${KEYS}, ${basis}`)}
      %less = arith.constant -1 : i64
      %plain = ${apply("encode_plaintext_with_crt", "%less", "i64", WORDS, "mods = [2, 3], modsProd = 6 : i64")}
      %y = ${apply("batched_add_glwe_int", "%found, %plain", [residues, WORDS], residues)}
      return %y : ${residues}
    }`;
    return expectEverywhere(source, -2, -2);
  });
});

describe("tfhe-to-concrete gives ciphertexts a last axis in", () => {
  const SCALAR = `tensor<${G}>`;
  const first = `%first = tensor.extract %x[%c0] : ${PAIR}`;
  const cases = {
    "insert and extract": [
      `${first} %y = tensor.insert %first into %x[%c1] : ${PAIR}`,
      PAIR,
      [1, 1],
    ],
    slices: [
      `%last = tensor.extract_slice %x[%c1] [1] [1] : ${PAIR} to ${list(1)}
       %y = tensor.insert_slice %last into %x[0] [1] [1] : ${list(1)} into ${PAIR}`,
      PAIR,
      [2, 2],
    ],
    from_elements: [
      `${first} %last = tensor.extract %x[%c1] : ${PAIR}
       %y = tensor.from_elements %last, %first, %first, %first : ${list("2x2")}`,
      list("2x2"),
      [
        [2, 1],
        [1, 1],
      ],
    ],
    reshapes: [
      `%tall = tensor.expand_shape %x [[0, 1]] output_shape [2, 1] : ${PAIR} into ${list("2x1")}
       %shape = arith.constant dense<[1, 2]> : ${WORDS}
       %wide = tensor.reshape %tall(%shape) : (${list("2x1")}, ${WORDS}) -> ${list("1x2")}
       %y = tensor.collapse_shape %wide [[0, 1]] : ${list("1x2")} into ${PAIR}`,
      PAIR,
      [1, 2],
    ],
    "tensors of rank 0": [
      `${first} %boxed = tensor.from_elements %first : ${SCALAR}
       %listed = tensor.expand_shape %boxed [] output_shape [1] : ${SCALAR} into ${list(1)}
       %again = tensor.collapse_shape %listed [] : ${list(1)} into ${SCALAR}
       %y = tensor.extract %again[] : ${SCALAR}`,
      G,
      1,
    ],
    "a splat of dynamic size": [
      `${first} %rank = tensor.rank %x : ${PAIR}
       %y = tensor.splat %first[%rank] : ${list("?x2")}`,
      list("?x2"),
      [[1, 1]],
    ],
    generate: [
      `%y = tensor.generate { ^bb0(%i: index):
         %j = arith.subi %c1, %i : index
         %element = tensor.extract %x[%j] : ${PAIR}
         tensor.yield %element : ${G}
       } : ${PAIR}`,
      PAIR,
      [2, 1],
    ],
    "pad and concat": [
      `%zero = ${apply("zero", "", "", G)}
       %padded = tensor.pad %x low[%c1] high[0] { ^bb0(%i: index): tensor.yield %zero : ${G} }
         : ${PAIR} to ${list("?")}
       %y = tensor.concat dim(0) %padded, %x : (${list("?")}, ${PAIR}) -> ${list("?")}`,
      list("?"),
      [0, 1, 2, 1, 2],
    ],
    "control flow": [
      `${first} %yes = arith.constant true
       %y = scf.for %i = %c0 to %c1 step %c1 iter_args(%sum = %first) -> ${G} {
         %chosen = scf.if %yes -> ${G} {
           %twice = ${apply("add_glwe", "%sum, %sum", [G, G], G)}
           scf.yield %twice : ${G}
         } else { scf.yield %sum : ${G} }
         %selected = arith.select %yes, %chosen, %first : ${G}
         scf.yield %selected : ${G}
       }`,
      G,
      2,
    ],
  };

  test.each(Object.keys(cases))("%s", (name) => {
    const [body, type, output] = cases[name];
    return expectEverywhere(program(PAIR, type, `${CONSTANTS}\n${body}`), [1, 2], output);
  });
});

describe("refusals", () => {
  const messageOf = async (call) => (await failureOf(call)).diagnostics[0].message;
  const run = (source, input, mode = "clear") =>
    engine.run(source, { mode, pipeline: "", inputs: [input] });
  const looksUp = program(G, G, lookup("%y", "%x", "%next"));
  const withoutEncodings = (source) =>
    source.replace(/ \{TFHE.encoding = #TFHE.encoding<eint<2>>\}/g, "");

  test("a dump without encodings is asked for them", async () => {
    const { ir } = await compile(looksUp, "tfhe-to-concrete");
    for (const dump of [looksUp, ir])
      expect(await messageOf(run(withoutEncodings(dump), 1))).toContain(
        "{TFHE.encoding = #TFHE.encoding<eint<4>>}",
      );
  });

  test("unchosen keys run only in the clear, and have no Concrete form", async () => {
    const source = looksUp.replace(/sk\[\d\]<1,\d+>/g, "sk?");
    expect((await run(source, 1)).outputs).toEqual([2]);
    expect(await messageOf(run(source, 1, "encrypted"))).toMatch(/no key has been chosen/);
    expect(await messageOf(compile(source, "tfhe-to-concrete"))).toMatch(/not chosen yet/);
  });

  test.each([
    ["<1,722>", "<1,100>", /128-bit security/],
    ["512, 3, 1, 18", "512, 2, 1, 18", /from dimension 722 to 1024.* 722 and 1536/],
    ["3, 4>", "30, 4>", /at most 63 bits/],
  ])("keys with %s changed to %s cannot run", async (from, to, message) => {
    expect(await messageOf(run(looksUp.replaceAll(from, to), 1, "encrypted"))).toMatch(message);
  });

  test.each([
    ["512, 3, 1, 18", "1024, 3, 1, 18", /polynomial size 1024/],
    ["<1,722>", "<0,722>", /polynomial size must be at least 1/],
    ["eint<2>", "eint<0>", /width must be from 1 to 63/],
    ["eint<2>", "eint<2>, crt [2, 4]", /no common factor/],
    ["eint<2>", "eint<4>, crt [2, 3]", /too small for 4 bits/],
    ["eint<2>", "eint<2>, crt [2, 3], residue 2", /residue must be from 0 to 1/],
  ])("%s changed to %s is not valid", async (from, to, message) => {
    expect(await messageOf(compile(looksUp.replaceAll(from, to)))).toMatch(message);
  });

  test("residues must come together and in order", async () => {
    const source = looksUp.replace("eint<2>", "eint<2>, crt [2, 3], residue 0");
    expect(await messageOf(run(source, 1))).toMatch(/must begin 2 arguments/);
  });
});

test("keys and encodings print as they are read", async () => {
  const spellings = [
    "#TFHE.ksk<sk?, sk<3,1,600>, -1, -1>",
    "#TFHE<bsk[2]<sk[1]<1,600>, sk[0]<1,2048>, 1024, 2, 1, 23>>",
    "#TFHE.pksk<sk?, sk?, 1024, 600, 2, 3, 12>",
    "#TFHE.encoding<ebool>",
    "#TFHE.encoding<esint<5>, crt [2, 3, 7], residue 1>",
    "!Concrete.context",
  ].join(", ");
  expect((await compile(`module attributes {demo.all = [${spellings}]} {}`)).ir).toContain(
    spellings,
  );
});
