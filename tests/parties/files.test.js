// The files are as docs/formats.md says, and anything else is a clear error.
import { createClient, createServer } from "toroscope";
import { failureOf, useEngine } from "../support/engine.js";
import * as format from "./format.js";
import { lookup, meet, useParties, WEIGHTED } from "./programs.js";

const engine = useEngine({ threads: 1 });
const weighted = useParties(engine, WEIGHTED);
const errorOf = async (call) => (await failureOf(call)).diagnostics[0];
const evaluate = (file) => weighted.server.evaluate(weighted.keys, file);
const INPUTS = [-3, 5, [1, -2], 0.5];

test("the checksum is XXH64", () => {
  const sums = ["", "abc", "Nobody inspects the spammish repetition"].map((text) =>
    format.xxh64(Buffer.from(text)).toString(16),
  );
  expect(sums).toEqual(["ef46db3751d8e999", "44bc2cf5ad770999", "fbcea83c8a378bf1"]);
});

test("another program can read and write each kind of file", async () => {
  const { client, circuit, secretKey, evaluationKeys } = weighted;
  const fresh = await client.encrypt(INPUTS);
  const [results] = (await evaluate(fresh)).files;
  for (const [kind, file] of [
    [format.SECRET_KEY, secretKey],
    [format.EVALUATION_KEYS, evaluationKeys],
    [format.VALUES, fresh],
    [format.VALUES, results],
  ])
    expect(format.sealed(kind, file, format.contentsOf(file)).equals(file)).toBe(true);
  expect(format.sealedText("circuit", circuit.replace(/.*\n/, ""))).toBe(circuit);

  const decoded = (phase) => Number(BigInt.asIntN(8, (phase + (1n << 54n)) >> 55n));
  const shown = (file) =>
    format
      .readValues(file, format.readSecrets(secretKey))
      .values.map(({ type, shape, words }) => [
        type,
        shape,
        words.map(type === "esint<8>" ? decoded : Number),
      ]);
  const many = ["esint<8>", [2], [1, -2]];
  const half = ["f32", [], [0x3f000000]];
  expect(shown(fresh)).toEqual([["esint<8>", [], [-3]], ["i4", [], [5]], many, half]);
  expect(shown(results)).toEqual([["esint<8>", [], [62]], many, half]);
});

test("a circuit that an editor saved, and files that were fetched, give the same answer", async () => {
  const { client, circuit, evaluationKeys } = weighted;
  const fetched = (file) => new Uint8Array(file).buffer;
  const saved = `\uFEFF${circuit.replaceAll("\n", "\r\n")}\r\n`;
  const server = await createServer(saved, { threads: 1 });
  const keys = await server.loadKeys(fetched(evaluationKeys));
  const { files } = await server.evaluate(keys, fetched(await client.encrypt(INPUTS)));
  expect(await client.decrypt(files.map(fetched))).toEqual([62, [1, -2], 0.5]);
  await server.close();
});

test.each([
  ["fhe-pipeline{encoding=crt parameters=3,8,450,1,9,2,4,2,4,2,8}", [0, 1, 2]],
  ["fhe-pipeline{parameters=3,8,451,1,9,2,4,paired}", [0, 3]],
])(
  "the rows of each key are the documented ones, with a little noise: %s",
  async (pipeline, kinds) => {
    const compiled = await engine.compileCircuit(lookup([3, 0, 2, 1]), { pipeline });
    const { secretKey, evaluationKeys, close } = await meet(compiled);
    const keys = format.readKeys(evaluationKeys);
    expect(keys.map(({ kind }) => kind).sort()).toEqual(kinds);
    for (const key of keys) {
      const { bits, groups, groupBytes, to } = key;
      const noises = [0, 1, 2, 3, 4, 5, groups - 3, groups - 2, groups - 1].flatMap((group) => {
        const exact = format.noiselessGroup(key, format.readSecrets(secretKey), group);
        const real = key.bodies.subarray(group * groupBytes);
        return Array.from({ length: (groupBytes * 8) / bits }, (_, i) => {
          const gap = format.unpacked(real, bits, i) - format.unpacked(exact, bits, i);
          return Math.abs(Number(BigInt.asIntN(bits, gap))) / 2 ** bits;
        });
      });
      const deviations = Math.max(...noises) / 2 ** (2.65735 - 0.0248915 * to);
      expect(deviations).toBeGreaterThan(0.1);
      expect(deviations).toBeLessThan(7);
    }
    await close();
  },
);

test("a file that is cut anywhere, or has any byte changed, is refused", async () => {
  const file = await weighted.client.encrypt(INPUTS);
  for (let i = 0; i < file.length; i++) {
    expect((await errorOf(evaluate(file.subarray(0, i)))).message).toMatch(/is (cut short|empty)/);
    const { code } = await errorOf(evaluate(file.with(i, file[i] ^ 0x10)));
    expect(code).toBe(i < 8 ? "wrong-file" : i < 12 ? "unknown-format" : "damaged-file");
  }
});

