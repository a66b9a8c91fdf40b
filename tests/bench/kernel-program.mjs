// Builds a C program on the TFHE kernels as WebAssembly, and starts it.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import v8 from "node:v8";

export const FOLDERS = { simd: "wasm", relaxed: "relaxed", scalar: "scalar" };
const root = new URL("../../", import.meta.url);

export async function startKernelProgram(build, source, settings) {
  const target = `build/${FOLDERS[build]}/${source}.mjs`;
  const [command, ...prefix] = process.env.EMCC ? ["make", "--silent"] : ["./build.sh", "make"];
  execFileSync(command, [...prefix, "-f", "tests/bench/kernels.mk", target], {
    cwd: fileURLToPath(root),
    stdio: "inherit",
  });
  if (build === "relaxed" && Number.parseInt(process.versions.node, 10) < 21) {
    v8.setFlagsFromString("--experimental-wasm-relaxed-simd");
  }
  const { default: start } = await import(new URL(target, root));
  return start(settings);
}
