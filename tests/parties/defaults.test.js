// What is safe by default for data that leaves the process.
import { Worker } from "node:worker_threads";
import { jest } from "@jest/globals";
import { createClient, createServer, createToroscope } from "toroscope";
import { failureOf, useEngine } from "../support/engine.js";
import {
  BOOTSTRAP,
  PAIRED,
  readKeys,
  readSecrets,
  readValues,
  secretContents,
  u32,
} from "./format.js";
import { lookup, meet, useParties, WEIGHTED } from "./programs.js";

const engine = useEngine({ threads: 1 });
const SOURCE = lookup([3, 0, 2, 1]);
const parties = useParties(engine, SOURCE);
const codeOf = async (call) => (await failureOf(call)).diagnostics[0].code;
const hex = (bytes) => Buffer.from(bytes).toString("hex");

test("a circuit fails at most at 2^-128, whatever else its pipeline says", async () => {
  for (const pipeline of [undefined, "canonicalize,fhe-pipeline{batching=false}"]) {
    const { failureProbability } = await engine.compileCircuit(SOURCE, { pipeline });
    expect(failureProbability).toBeLessThanOrEqual(2 ** -128);
    expect(failureProbability).toBeGreaterThan(0);
  }
});

test("its keys are chosen for many runs", async () => {
  const source = lookup([...Array(32).keys()].reverse(), "!FHE.eint<5>");
  const timeOf = async (pipeline) => {
    const { circuit } = await engine.compileCircuit(source, { pipeline });
    return (await engine.plan(circuit)).estimatedEvalMs;
  };
  expect(await timeOf("fhe-pipeline")).toBe(await timeOf("fhe-pipeline{runs=1000}"));
  expect(await timeOf("fhe-pipeline")).toBeLessThan(await timeOf("fhe-pipeline{runs=1}"));
});

test("the noise of a result's small modulus is in the failure probability", async () => {
  const withOption = (option) =>
    engine.compileCircuit(WEIGHTED, { pipeline: `fhe-pipeline{p-error=1e-3 ${option}}` });
  const [small, whole] = [await withOption(""), await withOption("small-results=false")];
  expect(whole.circuit).not.toContain("result_bits");
  expect(small.failureProbability).toBeGreaterThan(whole.failureProbability);
  expect(small.failureProbability).toBeLessThanOrEqual(1e-3);
});

test("keys for a looser circuit, or one that states nothing, are made only if told", async () => {
  const { ir } = await engine.compile(WEIGHTED);
  const unstated = ir.replace(/ attributes \{TFHE.failure_probability.*\} \{/, " {");
  for (const [source, pipeline, allowed] of [
    [WEIGHTED, "fhe-pipeline{p-error=9.094947017729282e-13}", 2 ** -40],
    [unstated, "", 1],
  ]) {
    const { circuit } = await engine.compileCircuit(source, { pipeline });
    const client = await createClient(circuit, { threads: 1 });
    expect(await codeOf(client.generateKeys())).toBe("loose-circuit");
    await client.generateKeys({ maxFailureProbability: allowed });
    await client.close();
  }
});

const sumThenLookUp = (type) => `
  func.func @main(%x: ${type}, %y: ${type}) -> ${type} {
    %table = arith.constant dense<[3, 0, 2, 1]> : tensor<4xi64>
    %sum = "FHE.add_eint"(%x, %y) : (${type}, ${type}) -> ${type}
    %z = "FHE.apply_lookup_table"(%sum, %table) : (${type}, tensor<4xi64>) -> ${type}
    return %z : ${type}
  }`;

test.each([
  "fhe-pipeline{assume-headroom=true}",
  "fhe-pipeline{encoding=crt}",
  "fhe-to-tfhe-crt,fhe-pipeline",
])("%s is refused without a proof, unless told", async (pipeline) => {
  const source = sumThenLookUp("!FHE.eint<2>");
  expect(await codeOf(engine.compileCircuit(source, { pipeline }))).toBe("unproven");
  await engine.compileCircuit(source, { pipeline, allowUnproven: true });
});

test("CRT is taken where no value can leave its type", async () => {
  const pipeline = "fhe-pipeline{encoding=crt}";
  expect((await engine.compileCircuit(SOURCE, { pipeline })).circuit).toContain("crt [");
});

test("no step takes a seed, and a server shows no values", async () => {
  const { client, server, keys, circuit } = parties;
  const file = await client.encrypt([1]);
  for (const call of [
    () => engine.compileCircuit(SOURCE, { seed: 1 }),
    () => createClient(circuit, { seed: 1 }),
    () => client.generateKeys({ seed: 1 }),
    () => client.encrypt([1], { seed: 1 }),
    () => server.evaluate(keys, file, { probes: true }),
    () => server.evaluate(keys, file, { values: true }),
  ])
    expect((await failureOf(call())).message).toContain("there is no option");
});

test("no two keys or encryptions share a secret, masks or noise", async () => {
  const other = await meet(parties);
  const both = [parties, other];
  const secrets = both.flatMap(({ secretKey }) => [...readSecrets(secretKey).values()]);
  const heads = secrets.map((ones) => String(ones.filter((place) => place < 128)));
  const opened = [];
  for (const { client, secretKey } of [...both, ...both])
    opened.push(readValues(await client.encrypt([1]), readSecrets(secretKey)));
  const keys = both.flatMap(({ evaluationKeys }) => readKeys(evaluationKeys));
  const seeds = [...keys, ...opened].map(({ seed }) => hex(seed));
  const noises = opened.map(({ values }) => values[0].words[0]);
  for (const all of [heads, seeds, noises]) expect(new Set(all).size).toBe(all.length);
  await other.close();
});

test("keys that are slow to send are taken only if they save more than that", async () => {
  const source = lookup([...Array(32).keys()].reverse(), "!FHE.eint<5>");
  const bytesWith = async (option) =>
    (await engine.compileCircuit(source, { pipeline: `fhe-pipeline{${option}}` }))
      .evaluationKeysBytes;
  expect(await bytesWith("")).toBeLessThan(0.8 * (await bytesWith("small-keys=false")));
});

test("no secret is the key of two different rings, or of a ring and of a small key", async () => {
  const widths = [1, 2, 3, 4, 5, 6];
  const source = widths.map((width) =>
    lookup([...Array(2 ** width).keys()].reverse(), `!FHE.eint<${width}>`).replace(
      "@main",
      `@f${width}`,
    ),
  );
  const pipeline = "fhe-pipeline{simplify-lookups=false refine-rotations=false}";
  const { circuit } = await engine.compileCircuit(source.join(""), { pipeline });
  const keys = JSON.parse(/circuit.keys = (\[.*?\]\])/.exec(circuit)[1]);
  const roles = keys
    .filter(([kind]) => kind === BOOTSTRAP || kind === PAIRED)
    .flatMap(([, from, to, k]) => [`${from} small`, `${to} ring of ${k}`]);
  expect(roles.length).toBeGreaterThan(2);
  expect(new Set(roles.map((role) => Number.parseInt(role, 10))).size).toBe(new Set(roles).size);
});

