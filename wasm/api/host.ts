import type { Endpoint } from "comlink";

export interface HostWorker {
  endpoint: Endpoint;
  /** Whether the worker keeps the process alive. */
  setBusy(busy: boolean): void;
  terminate(): Promise<unknown>;
}

/** What differs between Node and a browser. */
export interface Host {
  cores: number;
  sharesMemory: boolean;
  spawn(onDeath: (cause: unknown) => void): HostWorker;
}
