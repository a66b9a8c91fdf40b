// Runs the kernel benchmark, or one of the kernels' tests, on a WebAssembly build.
import { FOLDERS, startKernelProgram } from "./kernel-program.mjs";

const PROGRAMS = {
  bench: { source: "tests/bench/kernels", poolSize: 0 },
  test: { source: "tests/native/tfhe_kernels_test", poolSize: 15 },
  noise: { source: "tests/native/tfhe_noise_test", poolSize: 1 },
};

const [build = "simd", program = "bench", ...rest] = process.argv.slice(2);
if (!Object.hasOwn(FOLDERS, build) || !Object.hasOwn(PROGRAMS, program)) {
  console.error(
    "usage: node tests/bench/kernels.mjs [simd|relaxed|scalar] [bench [ROUNDS [SHAPE]] | test | noise [thorough]]",
  );
  process.exit(2);
}
const { source, poolSize } = PROGRAMS[program];
await startKernelProgram(build, source, { arguments: rest, poolSize });
