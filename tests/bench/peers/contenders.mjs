// Each contender has `prepare(set)`, which makes keys, and `lookUp(message, count)`, which does
// `count` lookups in one batch and returns a decrypted result. All run on one thread.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startKernelProgram } from "../kernel-program.mjs";

const folder = fileURLToPath(new URL(".", import.meta.url));
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "toroscope");
const targets = join(cache, "peers");

// Prefers programs from the named environment of the cache, if there is one.
function run(command, args, environment, variables = {}) {
  const PATH = [environment && join(cache, environment, "bin"), process.env.PATH];
  execFileSync(command, args, {
    cwd: folder,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, PATH: PATH.filter(Boolean).join(delimiter), ...variables },
  });
}

const BUILD = ["build", "--release", "--quiet", "--target-dir"];

export async function ours(build) {
  const core = await startKernelProgram(build, "tests/bench/peers/ours", { poolSize: 0 });
  let peer = 0;
  const view = (Type, address, length) => new Type(core.wasmMemory.buffer, address >>> 0, length);
  return {
    name: `Toroscope, ${build}`,
    prepare(set, secretKeys) {
      if (peer) core._destroy(peer);
      peer = core._create(...set.list.slice(0, 8));
      for (const [name, bits] of Object.entries(secretKeys ?? {})) {
        view(Uint32Array, core[`_${name}`](peer), bits.length).set(bits.map(Number));
      }
      core._make_keys(peer);
    },
    lookUp: (message, count) => core._look_up(peer, message, count),
    lookUpCiphertext(words) {
      view(BigUint64Array, core._ciphertext(peer), words.length).set(words);
      core._look_up_ciphertext(peer, 1);
      return [...view(BigUint64Array, core._ciphertext(peer), words.length)];
    },
  };
}

export function nativeCrate() {
  run("cargo", [...BUILD, targets], null, { RUSTFLAGS: "-C target-cpu=native" });
  const child = spawn(join(targets, "release/toroscope-peers"), { stdio: ["pipe", "pipe", 2] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function ask(...fields) {
    child.stdin.write(`${fields.join(" ")}\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error("the native peer ended early");
    return value.split(" ").map(BigInt);
  }
  return {
    name: "TFHE-rs, native",
    ask,
    prepare: (set) => ask("prepare", ...set.list),
    lookUp: async (message, count) => Number((await ask("look_up", message, count))[0]),
    close: () => child.stdin.end(),
  };
}

function fastestPlan(crate, set) {
  const [, , logSize] = set.list;
  const times = [];
  while (crate.choose_plan(logSize, times.length)) {
    // A short key and one keyswitch level are enough to time the transform.
    crate.prepare(...set.list.with(3, 16).with(6, 1));
    const rounds = Array.from({ length: 20 }, () => {
      const start = performance.now();
      crate.look_up(0, 1);
      return performance.now() - start;
    });
    times.push(Math.min(...rounds));
  }
  return times.indexOf(Math.min(...times));
}

export async function wasmCrate() {
  const target = "wasm32-unknown-unknown";
  const output = join(targets, "wasm");
  const flags = { RUSTFLAGS: "-C target-feature=+simd128" };
  run("cargo", [...BUILD, output, "--lib", "--target", target], "rust", flags);
  const optimized = join(output, "optimized.wasm");
  const built = join(output, target, "release/toroscope_peers.wasm");
  run(
    "wasm-opt",
    ["-O3", "--always-inline-max-function-size=8", built, "-o", optimized],
    "binaryen",
  );
  const module = new WebAssembly.Module(readFileSync(optimized));
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    imports[from] ??= {};
    imports[from][name] = () => {
      throw new Error(`the crate called ${name}, which this build does not provide`);
    };
  }
  const crate = new WebAssembly.Instance(module, imports).exports;
  return {
    name: "TFHE-rs, wasm32",
    tune: (set) => crate.choose_plan(set.list[2], fastestPlan(crate, set)),
    prepare: (set) => crate.prepare(...set.list),
    lookUp: crate.look_up,
  };
}

// Its only way to a bootstrap is to unpack a list: each packed 4-bit value takes two, at the
// default set. So it has no table to check, and always works in pairs.
export function nodeTfhe() {
  if (!existsSync(join(folder, "node_modules"))) run("npm", ["install", "--no-package-lock"]);
  const tfhe = createRequire(import.meta.url)("node-tfhe");
  const client = tfhe.TfheClientKey.generate(tfhe.TfheConfigBuilder.default().build());
  const builder = tfhe.CompactCiphertextList.builder(tfhe.TfheCompactPublicKey.new(client));
  builder.push_u4(9);
  const list = builder.build_packed();
  return {
    name: "node-tfhe",
    bits: 4,
    batch: 2,
    prepare: () => tfhe.set_server_key(tfhe.TfheServerKey.new(client)),
    lookUp() {
      const value = list.expand().get_uint4(0).decrypt(client);
      if (value !== 9) throw new Error(`node-tfhe unpacked 9 as ${value}`);
    },
  };
}
