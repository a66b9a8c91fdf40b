// Times whole `toroscope opt` and `mlir-opt-22` processes on large modules:
//   node tests/bench/opt.js [--ops 200000] [--rounds 3]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { shapes } from "./modules.js";
import { cli, fastestOf } from "./processes.js";

const { values } = parseArgs({
  options: { ops: { type: "string", default: "200000" }, rounds: { type: "string", default: "3" } },
});
const pipelines = {
  "round trip": [],
  "canonicalize,cse": ["--canonicalize", "--cse"],
  "convert-scf-to-cf": ["--convert-scf-to-cf"],
};

const measure = (...words) => fastestOf(Number(values.rounds), words);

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
