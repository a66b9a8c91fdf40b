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

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const PIPELINES = ["", "canonicalize,cse", "convert-scf-to-cf"];
const NEST_DEPTH = 100;

const SEGMENT_OPS = 20;

/** Ops from the i32 `input` to `%out<id>`, with something for each pass to do. */
function segment(id, input) {
  const text = `
    %k# = arith.constant ${(id % 97) + 2} : i32
    %zero# = arith.constant 0 : i32
    %a# = arith.addi ${input}, %k# : i32
    %b# = arith.addi %a#, %k# : i32
    %c# = arith.muli %b#, %y : i32
    %twin# = arith.muli %b#, %y : i32
    %d# = arith.addi %c#, %zero# : i32
    %dead# = arith.subi %d#, %y : i32
    %square# = arith.muli %k#, %k# : i32
    %e# = arith.xori %twin#, %square# : i32
    %less# = arith.cmpi slt, %d#, %e# : i32
    %f# = scf.if %less# -> i32 {
      %g# = arith.subi %e#, %d# : i32
      scf.yield %g# : i32
    } else {
      scf.yield %d# : i32
    }
    %out# = scf.for %i# = %first to %n step %step iter_args(%sum# = %f#) -> i32 {
      %h# = arith.index_cast %i# : index to i32
      %j# = arith.muli %sum#, %h# : i32
      %m# = arith.addi %j#, %e# : i32
      scf.yield %m# : i32
    }`;
  return text.replaceAll("#", id);
}

const func = (id, body, result) => `func.func @f${id}(%x: i32, %y: i32, %n: index) -> i32 {
    %first = arith.constant 0 : index
    %step = arith.constant 1 : index${body}
    return ${result} : i32
}
`;
const repeat = (count, make) =>
  Array.from({ length: Math.max(1, Math.round(count)) }, (_, i) => make(i));

function nest(level) {
  const body = segment(level, level ? `%carried${level - 1}` : "%x");
  const inner = level + 1 < NEST_DEPTH ? nest(level + 1) : "";
  return `${body}
    %loop${level} = scf.for %l${level} = %first to %n step %step iter_args(%carried${level} = %out${level}) -> i32 {${inner}
      scf.yield ${inner ? `%loop${level + 1}` : "%y"} : i32
    }`;
}

const SHAPES = {
  "many-functions": (ops) =>
    repeat(ops / (SEGMENT_OPS + 4), (i) => func(i, segment(i, "%x"), `%out${i}`)).join(""),
  "one-block": (ops) => {
    const segments = repeat(ops / SEGMENT_OPS, (i) => segment(i, i ? `%out${i - 1}` : "%x"));
    return func(0, segments.join(""), `%out${segments.length - 1}`);
  },
  "deep-nests": (ops) =>
    repeat(ops / (NEST_DEPTH * (SEGMENT_OPS + 2)), (i) => func(i, nest(0), "%loop0")).join(""),
};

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
