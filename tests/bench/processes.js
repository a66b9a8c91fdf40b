/** Times whole processes. Peak memory needs GNU time. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const meter = existsSync("/usr/bin/time") ? ["/usr/bin/time", "--format=%M"] : [];

function runOnce(words) {
  const [command, ...rest] = [...meter, ...words];
  const start = performance.now();
  const { error, status, stderr } = spawnSync(command, rest, { encoding: "utf8" });
  const ms = performance.now() - start;
  if (error || status !== 0) throw error ?? new Error(`${words.join(" ")}\n${stderr}`);
  const kib = meter.length ? Number(stderr.trim().split("\n").at(-1)) : Number.NaN;
  return { ms: Math.round(ms), mib: Math.round(kib / 1024) };
}

/** The fastest of so many runs of a command. */
export const fastestOf = (rounds, words) =>
  Array.from({ length: rounds }, () => runOnce(words)).sort((a, b) => a.ms - b.ms)[0];
