// TFHE ops that verify, as they do in Concrete, but whose keys or tables make no sense.
import { eint, func } from "../lowering/programs.js";
import { failureOf, useEngine } from "../support/engine.js";

const engine = useEngine();
const BIG = "sk[0]<1,2048>";
const SMALL = "sk[1]<1,574>";
const OTHER = "sk[2]<1,1024>";
const RESIDUES = `tensor<2x!TFHE.glwe<${BIG}>>`;
const PORT = `${RESIDUES} {TFHE.encoding = #TFHE.encoding<eint<2>, crt [2, 3]>}`;
const KEYS = {
  ksk: `${BIG}, ${SMALL}, 5, 2`,
  bsk: `${SMALL}, ${BIG}, 1024, 2, 3, 12`,
  pksk: `${BIG}, ${BIG}, 1024, 574, 2, 4, 11`,
};

function crtLookup(changedKeys, entries = 4) {
  const keys = Object.entries({ ...KEYS, ...changedKeys });
  return `func.func @main(%x: ${PORT}) -> (${PORT}) {
    %raw = arith.constant dense<1> : tensor<${entries}xi64>
    %tables = "TFHE.encode_lut_for_crt_woppbs"(%raw) {crtDecomposition = [2, 3], crtBits = [1, 2],
      modulusProduct = 6 : i32, isSigned = false} : (tensor<${entries}xi64>) -> tensor<2x8xi64>
    %y = "TFHE.wop_pbs_glwe"(%x, %tables) {${keys.map(([name, key]) => `${name} = #TFHE.${name}<${key}>`)},
      cbsLevels = 4 : i32, cbsBaseLog = 5 : i32, crtDecomposition = [2, 3]}
      : (${RESIDUES}, tensor<2x8xi64>) -> ${RESIDUES}
    return %y : ${RESIDUES}
  }`;
}

const simulate = (source) => engine.run(source, { mode: "simulate", inputs: [3] });

test.each([
  [{ ksk: `${OTHER}, ${SMALL}, 5, 2` }, /'ksk' must lead/],
  [{ ksk: `${BIG}, ${OTHER}, 5, 2` }, /'ksk' must lead/],
  [{ bsk: `${SMALL}, ${OTHER}, 1024, 2, 3, 12` }, /polySize times glweDim/],
  [{ pksk: `${BIG}, ${OTHER}, 1024, 574, 2, 4, 11` }, /'pksk' must lead/],
  [{ pksk: `${BIG}, ${BIG}, 2048, 574, 1, 4, 11` }, /'pksk' must lead/],
  [{ pksk: `${BIG}, ${BIG}, 1024, 600, 2, 4, 11` }, /'pksk' must lead/],
])("a WoP-PBS with %j is neither run nor converted", async (keys, message) => {
  for (const call of [simulate, (source) => engine.compile(source)]) {
    const error = await failureOf(call(crtLookup(keys)));
    expect(error.message).toMatch(message);
    expect(error.diagnostics[0].line).toBe(5);
  }
});

test("a CRT table may be no longer than its moduli tell apart", async () => {
  expect((await simulate(crtLookup({}, 4))).outputs).toEqual([1]);
  expect((await failureOf(simulate(crtLookup({}, 8)))).diagnostics).toMatchObject([
    { line: 3, message: expect.stringMatching(/8 entries, more than its moduli tell apart/) },
  ]);
});

test("sharing a rotation does not hide outputBits that are out of range", async () => {
  const source = func([eint(1)], (b, x) => [b.lookup(x), b.lookup(x, (v) => 1 - v, eint(2))]);
  const { ir } = await engine.compile(source, { pipeline: "fhe-to-tfhe-scalar" });
  const { message } = await failureOf(
    engine.run(ir.replace("outputBits = 1", "outputBits = -99"), { mode: "simulate", inputs: [1] }),
  );
  expect(message).toMatch(/outputBits must be from 1 to 63, but is -99/);
});
