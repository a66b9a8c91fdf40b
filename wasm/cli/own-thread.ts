/** Runs the core on the command's own thread. A worker takes longer to start than a file to compile. */
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Host } from "../api/host.js";
import { nodeHost } from "../api/node-host.js";
import type { Fields, RawReply } from "../api/protocol.js";
import { coreWorker } from "../worker/serve.js";

const room = async (name: string, length: number): Promise<Uint8Array> =>
  coreWorker.room(name, length);

async function serve(fields: Fields): Promise<RawReply> {
  // Lets a signal be handled between one request and the next.
  await setImmediate();
  return coreWorker.serve(fields);
}

/** For one engine with one thread. Its output is lent, so write each result before the next call. */
export function ownThreadHost(): Host {
  // V8 then checks each function of the core when it is first called, and not all of them at once.
  setFlagsFromString("--wasm-lazy-validation");
  // When the core cannot load, Emscripten also rejects a promise that it gave to nobody.
  process.on("unhandledRejection", (reason) => {
    if (!(reason instanceof WebAssembly.RuntimeError)) throw reason;
  });
  return {
    ...nodeHost(),
    lendsOutput: true,
    spawn: () => ({
      core: { start: coreWorker.start, room, serve },
      setBusy() {},
      async terminate() {},
    }),
  };
}
