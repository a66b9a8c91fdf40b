/** Runs in the engine's worker: loads the core, and passes requests and replies as bytes. */
import { relaxedSimd, simd } from "wasm-feature-detect";
import { CONTROL, type CoreWorker, type Fields, type RawReply } from "../api/protocol.js";
import type { Core } from "./core.js";

let core: Core;
// The core says why before it aborts.
let lastWords = "";

async function load(threads: number, allowRelaxed: boolean): Promise<Core> {
  if (!(await simd())) {
    throw new Error("this browser lacks WebAssembly SIMD; use Chrome 91, Firefox 114 or later");
  }
  const relaxed = allowRelaxed && (await relaxedSimd());
  try {
    const { default: createCore } = await (relaxed
      ? import("./core-relaxed.js")
      : import("./core.js"));
    return await createCore({
      poolSize: threads - 1,
      printErr(line: string): void {
        if (!line.startsWith("Aborted(")) lastWords = line;
      },
    });
  } catch (cause) {
    throw new Error(`its WebAssembly file is missing or damaged (${cause})`);
  }
}

// Pointers past 2 GiB arrive negative, and a view goes stale when another thread grows the memory.
const bytesAt = (pointer: number, length: number): Uint8Array =>
  new Uint8Array(core.wasmMemory.buffer, pointer >>> 0, length);

function write(room: (length: number) => number, value: NonNullable<Fields[string]>): void {
  const bytes = typeof value === "object" ? value : new TextEncoder().encode(String(value));
  bytesAt(room(bytes.length), bytes.length).set(bytes);
}

const sharesMemory = globalThis.crossOriginIsolated !== false;

function exchange(fields: Fields): RawReply {
  core._forget_reply();
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    write(core._name_room, `${name}\0`);
    write(core._value_room, value);
  }
  const parts = Array.from({ length: core._serve() }, (_, part) => {
    const bytes = bytesAt(core._part_data(part), core._part_length(part) >>> 0);
    return sharesMemory ? bytes : bytes.slice();
  });
  return { parts, memoryBytes: core.wasmMemory.buffer.byteLength };
}

function explain(fault: string): string {
  // What Emscripten throws on this thread when another has trapped.
  if (fault === "unwind") return "one of its threads ran out of memory or stack, or crashed";
  // The core cannot see how much is left of the host's own stack, which is small in a browser.
  if (/call stack size|too much recursion/.test(fault)) {
    return "calls and regions nest too deeply for this host's stack: is the recursion endless?";
  }
  return fault;
}

export const coreWorker: CoreWorker = {
  async start(threads, allowRelaxed) {
    core = await load(threads, allowRelaxed);
    const control = core._start(threads);
    return sharesMemory
      ? new Uint32Array(core.wasmMemory.buffer, control, CONTROL.length)
      : undefined;
  },

  serve(fields) {
    try {
      return exchange(fields);
    } catch (cause) {
      throw new Error(lastWords || explain(String(cause)));
    }
  },
};