/** Everything that the workers are sent during `work`, and the WebAssembly memory of the last. */
async function overheard(work) {
  const [sent, received] = ["postMessage", "emit"].map((name) =>
    jest.spyOn(Worker.prototype, name),
  );
  await work();
  const fields = sent.mock.calls.flatMap(([message]) =>
    message.argumentList.flatMap(({ value }) => Object.values(value)),
  );
  const reply = received.mock.calls.findLast(([event]) => event === "message")[1];
  jest.restoreAllMocks();
  return {
    // A view takes all of its buffer with it.
    sent: fields.map((field) => Buffer.from(field?.buffer ?? String(field))),
    memory: Buffer.from(reply.value.parts[0].buffer),
  };
}

/** The first bits of each secret key: packed as in its file, and a byte or a word for each. */
const tracesOf = (secretKey) =>
  [...readSecrets(secretKey)].flatMap(([dimension, ones]) => {
    const bits = Array.from({ length: 256 }, (_, i) => Number(ones.includes(i)));
    const packed = secretContents(new Map([[dimension, ones]])).subarray(8, 40);
    return [packed, Buffer.from(bits), u32(...bits)];
  });

test("a server's memory, messages and files hold no secret key", async () => {
  const { client, circuit, secretKey, evaluationKeys } = parties;
  const traces = tracesOf(secretKey);
  const holdsSecret = (bytes) => traces.some((trace) => Buffer.from(bytes).includes(trace));
  // The file shares its buffer with the secret key, as small Buffers do in Node.
  const pool = Buffer.concat([secretKey, await client.encrypt([2])]);
  const files = [Buffer.from(circuit), evaluationKeys, pool.subarray(secretKey.length)];
  let server;
  const { sent, memory } = await overheard(async () => {
    server = await createServer(circuit, { threads: 2 });
    expect(await codeOf(server.loadKeys(secretKey))).toBe("wrong-file");
    const keys = await server.loadKeys(evaluationKeys);
    expect(await codeOf(server.evaluate(keys, secretKey))).toBe("wrong-file");
    files.push(...(await server.evaluate(keys, files[2])).files);
  });
  expect(await client.decrypt(files[3])).toEqual([2]);
  expect(memory.length).toBeGreaterThan(parties.keyBytes);
  expect([memory, ...sent, ...files].filter(holdsSecret)).toHaveLength(0);
  await server.close();

  // The same search does find a key where there is one.
  let careless;
  const leak = await overheard(async () => {
    careless = await createToroscope({ threads: 1 });
    await failureOf(careless.compile("?", { patterns: secretKey }));
  });
  expect([holdsSecret(leak.memory), leak.sent.some(holdsSecret)]).toEqual([true, true]);
  await careless.close();
});
