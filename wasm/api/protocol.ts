/** What passes between the API and its worker. core/driver/request.h has the other side. */

export type Fields = Record<string, string | number | bigint | boolean | Uint8Array | undefined>;

export interface RawReply {
  /** The JSON, then the attachments. They may lie in the core's memory, until its next request. */
  parts: Uint8Array[];
  memoryBytes: number;
}

/** The words of core/support/control.h. */
export const CONTROL = { cancelled: 0, phase: 1, done: 2, total: 3, length: 4 } as const;

export interface CoreWorker {
  /** Gives the control words, unless this host cannot share memory. */
  start(threads: number, relaxedSimd: boolean): Promise<Uint32Array | undefined>;
  /** Throws only if the instance is broken. */
  serve(fields: Fields): RawReply;
}
