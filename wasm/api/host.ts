import type { CoreWorker, Fields, RawReply } from "./protocol.js";

/** The cause of a death that no error announced. */
export const EXITED = "its worker exited";

export interface HostWorker {
  core: Pick<CoreWorker, "start"> & {
    room(name: string, length: number): Promise<Uint8Array>;
    serve(fields: Fields): Promise<RawReply>;
  };
  /** Whether the worker keeps the process alive. */
  setBusy(busy: boolean): void;
  /** `memoryBytes` is the size of the core's memory. */
  terminate(memoryBytes: number): Promise<unknown>;
}

/** What differs between Node and a browser. */
export interface Host {
  cores: number;
  sharesMemory: boolean;
  /** `write` gets a view of the core's memory, which lasts until the next call, and not a copy. */
  lendsOutput?: boolean;
  /** The bytes may lie in shared memory. */
  decode(bytes: Uint8Array): string;
  spawn(onDeath: (cause: unknown) => void): HostWorker;
}
