// Times whole `toroscope opt` and `mlir-opt-22` processes on large modules:
//   node tests/bench/opt.js [--ops 200000] [--rounds 3]
// Peak memory needs GNU time.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { shapes } from "./modules.js";

const { values } = parseArgs({
  options: { ops: { type: "string", default: "200000" }, rounds: { type: "string", default: "3" } },
});
const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const meter = existsSync("/usr/bin/time") ? ["/usr/bin/time", "--format=%M"] : [];
const pipelines = {
  "round trip": [],
  "canonicalize,cse": ["--canonicalize", "--cse"],
  "convert-scf-to-cf": ["--convert-scf-to-cf"],
};

function runOnce(words) {
  const [command, ...rest] = [...meter, ...words];
  const start = performance.now();
  const { error, status, stderr } = spawnSync(command, rest, { encoding: "utf8" });
  const ms = performance.now() - start;
  if (error || status !== 0) throw error ?? new Error(`${words.join(" ")}\n${stderr}`);
  const kib = meter.length ? Number(stderr.trim().split("\n").at(-1)) : Number.NaN;
  return { ms: Math.round(ms), mib: Math.round(kib / 1024) };
}

/** The fastest of the rounds. */
const measure = (...words) =>
  Array.from({ length: Number(values.rounds) }, () => runOnce(words)).sort(
    (a, b) => a.ms - b.ms,
  )[0];

const folder = mkdtempSync(join(tmpdir(), "toroscope-bench-"));
try {
  const [large, small, output] = ["large", "small", "output"].map((name) => join(folder, name));
  const rows = [];
  for (const [shape, generate] of Object.entries(shapes)) {
    writeFileSync(large, generate(Number(values.ops)));
    writeFileSync(small, generate(Number(values.ops) / 10));
    for (const [pipeline, flags] of Object.entries(pipelines)) {
      const opt = (file) => measure(process.execPath, cli, "opt", file, ...flags, "-o", output);
      const ours = opt(large);
      const theirs = measure("mlir-opt-22", large, ...flags, "-o", output);
      rows.push({
        shape,
        pipeline,
        ms: ours.ms,
        "mlir-opt ms": theirs.ms,
        "speed-up": Number((theirs.ms / ours.ms).toFixed(1)),
        MiB: ours.mib,
        "mlir-opt MiB": theirs.mib,
        "a tenth, ms": opt(small).ms,
      });
    }
  }
  console.table(rows);
  const idle = measure(process.execPath, "--eval", "");
  console.log(`An idle Node takes ${idle.ms} ms and ${idle.mib} MiB.`);
} finally {
  rmSync(folder, { recursive: true });
}
