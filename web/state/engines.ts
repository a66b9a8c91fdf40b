/** Two engines, so that stepping through passes never waits for an encrypted run. */
import { signal } from "@preact/signals";
import { createToroscope, type EngineOptions, type Reference, type Toroscope } from "toroscope";

function lazily(options: EngineOptions): () => Promise<Toroscope> {
  let engine: Promise<Toroscope> | undefined;
  return () =>
    (engine ??= createToroscope(options).catch((error: unknown) => {
      engine = undefined;
      throw error;
    }));
}

export const compiler = lazily({ threads: 1 });
export const runner = lazily({});

export const reference = signal<Reference>({ dialects: [], passes: [], builtins: [] });

export async function loadReference(): Promise<void> {
  reference.value = await (await compiler()).reference();
}
