// From MLIR to the first decrypted answer (compile, keys, encrypt, run, decrypt), against native
// concrete-python, at one failure probability, on the same cores, in turns and with no kept keys.
//
//   python3 -m venv /tmp/concrete && /tmp/concrete/bin/pip install concrete-python
//   node tests/bench/source-to-answer/compare.mjs --python /tmp/concrete/bin/python \
//     [--rounds 1] [--circuits NAME,NAME]
//
// Both sides use every core that the process may; `taskset` gives them fewer. Loading Concrete's
// libraries and starting our engine are not timed.
import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { createToroscope } from "toroscope";

const FAILURE_PROBABILITY = 2 ** -40;
const CIRCUITS = [
  "signed_table",
  "product",
  "decision_tree",
  "bit_fields",
  "sorting_network",
  "quantized_network",
  "game_of_life",
  "encrypted_matmul",
  "convolutional_network",
  "edit_distance",
];

const { values } = parseArgs({
  options: {
    python: { type: "string", default: "python3" },
    rounds: { type: "string", default: "1" },
    circuits: { type: "string", default: CIRCUITS.join() },
  },
});
const threads = availableParallelism();

const script = fileURLToPath(new URL("concrete_side.py", import.meta.url));
const python = spawn(values.python, ["-B", script, String(FAILURE_PROBABILITY)], {
  stdio: ["pipe", "pipe", "inherit"],
  env: { ...process.env, OMP_NUM_THREADS: threads, RAYON_NUM_THREADS: threads },
});
const answers = createInterface({ input: python.stdout })[Symbol.asyncIterator]();

async function runTheirs(name) {
  python.stdin.write(`${name}\n`);
  const { value, done } = await answers.next();
  if (done) throw new Error(`concrete-python stopped at ${name}`);
  return JSON.parse(value);
}

// A new engine has no keys.
async function runOurs({ mlir, inputs }) {
  const engine = await createToroscope({ threads });
  const pipeline = `fhe-pipeline{p-error=${FAILURE_PROBABILITY}}`;
  const start = performance.now();
  const { outputs, stats } = await engine.run(mlir, { pipeline, inputs });
  const ms = performance.now() - start;
  await engine.close();
  return {
    outputs,
    phases: [stats.compileMs, stats.keygenMs, ms - stats.compileMs - stats.keygenMs],
  };
}

const sum = (numbers) => numbers.reduce((a, b) => a + b);
const spell = ({ phases }) => phases.map(Math.round).join(" + ");

const ratios = [];
console.log(`${threads} threads; milliseconds to compile + make keys + encrypt, run and decrypt`);
try {
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const name of values.circuits.split(",")) {
      const theirs = await runTheirs(name);
      const ours = await runOurs(theirs);
      for (const [who, { outputs }] of Object.entries({ Concrete: theirs, Toroscope: ours }))
        if (!isDeepStrictEqual(outputs, theirs.expected))
          throw new Error(`${who} gave a wrong answer for ${name}`);
      ratios.push(sum(theirs.phases) / sum(ours.phases));
      console.log(
        `${name} (${theirs.lookups} lookups): Concrete ${spell(theirs)}, ` +
          `Toroscope ${spell(ours)}, ${ratios.at(-1).toFixed(2)} times as fast`,
      );
    }
  }
} finally {
  python.stdin.end();
}
const mean = Math.exp(sum(ratios.map(Math.log)) / ratios.length);
console.log(`geometric mean: ${mean.toFixed(2)} times as fast (target: 2)`);
