/** Times whole processes. Peak memory is the largest resident set that GNU time saw. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const opt = [
  process.execPath,
  fileURLToPath(new URL("../../dist/cli.js", import.meta.url)),
  "opt",
];

const folder = mkdtempSync(join(tmpdir(), "toroscope-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function temporaryFile(name, text = "") {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

// `mlir-opt` needs memory quadratic in the length of a block to lower its loops.
const MOST_BYTES = 4 * 2 ** 30;

function runOnce(command) {
  const capped = command[0] === "mlir-opt-22" ? ["prlimit", `--data=${MOST_BYTES}`] : [];
  const start = performance.now();
  const { error, status, stderr } = spawnSync("time", ["--format=%M", ...capped, ...command], {
    encoding: "utf8",
  });
  const ms = performance.now() - start;
  if (/LLVM ERROR: out of memory|bad_alloc/.test(stderr))
    return { ms, mib: Number.POSITIVE_INFINITY };
  if (error || status !== 0) throw error ?? new Error(`${command.join(" ")}\n${stderr}`);
  return { ms, mib: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

/** The commands take turns, so that a change in load falls on all. Gives each one's median run;
 * one that ran out of memory has its time until then, and an infinite `mib`. */
export function timeInTurns(rounds, ...commands) {
  const runs = Array.from({ length: rounds }, () => commands.map(runOnce));
  return commands.map((_, i) => {
    const { ms, mib } = runs.map((round) => round[i]).sort((a, b) => a.ms - b.ms)[rounds >> 1];
    return { ms: Math.round(ms), mib: Math.round(mib) };
  });
}
