import { createEngine } from "./engine.js";
import type { HostWorker } from "./host.js";
import type { EngineOptions, Toroscope } from "./types.js";

export * from "./public.js";

// A browser's decoder refuses shared memory.
const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.slice());

function spawn(onDeath: (cause: unknown) => void): HostWorker {
  const worker = new Worker(new URL("./worker-browser.js", import.meta.url), { type: "module" });
  worker.onerror = (event) => onDeath(event.message ?? "its worker could not be loaded");
  return { endpoint: worker, setBusy() {}, terminate: async () => worker.terminate() };
}

export function createToroscope(options?: EngineOptions): Promise<Toroscope> {
  const host = {
    cores: navigator.hardwareConcurrency,
    sharesMemory: crossOriginIsolated,
    decode,
    spawn,
  };
  return createEngine(host, options);
}
