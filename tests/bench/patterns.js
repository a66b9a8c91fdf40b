// Times 50 patterns over a large module, as whole processes, against MLIR's PDL bytecode:
//   node tests/bench/patterns.js [--ops 200000] [--rounds 3]
// MLIR is given the patterns already in the `pdl` dialect, so `mlir-pdll` is not counted.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { BYTECODE_FLAGS, bytecodeInput, innerModule } from "../patterns/oracle.js";
import { opt, temporaryFile, timeInTurns } from "./processes.js";

const { values } = parseArgs({
  options: { ops: { type: "string", default: "200000" }, rounds: { type: "string", default: "3" } },
});
const PATTERNS = 50;
const lines = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("\n");
const unary = (name, attributes, i) =>
  `%v${i + 1} = "${name}"(%v${i}) ${attributes} : (i32) -> i32`;

// `op` makes the op that gives %v{i + 1}.
const workloads = {
  "a root each, all ops rewritten": {
    pattern: (k) => `replace op<t.old${k}>(x: Value) with op<t.new${k}>(x)`,
    op: (i) => unary(`t.old${i % PATTERNS}`, "", i),
  },
  "one root, told apart by a producer": {
    pattern: (k) => `replace op<t.apply>(op<t.f${k}>(x: Value).0) with op<t.g${k}>(x)`,
    op: (i) => unary(i % 2 ? "t.apply" : `t.f${(i / 2) % (2 * PATTERNS)}`, "", i),
  },
  "one root, told apart by an attribute": {
    pattern: (k) => `replace op<t.f>(x: Value) {k = attr<"${k}">} with op<t.g${k}>(x)`,
    op: (i) => unary("t.f", `{k = ${i % (2 * PATTERNS)}}`, i),
  },
  "arith, told apart by a constant": {
    pattern: (k) =>
      `replace op<arith.muli>(x: Value, op<arith.constant> {value = attr<"${k + 2} : i32">}.0)
         with op<t.times${k}>(x)`,
    op: (i) =>
      i % 2
        ? `%v${i + 1} = arith.muli %v${i}, %c${((i - 1) / 2) % (2 * PATTERNS)} : i32`
        : `%v${i + 1} = arith.xori %v${i}, %x : i32`,
  },
};

const module = (op) => `module @ir {
func.func @main(%v0: i32, %x: i32) -> i32 {
${lines(2 * PATTERNS, (k) => `%c${k} = arith.constant ${k + 2} : i32`)}
${lines(Number(values.ops), op)}
return %v${values.ops} : i32
}
}
`;

const rows = Object.entries(workloads).map(([workload, { pattern, op }]) => {
  const [patterns, ir] = [lines(PATTERNS, (k) => `Pattern => ${pattern(k)};`), module(op)];
  const [ourOutput, theirOutput] = [temporaryFile("ours"), temporaryFile("theirs")];
  const flags = ["--allow-unregistered-dialect", "--patterns", temporaryFile("patterns", patterns)];
  const [ours, theirs] = timeInTurns(
    Number(values.rounds),
    [...opt, temporaryFile("ir", ir), ...flags, "-o", ourOutput],
    [
      "mlir-opt-22",
      temporaryFile("both", bytecodeInput(patterns, ir)),
      ...BYTECODE_FLAGS,
      "-o",
      theirOutput,
    ],
  );
  if (readFileSync(ourOutput, "utf8").trim() !== innerModule(readFileSync(theirOutput, "utf8")))
    throw new Error(`the results differ: ${workload}`);
  const speedUp = Number((theirs.ms / ours.ms).toFixed(1));
  return { workload, ms: ours.ms, "mlir-opt ms": theirs.ms, "speed-up": speedUp };
});
console.table(rows);
