/** One worker with one core in it, from its start until it is ended or dies. */
import { transfer } from "comlink";
import { plainError } from "./errors.js";
import { EXITED, type Host, type HostWorker } from "./host.js";
import {
  CONTROL,
  type Fields,
  MAX_MEMORY_MIB,
  type RawReply,
  SPARE_BYTES,
  THREAD_TRAP,
  TRAP,
} from "./protocol.js";
import type { Progress } from "./types.js";

const PHASES = ["compile", "keys", "encrypt", "evaluate", "decrypt"] as const;
/** A core that notices a cancel within this time lives on, and keeps its keys. */
const CANCEL_GRACE_MS = 70;
/** A message copies its bytes twice, so a field of this size is written into the core's memory. */
const LEAST_WRITTEN_BYTES = 2 ** 20;

const describe = (cause: unknown): string => String((cause as Error)?.message ?? cause);

export class Instance {
  alive = true;
  /** Whether it died of a fault that the core did not explain. */
  trapped = false;
  #limitMiB = MAX_MEMORY_MIB;
  #hasThreads = false;
  #memoryBytes = 0;
  #worker: HostWorker;
  #control: Uint32Array | undefined;
  #rejectPending: (cause: unknown) => void = () => {};
  #grace: ReturnType<typeof setTimeout> | undefined;

  constructor(host: Host) {
    this.#worker = host.spawn((cause) =>
      // The worker answers with its own errors, so one that escapes it comes from a thread.
      this.end(this.#hasThreads && cause !== EXITED ? THREAD_TRAP : cause),
    );
  }

  async start(threads: number, relaxedSimd: boolean): Promise<void> {
    const started = this.#worker.core.start(threads, relaxedSimd);
    const { control, limitMiB } = await this.#await(started, "Toroscope could not start");
    this.#control = control;
    this.#limitMiB = limitMiB;
    this.#hasThreads = threads > 1;
  }

  async serve(fields: Fields): Promise<RawReply> {
    this.#control?.fill(0);
    const reply = await this.#await(this.#send(fields), "the engine stopped, and has been reset");
    this.#memoryBytes = reply.memoryBytes;
    return reply;
  }

  async #send(fields: Fields): Promise<RawReply> {
    const rest = { ...fields };
    const spare: ArrayBufferLike[] = [];
    for (const [name, value] of Object.entries(fields)) {
      if (typeof value !== "object") continue;
      if (SPARE_BYTES.has(value)) spare.push(value.buffer);
      else if (this.#control && value.length >= LEAST_WRITTEN_BYTES) {
        (await this.#worker.core.room(name, value.length)).set(value);
        rest[name] = undefined;
      }
    }
    return this.#worker.core.serve(transfer(rest, spare));
  }

  /** The core knows that it ran out of memory, but not that the host gave it less than usual. */
  explained(message: string): string {
    return this.#limitMiB < MAX_MEMORY_MIB && message.includes("out of memory")
      ? `${message}: this device grants the engine only ${this.#limitMiB} MiB`
      : message;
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
    await this.#worker.terminate(this.#memoryBytes);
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
      this.trapped = describe(cause).startsWith(TRAP);
      throw plainError(`${failure}: ${this.explained(describe(cause))}`, "engine", cause);
    } finally {
      clearTimeout(this.#grace);
      this.#grace = undefined;
      if (this.alive) this.#worker.setBusy(false);
    }
  }
}
