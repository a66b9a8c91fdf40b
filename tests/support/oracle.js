import { spawnSync } from "node:child_process";

/** What `mlir-opt-22` prints for `input`. Throws its message if it refuses. */
export function mlirOpt(input, ...flags) {
  const options = { input, encoding: "utf8", maxBuffer: 2 ** 30, timeout: 60_000 };
  const { error, status, stdout, stderr } = spawnSync("mlir-opt-22", flags, options);
  if (error || status !== 0) throw error ?? new Error(stderr);
  return stdout;
}
