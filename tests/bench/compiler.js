// Compares whole processes of `toroscope opt` and `mlir-opt-22` on large generated modules.
//
//   node tests/bench/compiler.js [--ops 20000,200000] [--runs 5] [--shape NAME]
//
// The two alternate, so that a change in the machine's load falls on both. Times are medians, and
// peak memory is the largest resident set that GNU time saw.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { repeat, SHAPES } from "./modules.js";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const PIPELINES = ["", "canonicalize,cse", "convert-scf-to-cf"];

function measure(folder, command) {
  const report = join(folder, "peak");
  const start = performance.now();
  const { error, status, stderr } = spawnSync("time", ["-f", "%M", "-o", report, ...command]);
  const ms = performance.now() - start;
  if (error || status !== 0) throw error ?? new Error(`${command.join(" ")} failed:\n${stderr}`);
  return { ms, mib: Number(readFileSync(report, "utf8")) / 1024 };
}

function summarize(samples) {
  const times = samples.map((sample) => sample.ms).sort((a, b) => a - b);
  return { ms: times[times.length >> 1], mib: Math.max(...samples.map((sample) => sample.mib)) };
}

function compare(folder, input, pipeline, runs) {
  const flags = [input, "-o", join(folder, "out.mlir")];
  if (pipeline) flags.push(`--pass-pipeline=builtin.module(${pipeline})`);
  const commands = [
    [process.execPath, CLI, "opt", ...flags],
    ["mlir-opt-22", ...flags],
  ];
  const rounds = repeat(runs, () => commands.map((command) => measure(folder, command)));
  const [ours, theirs] = commands.map((_, i) => summarize(rounds.map((round) => round[i])));
  return {
    "toroscope ms": Math.round(ours.ms),
    "mlir-opt ms": Math.round(theirs.ms),
    "speed-up": Number((theirs.ms / ours.ms).toFixed(2)),
    "toroscope MiB": Math.round(ours.mib),
    "mlir-opt MiB": Math.round(theirs.mib),
  };
}

const { values } = parseArgs({
  options: {
    ops: { type: "string", default: "20000,200000" },
    runs: { type: "string", default: "5" },
    shape: { type: "string", multiple: true, default: Object.keys(SHAPES) },
  },
});
const folder = mkdtempSync(join(tmpdir(), "toroscope-bench-"));
try {
  const rows = [];
  for (const shape of values.shape) {
    if (!SHAPES[shape]) throw new Error(`--shape is one of ${Object.keys(SHAPES).join(", ")}`);
    for (const ops of values.ops.split(",").map(Number)) {
      const input = join(folder, "in.mlir");
      writeFileSync(input, SHAPES[shape](ops));
      for (const pipeline of PIPELINES) {
        const result = compare(folder, input, pipeline, Number(values.runs));
        rows.push({ shape, ops, passes: pipeline || "round trip", ...result });
      }
    }
  }
  console.table(rows);
  const idle = measure(folder, [process.execPath, "-e", ""]);
  console.log(`An idle Node takes ${Math.round(idle.ms)} ms and ${Math.round(idle.mib)} MiB.`);
} finally {
  rmSync(folder, { recursive: true });
}
