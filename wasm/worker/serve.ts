/** Runs in the engine's worker: loads the core, and passes requests and replies as bytes. */
import { canShareMemory } from "../api/policy.js";
import {
  CONTROL,
  type CoreWorker,
  type Fields,
  type RawReply,
  THREAD_TRAP,
  TRAP,
} from "../api/protocol.js";
import type { Core } from "./core.js";
import { loadCore } from "./load.js";
import { reserveMemory } from "./memory.js";

let core: Core;
// The core says why before it aborts.
let lastWords = "";

function printErr(line: string): void {
  if (!line.startsWith("Aborted(")) lastWords = line;
}

// Pointers past 2 GiB arrive negative, and a view goes stale when another thread grows the memory.
const bytesAt = (pointer: number, length: number): Uint8Array =>
  new Uint8Array(core.wasmMemory.buffer, pointer >>> 0, length);

const bytesOf = (value: NonNullable<Fields[string]>): Uint8Array =>
  typeof value === "object" ? value : new TextEncoder().encode(String(value));

function room(name: string, length: number): Uint8Array {
  const nameBytes = bytesOf(`${name}\0`);
  core._forget_reply();
  bytesAt(core._name_room(), nameBytes.length).set(nameBytes);
  return bytesAt(core._value_room(length), length);
}

const sharesMemory = canShareMemory();

function exchange(fields: Fields): RawReply {
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const bytes = bytesOf(value);
    room(name, bytes.length).set(bytes);
  }
  const parts = Array.from({ length: core._serve() }, (_, part) => {
    const bytes = bytesAt(core._part_data(part), core._part_length(part) >>> 0);
    return sharesMemory ? bytes : bytes.slice();
  });
  return { parts, memoryBytes: core.wasmMemory.buffer.byteLength };
}

function explain(cause: unknown): string {
  const fault = String(cause);
  // What Emscripten throws on this thread when another has trapped.
  if (fault === "unwind") return THREAD_TRAP;
  // The core cannot see how much is left of the host's own stack, which is small in a browser.
  if (/call stack size|too much recursion/.test(fault)) {
    return "calls and regions nest too deeply for this host's stack: is the recursion endless?";
  }
  return cause instanceof WebAssembly.RuntimeError ? `${TRAP}: ${cause.message}` : fault;
}

function explained<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(lastWords || explain(cause));
  }
}

export const coreWorker: CoreWorker = {
  async start(threads, allowRelaxed) {
    const { memory, limitMiB } = reserveMemory();
    core = await loadCore({ poolSize: threads - 1, wasmMemory: memory, printErr }, allowRelaxed);
    const words = core._start(threads);
    const control = new Uint32Array(memory.buffer, words, CONTROL.length);
    return { control: sharesMemory ? control : undefined, limitMiB };
  },

  room: (name, length) => explained(() => room(name, length)),
  serve: (fields) => explained(() => exchange(fields)),
};
