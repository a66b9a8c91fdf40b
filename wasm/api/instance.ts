/** One worker with one core in it, from its start until it is ended or dies. */
import { type Remote, wrap } from "comlink";
import { plainError } from "./errors.js";
import type { Host, HostWorker } from "./host.js";
import { CONTROL, type CoreWorker, type Fields, type RawReply } from "./protocol.js";
import type { Progress } from "./types.js";

const PHASES = ["compile", "keys", "encrypt", "evaluate", "decrypt"] as const;
/** A core that notices a cancel within this time lives on, and keeps its keys. */
const CANCEL_GRACE_MS = 70;

const describe = (cause: unknown): string => String((cause as Error)?.message ?? cause);

export class Instance {
  alive = true;
  #worker: HostWorker;
  #remote: Remote<CoreWorker>;
  #control: Uint32Array | undefined;
  #rejectPending: (cause: unknown) => void = () => {};
  #grace: ReturnType<typeof setTimeout> | undefined;

  constructor(host: Host) {
    this.#worker = host.spawn((cause) => this.end(cause));
    this.#remote = wrap<CoreWorker>(this.#worker.endpoint);
  }

  async start(threads: number, relaxedSimd: boolean): Promise<void> {
    const started = this.#remote.start(threads, relaxedSimd);
    this.#control = await this.#await(started, "Toroscope could not start");
  }

  serve(fields: Fields): Promise<RawReply> {
    this.#control?.fill(0);
    return this.#await(this.#remote.serve(fields), "the engine stopped, and has been reset");
  }

  progress(): Progress | undefined {
    if (!this.#control) return undefined;
    const word = (index: number): number => this.#control?.[index] ?? 0;
    const phase = PHASES[word(CONTROL.phase)] ?? "compile";
    return { phase, done: word(CONTROL.done), total: word(CONTROL.total) };
  }

  /** Makes the request that is being served end soon, one way or the other. */
  cancel(): void {
    if (this.#control) Atomics.store(this.#control, CONTROL.cancelled, 1);
    this.#grace ??= setTimeout(() => this.end("cancelled"), CANCEL_GRACE_MS);
  }

  async end(cause: unknown): Promise<void> {
    if (!this.alive) return;
    this.alive = false;
    this.#control = undefined;
    this.#rejectPending(cause);
    await this.#worker.terminate();
  }

  async #await<T>(answer: Promise<T>, failure: string): Promise<T> {
    this.#worker.setBusy(true);
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#rejectPending = reject;
        answer.then(resolve, reject);
      });
    } catch (cause) {
      void this.end(cause);
      throw plainError(`${failure}: ${describe(cause)}`, "engine", cause);
    } finally {
      clearTimeout(this.#grace);
      this.#grace = undefined;
      if (this.alive) this.#worker.setBusy(false);
    }
  }
}
