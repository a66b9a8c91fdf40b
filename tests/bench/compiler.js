// Compares whole processes of `toroscope opt` and `mlir-opt-22` on large generated modules.
//   node tests/bench/compiler.js [--ops 200000] [--rounds 5] [--shape NAME]
import { parseArgs } from "node:util";
import { SHAPES } from "./modules.js";
import { opt, temporaryFile, timeInTurns } from "./processes.js";

const PIPELINES = ["", "canonicalize,cse", "convert-scf-to-cf"];

const { values } = parseArgs({
  options: {
    ops: { type: "string", default: "200000" },
    rounds: { type: "string", default: "5" },
    shape: { type: "string", multiple: true, default: Object.keys(SHAPES) },
  },
});
const rounds = Number(values.rounds);

function compare(shape, pipeline) {
  const input = temporaryFile("input", SHAPES[shape](Number(values.ops)));
  const tenth = temporaryFile("tenth", SHAPES[shape](Number(values.ops) / 10));
  const flags = ["-o", temporaryFile("output"), `--pass-pipeline=builtin.module(${pipeline})`];
  const [ours, theirs, small] = timeInTurns(
    rounds,
    [...opt, input, ...flags],
    ["mlir-opt-22", input, ...flags],
    [...opt, tenth, ...flags],
  );
  return {
    shape,
    passes: pipeline || "round trip",
    ms: ours.ms,
    "mlir-opt ms": theirs.ms,
    "speed-up": Number((theirs.ms / ours.ms).toFixed(2)),
    MiB: ours.mib,
    "mlir-opt MiB": theirs.mib,
    "a tenth, ms": small.ms,
  };
}

console.table(values.shape.flatMap((shape) => PIPELINES.map((passes) => compare(shape, passes))));
const [idle] = timeInTurns(rounds, [process.execPath, "-e", ""]);
console.log(`An idle Node takes ${idle.ms} ms and ${idle.mib} MiB.`);
