// Saves what this release writes, for fixtures.test.js to read in every later one. It only adds:
// a fixture that exists must never change. When circuits gain an op or an attribute, add a program.
//   node tests/parties/make-fixtures.mjs
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createClient, createToroscope } from "toroscope";
import { FIXTURES, rebuiltKeys } from "./fixtures.js";
import { readKeys, readSecrets, SECRET_KEY, sealed, secretContents, xxh64 } from "./format.js";
import { COUNTER, lookup, meet, WEIGHTED } from "./programs.js";

const LOOKUPS = `
  !in = tensor<2x!FHE.esint<3>>
  !out = tensor<2x!FHE.eint<2>>
  func.func @main(%x: !in, %wide: !FHE.eint<7>) -> (!out, !FHE.eint<2>, !FHE.eint<5>) {
    %signs = arith.constant dense<[0, 1, 1, 1, 2, 2, 2, 2]> : tensor<8xi64>
    %odd = arith.constant dense<[0, 1, 0, 1, 0, 1, 0, 1]> : tensor<8xi64>
    %thirds = arith.constant dense<[${Array.from({ length: 128 }, (_, i) => i % 3)}]> : tensor<128xi64>
    %a = "FHELinalg.apply_lookup_table"(%x, %signs) : (!in, tensor<8xi64>) -> !out
    %b = "FHELinalg.apply_lookup_table"(%x, %odd) : (!in, tensor<8xi64>) -> !out
    %sum = "FHELinalg.add_eint"(%a, %b) : (!out, !out) -> !out
    %rest = "FHE.apply_lookup_table"(%wide, %thirds) : (!FHE.eint<7>, tensor<128xi64>) -> !FHE.eint<2>
    %rounded = "FHE.round"(%wide) : (!FHE.eint<7>) -> !FHE.eint<5>
    return %sum, %rest, %rounded : !out, !FHE.eint<2>, !FHE.eint<5>
  }`;

const DIGITS = `
  func.func @main(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> i8 {
    %sum = arith.addi %a, %b : i8
    %mixed = arith.xori %sum, %a : i8
    return %mixed : i8
  }`;

// With `next`, the saved results are also the arguments of that function.
const PROGRAMS = {
  weighted: { source: WEIGHTED, inputs: [-3, 5, [1, -2], 0.5] },
  counter: {
    source: COUNTER,
    options: { compose: true },
    entry: "step",
    inputs: [0, 1],
    next: "add",
  },
  lookups: { source: LOOKUPS, inputs: [[-3, 2], 95] },
  residues: {
    source: lookup([3, 0, 2, 1]),
    options: { pipeline: "fhe-pipeline{encoding=crt p-error=1e-9}" },
    inputs: [2],
  },
  digits: { source: DIGITS, inputs: [100, -27] },
  paired: {
    source: lookup([3, 0, 2, 1]),
    options: { pipeline: "fhe-pipeline{parameters=3,9,751,1,17,5,2,paired p-error=1e-9}" },
    inputs: [2],
  },
};

/** Keeps one in a hundred of each secret's ones, so that JavaScript can multiply by it quickly. */
function thinned(secretKey) {
  const secrets = [...readSecrets(secretKey)].map(([dimension, ones]) => [
    dimension,
    ones.filter((_, i) => i % 100 === 0),
  ]);
  return sealed(SECRET_KEY, secretKey, secretContents(new Map(secrets)));
}

async function filesOf(engine, { source, options, entry, inputs, next }) {
  const real = await meet(await engine.compileCircuit(source, options));
  const keys = readKeys(real.evaluationKeys).map(({ parameters, bits, seed }) => ({
    parameters,
    bits,
    seed: seed.toString("hex"),
  }));
  const secretKey = keys.length ? thinned(real.secretKey) : real.secretKey;
  const evaluationKeys = keys.length ? rebuiltKeys(keys, secretKey) : real.evaluationKeys;
  const client = await createClient(real.interface, { secretKey });
  const fresh = await client.encrypt(inputs, { entry });
  const [results] = (await real.server.evaluate(await real.server.loadKeys(evaluationKeys), fresh))
    .files;
  const clearRun = async (call) => (await engine.run(source, { mode: "clear", ...call })).outputs;
  const outputs = await clearRun({ entry, inputs });
  const chained = next && {
    entry: next,
    outputs: await clearRun({ entry: next, inputs: outputs }),
  };
  const keysChecksum = xxh64(evaluationKeys).toString(16);
  return {
    "circuit.mlir": real.circuit,
    "interface.mlir": real.interface,
    "secret.bin": secretKey,
    "arguments.bin": fresh,
    "results.bin": results,
    "expected.txt": `${JSON.stringify({ entry, inputs, outputs, chained, keys, keysChecksum })}\n`,
  };
}

const engine = await createToroscope();
for (const [name, program] of Object.entries(PROGRAMS)) {
  if (existsSync(`${FIXTURES}/${name}`)) continue;
  const files = await filesOf(engine, program);
  mkdirSync(`${FIXTURES}/${name}`, { recursive: true });
  for (const [file, contents] of Object.entries(files))
    writeFileSync(`${FIXTURES}/${name}/${file}`, contents);
  console.log(`saved ${name}`);
}
