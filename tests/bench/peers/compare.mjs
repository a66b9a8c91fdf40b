// Times key generation and lookups against TFHE-rs, interleaved, and checks that the two can read
// each other's ciphertexts.
//   node tests/bench/peers/compare.mjs [--rounds 9] [--bits 2,4,6] [--interoperability-only]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { nativeCrate, nodeTfhe, ours, wasmCrate } from "./contenders.mjs";

// TFHE-rs's sets for a failure probability of 2^-128: bits, k, log2 N, n, the bootstrap's and the
// keyswitch's levels and log2 base, and log2 of the bounds of its two noises.
const SETS = [
  [2, 4, 9, 879, 1, 23, 3, 5, 46, 17],
  [4, 1, 11, 918, 1, 23, 4, 4, 45, 17],
  [6, 1, 13, 1077, 2, 15, 5, 4, 41, 3],
].map((list) => ({ bits: list[0], list }));
const BATCH = 16;

const entry = (set, message) => (3 * message + 1) % 2 ** set.bits;

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function checkInteroperability(set, toroscope, native) {
  await native.prepare(set);
  const keys = { small_key: await native.ask("small_key"), big_key: await native.ask("big_key") };
  toroscope.prepare(set, keys);
  const messages = 2 ** set.bits;
  for (let message = 0; message < messages; message++) {
    const result = toroscope.lookUpCiphertext(await native.ask("encrypt", message));
    assert.deepEqual(await native.ask("decrypt", ...result), [BigInt(entry(set, message))]);
  }
  console.log(
    `${set.bits} bits: TFHE-rs decrypted our lookups of all ${messages} of its ciphertexts`,
  );
}

async function timeLookups(set, contender, message, count) {
  const time = await milliseconds(async () => {
    const result = await contender.lookUp(message, count);
    if (!contender.batch) assert.equal(result, entry(set, message), contender.name);
  });
  return time / (contender.batch ?? count);
}

async function compare(set, contenders, rounds) {
  const rows = [];
  for (const contender of contenders.filter(({ bits }) => (bits ?? set.bits) === set.bits)) {
    contender.tune?.(set);
    const keys = await milliseconds(() => contender.prepare(set));
    rows.push({ contender, keys, alone: Infinity, batched: Infinity });
  }
  for (let round = 0; round < rounds; round++) {
    const message = round % 2 ** set.bits;
    for (const row of rows) {
      row.alone = Math.min(row.alone, await timeLookups(set, row.contender, message, 1));
      // A loop of lone lookups is a way to do a batch too.
      const batched = await timeLookups(set, row.contender, message, BATCH);
      row.batched = Math.min(row.batched, row.alone, batched);
    }
  }
  console.log(
    `\n| ${set.bits} bits: ms, and times the first row | Keys | One lookup | In a batch |`,
  );
  console.log("|---|---|---|---|");
  for (const row of rows) {
    const cells = ["keys", "alone", "batched"].map(
      (column) => `${row[column].toFixed(1)} (${(row[column] / rows[0][column]).toFixed(2)})`,
    );
    console.log(`| ${row.contender.name} | ${cells.join(" | ")} |`);
  }
}

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "9" },
    bits: { type: "string", default: "2,4,6" },
    "interoperability-only": { type: "boolean" },
  },
});
const sets = SETS.filter(({ bits }) => options.bits.split(",").includes(String(bits)));
const native = nativeCrate();
try {
  const [relaxed, simd] = [await ours("relaxed"), await ours("simd")];
  for (const set of sets) {
    for (const build of [relaxed, simd]) await checkInteroperability(set, build, native);
  }
  if (!options["interoperability-only"]) {
    const contenders = [relaxed, simd, await ours("scalar"), native, await wasmCrate(), nodeTfhe()];
    for (const set of sets) await compare(set, contenders, Number(options.rounds));
  }
} finally {
  native.close();
}
