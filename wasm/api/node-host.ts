/** How the engine starts its worker under Node. */
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { wrap } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";
import { plainError } from "./errors.js";
import { EXITED, type Host, type HostWorker } from "./host.js";
import type { CoreWorker } from "./protocol.js";

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

function workerFile(): string {
  // A bundle has the address of another folder, or none.
  const file = import.meta.url && join(fileURLToPath(import.meta.url), "../worker-node.js");
  if (existsSync(file)) return file;
  throw plainError(
    'Toroscope could not start: its worker is missing; in a bundle, mark "toroscope" as external',
    "engine",
  );
}

function spawn(onDeath: (cause: unknown) => void): HostWorker {
  // The caller's own flags, such as --input-type, would stop the worker from loading.
  const worker = new Worker(workerFile(), { execArgv: [] });
  worker.on("error", onDeath).on("exit", () => onDeath(EXITED));
  return {
    core: wrap<CoreWorker>(nodeEndpoint(worker)),
    setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    async terminate(memoryBytes) {
      await worker.terminate();
      // This thread's views keep the core's memory until they are collected, and V8 does not count
      // shared memory when it decides to collect. It does count a buffer, which costs nothing
      // while it is not written.
      new ArrayBuffer(Math.min(memoryBytes, 2 ** 30));
    },
  };
}

export const nodeHost = (): Host => ({
  cores: availableParallelism(),
  sharesMemory: true,
  decode,
  spawn,
});
