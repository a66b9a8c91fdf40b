/** What passes between the API and its worker. core/driver/request.h has the other side. */
export type Fields = Record<string, string | number | boolean | Uint8Array | undefined>;
export interface RawReply {
  json: string;
  attachments: Uint8Array[];
  memoryBytes: number;
}
/** The words of core/support/control.h. */
export declare const CONTROL: {
  readonly cancelled: 0;
  readonly phase: 1;
  readonly done: 2;
  readonly total: 3;
  readonly length: 4;
};
export interface CoreWorker {
  /** Gives the control words, unless this host cannot share memory. */
  start(threads: number, relaxedSimd: boolean): Promise<Uint32Array | undefined>;
  /** Throws only if the instance is broken. */
  serve(fields: Fields): RawReply;
}
