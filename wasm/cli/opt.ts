/** `toroscope opt`, after `mlir-opt`. */
import {
  type CompileOptions,
  type CompileResult,
  createToroscope,
  type Diagnostic,
  type Source,
  type Toroscope,
  ToroscopeError,
} from "../api/node.js";
import { unmetExpectations } from "./expectations.js";
import { asText, type InputFlags, type Job, loadJob } from "./input.js";
import { openOutput } from "./output.js";
import { report } from "./report.js";

export interface OptFlags extends InputFlags {
  output?: string;
  splitInputFile?: boolean;
  verifyDiagnostics?: boolean;
  checkPatterns?: boolean;
  mlirPrintOpGeneric?: boolean;
  mlirPrintDebuginfo?: boolean;
  mlirPrintIrAfterAll?: boolean;
  mlirTiming?: boolean;
}

const SPLIT_MARKER = "// -----";

/** `--cse` and `--canonicalize=top-down=false` as `cse` and `canonicalize{top-down=false}`. */
function passOfFlag(flag: string): string {
  const [, name = "", options] = /^--?([^=]*)(?:=(.*))?$/s.exec(flag) ?? [];
  return options ? `${name}{${options}}` : name;
}

function shifted(diagnostic: Diagnostic, lines: number): Diagnostic {
  const line = diagnostic.line + (diagnostic.source === "source" ? lines : 0);
  return { ...diagnostic, line, notes: diagnostic.notes.map((note) => shifted(note, lines)) };
}

function printTiming({ parseMs, passes, printMs }: CompileResult): void {
  const rows = [{ name: "Parser", ms: parseMs }, ...passes, { name: "Output", ms: printMs }];
  const total = rows.reduce((sum, { ms }) => sum + ms, 0);
  console.error("  ----Wall Time----  ----Name----");
  for (const { name, ms } of [...rows, { name: "Total", ms: total }]) {
    const share = ((100 * ms) / total).toFixed(1).padStart(5);
    console.error(`${(ms / 1000).toFixed(4).padStart(10)} (${share}%)  ${name}`);
  }
}

async function compileChunk(
  engine: Toroscope,
  job: Job,
  flags: OptFlags,
  chunk: { source: Source; firstLine: number },
  write: CompileOptions["write"],
): Promise<void> {
  const result = await engine
    .compile(chunk.source, {
      ...job.options,
      write,
      stages: flags.mlirPrintIrAfterAll,
      generic: flags.mlirPrintOpGeneric,
      locations: flags.mlirPrintDebuginfo,
      checkPatterns: flags.checkPatterns,
    })
    .catch((error: unknown) => {
      if (error instanceof ToroscopeError) return error;
      throw error;
    });
  for (const { pass, ir } of result.stages) {
    console.error(`// -----// IR Dump After ${pass} //----- //\n${ir}`);
  }
  const diagnostics = flags.verifyDiagnostics
    ? unmetExpectations(asText(chunk.source), result.diagnostics)
    : result.diagnostics;
  report(
    diagnostics.map((diagnostic) => shifted(diagnostic, chunk.firstLine)),
    job.names,
  );
  if (flags.mlirTiming && !(result instanceof ToroscopeError)) printTiming(result);
}

export async function opt(words: string[], flags: OptFlags): Promise<void> {
  const isPass = (word: string): boolean => /^-./.test(word);
  const [input = "-", extra] = words.filter((word) => !isPass(word));
  if (extra) throw new Error(`opt takes one input, but got '${input}' and '${extra}'`);
  const passes = words.filter(isPass).map(passOfFlag).join(",");
  if (passes && flags.passPipeline !== undefined) {
    throw new Error(`--pass-pipeline cannot be combined with flags for passes (${passes})`);
  }
  // The compiler uses one thread and no floating-point kernel.
  const [engine, job] = await Promise.all([
    createToroscope({ threads: 1, relaxedSimd: false }),
    loadJob(input, flags),
  ]);
  const { pipeline, patterns } = job.options;
  job.options.pipeline = passes || (pipeline ?? (patterns?.length ? "apply-patterns" : ""));
  const sources = flags.splitInputFile
    ? asText(job.source).split(new RegExp(`(?=^${SPLIT_MARKER})`, "m"))
    : [job.source];
  const output = openOutput(flags.output);
  let firstLine = 0;
  for (const [index, source] of sources.entries()) {
    if (index > 0) await output.write(`${SPLIT_MARKER}\n`);
    await compileChunk(engine, job, flags, { source, firstLine }, async (ir) => {
      await output.write(ir);
      await output.write("\n");
    });
    if (flags.splitInputFile) firstLine += asText(source).split("\n").length - 1;
  }
  if (!process.exitCode) output.commit();
}
