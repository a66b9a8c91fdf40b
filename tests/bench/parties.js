// What splitting a run costs: loading keys beside making them, and a server beside `run`.
//   node tests/bench/parties.js
import { createClient, createServer, createToroscope } from "toroscope";

const ROUNDS = 15;
const COUNT = 32;
const engine = await createToroscope();

function lookups(bits) {
  const [type, table] = [`tensor<${COUNT}x!FHE.eint<${bits}>>`, `tensor<${2 ** bits}xi64>`];
  return `func.func @main(%x: ${type}) -> ${type} {
    %table = arith.constant dense<[${[...Array(2 ** bits).keys()].reverse()}]> : ${table}
    %y = "FHELinalg.apply_lookup_table"(%x, %table) : (${type}, ${table}) -> ${type}
    return %y : ${type}
  }`;
}

for (const bits of [2, 5]) {
  const { circuit, evaluationKeysBytes, keyBytes } = await engine.compileCircuit(lookups(bits));
  const inputs = [Array(COUNT).fill(1)];
  const least = {};
  async function timed(name, work) {
    const start = performance.now();
    const result = await work();
    least[name] = Math.min(least[name] ?? Number.POSITIVE_INFINITY, performance.now() - start);
    return result;
  }
  const { stats } = await engine.run(circuit, { inputs });
  least["making keys ready for use, in run"] = stats.keygenMs;
  for (let round = 0; round < ROUNDS; round++) {
    // New parties each time, since a first call is what the command line pays for.
    const [client, server] = [await createClient(circuit), await createServer(circuit)];
    const { evaluationKeys } = await timed("making keys", () => client.generateKeys());
    const keys = await timed("loading them", () => server.loadKeys(evaluationKeys));
    const file = await client.encrypt(inputs);
    await server.evaluate(keys, file);
    await timed("evaluate", () => server.evaluate(keys, file));
    await timed("run with cached keys", () => engine.run(circuit, { inputs }));
    await Promise.all([client.close(), server.close()]);
  }
  const [sent, held] = [evaluationKeysBytes, keyBytes].map((bytes) => (bytes / 2 ** 20).toFixed(1));
  const times = Object.entries(least).map(([name, ms]) => `${name} ${ms.toFixed(0)} ms`);
  console.log(
    `${COUNT} lookups of ${bits} bits, keys of ${sent} MiB sent and ${held} held: ${times.join(", ")}`,
  );
}
await engine.close();
