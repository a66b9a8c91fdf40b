/** What passes between the API and its worker. core/driver/request.h has the other side. */

export type Fields = Record<string, string | number | bigint | boolean | Uint8Array | undefined>;

/** Bytes that are of no use once they have been sent. They move to the worker, and are not copied. */
export const SPARE_BYTES = new WeakSet<Uint8Array>();

export interface RawReply {
  /** The JSON, then the attachments. They may lie in the core's memory, until its next request. */
  parts: Uint8Array[];
  memoryBytes: number;
}

/** The words of core/support/control.h. */
export const CONTROL = { cancelled: 0, phase: 1, done: 2, total: 3, length: 4 } as const;

/** All that WebAssembly can address. */
export const MAX_MEMORY_MIB = 4096;

/** Begins the message of a fault for which the core gave no reason. */
export const TRAP = "WebAssembly trapped";
export const THREAD_TRAP = `${TRAP}: one of its threads crashed`;

export interface Started {
  /** The control words, unless this host cannot share memory. */
  control: Uint32Array | undefined;
  /** How far the host lets the core's memory grow. */
  limitMiB: number;
}

export interface CoreWorker {
  start(threads: number, relaxedSimd: boolean): Promise<Started>;
  /** Adds a field to the next request, and gives the shared memory into which to write it. */
  room(name: string, length: number): Uint8Array;
  /** Throws only if the instance is broken. */
  serve(fields: Fields): RawReply;
}
