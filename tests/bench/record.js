// What recording a pipeline costs, against running it:
//   node tests/bench/record.js [--ops 200000]
// Each measurement has a process of its own, so that its peak memory is its own too.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createToroscope } from "toroscope";
import { SHAPES } from "./modules.js";

function complexChain(ops) {
  const type = "complex<f32>";
  const sums = Array.from(
    { length: ops },
    (_, i) => `  %v${i + 1} = complex.add %v${i}, %v0 : ${type}\n`,
  );
  return `func.func @f(%v0: ${type}) -> ${type} {\n${sums.join("")}  return %v${ops} : ${type}\n}\n`;
}

const cases = {
  "one block": [SHAPES["one-block"], "canonicalize,cse"],
  "many functions": [SHAPES["many-functions"], "canonicalize,cse,convert-scf-to-cf"],
  "deep nests": [SHAPES["deep-nests"], "canonicalize,cse,convert-scf-to-cf"],
  "1:N conversion": [complexChain, "convert-complex-to-pairs"],
};

const { values } = parseArgs({
  options: {
    ops: { type: "string", default: "200000" },
    case: { type: "string" },
    call: { type: "string" },
  },
});

async function measureHere() {
  const [generate, pipeline] = cases[values.case];
  const source = new TextEncoder().encode(generate(Number(values.ops)));
  const engine = await createToroscope({ threads: 1 });
  const idleKib = process.memoryUsage.rss() / 1024;
  const { passes } = await engine[values.call](source, { pipeline });
  const mib = (process.resourceUsage().maxRSS - idleKib) / 1024;
  await engine.close();
  return { ms: passes.reduce((total, pass) => total + pass.ms, 0), mib };
}

function measure(name, call) {
  const words = [
    fileURLToPath(import.meta.url),
    "--ops",
    values.ops,
    "--case",
    name,
    "--call",
    call,
  ];
  return JSON.parse(execFileSync(process.execPath, words, { encoding: "utf8" }));
}

function compare(name) {
  const [plain, recorded] = [measure(name, "compile"), measure(name, "inspect")];
  const ratio = (unit) => Number((recorded[unit] / plain[unit]).toFixed(2));
  return {
    case: name,
    "passes, ms": Math.round(plain.ms),
    "recorded, times": ratio("ms"),
    MiB: Math.round(plain.mib),
    "recorded, times the memory": ratio("mib"),
  };
}

if (values.case) console.log(JSON.stringify(await measureHere()));
else console.table(Object.keys(cases).map(compare));
