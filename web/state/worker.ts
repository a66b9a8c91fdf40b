import { wrap } from "comlink";

/**
 * A function that a worker exposes, for one call at a time. The worker stays between calls, and is
 * replaced once it has failed, or has been ended by `signal` in the middle of one.
 */
export function workerFunction<F extends (...words: never[]) => unknown>(spawn: () => Worker) {
  type Words = Parameters<F>;
  type Result = ReturnType<F>;
  let running: { worker: Worker; remote: (...words: Words) => Promise<Result> } | undefined;
  let rejectCall: (cause: unknown) => void = () => {};

  function end(cause: unknown): void {
    running?.worker.terminate();
    running = undefined;
    rejectCall(cause);
  }

  function start(): NonNullable<typeof running> {
    if (running) return running;
    const worker = spawn();
    worker.onerror = () => end(new Error("Part of the page could not be loaded. Reload it."));
    // Kept, since Comlink closes the channel once its proxy is collected.
    running = { worker, remote: wrap<(...words: unknown[]) => never>(worker) };
    return running;
  }

  function call(words: Words, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    const abort = (): void => end(signal?.reason);
    signal?.addEventListener("abort", abort);
    return new Promise<Result>((resolve, reject) => {
      rejectCall = reject;
      start()
        .remote(...words)
        .then(resolve, reject);
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  return { start, call };
}
