// The workload of the evaluator's benchmarks. It runs in Node and in browsers.

/** TFHE-rs's 4-bit set. */
export const PIPELINE = "fhe-pipeline{parameters=1,11,918,1,23,4,4}";

/** Runs `count` lookups of 4 bits in one parallel loop, checks them, and gives the run's stats. */
export async function lookUp(engine, count, options = { pipeline: PIPELINE }) {
  const type = `tensor<${count}x!FHE.eint<4>>`;
  const source = `func.func @main(%x: ${type}, %table: tensor<16xi64>) -> ${type} {
    %y = "FHELinalg.apply_lookup_table"(%x, %table) : (${type}, tensor<16xi64>) -> ${type}
    return %y : ${type}
  }`;
  const values = Array.from({ length: count }, (_, i) => i % 16);
  const table = Array.from({ length: 16 }, (_, x) => 15 - x);
  const { outputs, stats } = await engine.run(source, { ...options, inputs: [values, table] });
  if (outputs[0].some((y, i) => y !== 15 - values[i])) throw new Error("a wrong answer");
  return stats;
}

/** The best of some rounds, on every core. */
export async function timeHost(createToroscope) {
  // A browser that has just started is still busy.
  await new Promise((resolve) => setTimeout(resolve, 4000));
  const engine = await createToroscope();
  const runs = [];
  for (let round = 0; round < 6; round++) runs.push(await lookUp(engine, 64));
  await engine.close();
  return {
    keysMs: runs[0].keygenMs,
    msPerLookup: Math.min(...runs.map(({ evalMs }) => evalMs)) / 64,
  };
}