test("so are damaged keys, results, circuits and interfaces", async () => {
  const { client, server, circuit, secretKey, evaluationKeys } = weighted;
  const damaged = (file) => file.with(50, file[50] ^ 1);
  const [results] = (await evaluate(await client.encrypt(INPUTS))).files;
  for (const call of [
    () => server.loadKeys(damaged(evaluationKeys)),
    () => createClient(circuit, { secretKey: damaged(secretKey), threads: 1 }),
    () => client.decrypt(damaged(results)),
    () => createServer(circuit.replace(String(77n << 55n), "0"), { threads: 1 }),
    () => createClient(weighted.interface.slice(0, -3), { threads: 1 }),
  ])
    expect((await errorOf(call())).code).toBe("damaged-file");
  const later = circuit.replace("format 1", "format 2");
  expect((await errorOf(createServer(later, { threads: 1 }))).code).toBe("unknown-format");
  expect((await errorOf(createServer(WEIGHTED, { threads: 1 }))).message).toContain(
    "not a compiled",
  );
});

test("a wrong key, a wrong circuit and a wrong kind of file are named", async () => {
  const stranger = await meet(weighted);
  const similar = await meet(await engine.compileCircuit(WEIGHTED.replace("77", "78")));
  const { client, server } = weighted;
  const named = (bytes) => ({ name: "in.bin", bytes });
  for (const [call, message] of [
    [async () => evaluate(named(await stranger.client.encrypt(INPUTS))), "is under the key set"],
    [
      async () => client.decrypt(named(await stranger.client.encrypt(INPUTS))),
      "is under the key set",
    ],
    [
      async () => evaluate(named(await similar.client.encrypt(INPUTS))),
      "was made for another circuit",
    ],
    [() => server.loadKeys(named(similar.evaluationKeys)), "was made for another circuit"],
    [() => evaluate(named(weighted.evaluationKeys)), "should hold arguments or results, but holds"],
  ])
    expect((await errorOf(call())).message).toContain(`'in.bin' ${message}`);
  await Promise.all([stranger.close(), similar.close()]);
});

describe("a file with a right checksum and false contents", () => {
  const { u32 } = format;
  const text = (string) => Buffer.concat([u32(string.length), Buffer.from(string)]);
  const dimension = () => Number(/%arg2: tensor<\?x(\d+)xi64>/.exec(weighted.circuit)[1]) - 1;
  const many = (...shape) => [u32(2), text(""), u32(...shape), u32(dimension(), 1, 64)];

  test.each([
    ["promises 2^27 ciphertexts", () => many(1, 2 ** 27, 0), "it holds less than it says"],
    ["promises 2^63", () => many(1, 0, 2 ** 31), "too many elements"],
    ["has 2^32 - 1 axes", () => many(2 ** 32 - 1), "too many axes"],
    ["has another rank", () => many(0), "another shape"],
    ["has another dimension", () => [u32(0), text(""), u32(0, 450, 1, 64)], "encrypted otherwise"],
    ["has no such argument", () => [u32(4)], "one that its function lacks"],
    ["has bytes to spare", () => [...many(1, 0, 0), u32(0)], "it holds more than it says"],
  ])("is refused if it %s", async (_, value, message) => {
    const contents = Buffer.concat([u32(0), text("main"), Buffer.alloc(32), u32(1), ...value()]);
    const file = format.sealed(format.VALUES, weighted.secretKey, contents);
    expect((await errorOf(evaluate(file))).message).toContain(message);
  });

  test("cannot give a clear argument more bits than the keys allow for", async () => {
    const { client } = weighted;
    const contents = format.contentsOf(await client.encrypt({ weight: 5 }));
    contents[contents.length - 7] = 1;
    const files = [
      format.sealed(format.VALUES, weighted.secretKey, contents),
      await client.encrypt({ x: 1, many: [], tag: 0 }),
    ];
    expect((await errorOf(evaluate(files))).message).toContain("outside the range of argument 1");
  });

  test("cannot make a client use a weak key, or one that is not in its file", async () => {
    const face = weighted.interface.replace(/.*\n/, "");
    const weak = format.sealedText("interface", face.replace(/secrets = \[/, "secrets = [100, "));
    expect((await errorOf(createClient(weak, { threads: 1 }))).message).toContain("below 450");
    const other = format.sealedText("interface", face.replace(/<\d+xi64>/, "<4000xi64>"));
    const client = await createClient(other, { secretKey: weighted.secretKey, threads: 1 });
    expect((await errorOf(client.encrypt({ x: 1 }))).message).toContain("does not list");
    await client.close();
  });
});
