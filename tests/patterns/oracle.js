import { execFileSync } from "node:child_process";

/** The input of `mlir-opt-22 --test-pdl-bytecode-pass`: the patterns in `pdl`, then `module @ir`. */
export function bytecodeInput(patterns, ir) {
  const options = { encoding: "utf8", maxBuffer: 2 ** 28, timeout: 60_000, stdio: "pipe" };
  const pdl = execFileSync("mlir-pdll-22", ["-x=mlir"], { ...options, input: patterns });
  return pdl.replace(/^module \{/m, "module @patterns {") + ir;
}

export const BYTECODE_FLAGS = ["--allow-unregistered-dialect", "--test-pdl-bytecode-pass"];

/** The text of `module @ir`, out of the module that MLIR puts around it. */
export const innerModule = (text) =>
  text.match(/^ {2}module @ir .*^ {2}\}$/ms)[0].replace(/^ {2}/gm, "");
