/** Turns a call's options into the fields of a request, and a failed reply into an error. */

import type { Reply } from "./connection.js";
import { plainError, ToroscopeError } from "./errors.js";
import type { Fields } from "./protocol.js";
import type { PipelineOptions, PlanOptions, PrintOptions, Source } from "./types.js";

const MODES = ["encrypted", "simulate", "clear"];
// One byte past the core's limit is enough for it to refuse the text by name.
const MOST_SENT = 64 * 2 ** 20 + 1;

const wrongOption = (name: string, kind: string): Error =>
  plainError(`\`${name}\` must be ${kind}`, "option");

function text(name: string, value: Source): Source {
  // Not `instanceof`, which fails across realms such as Jest's.
  const isBytes = ArrayBuffer.isView(value) && value.BYTES_PER_ELEMENT === 1;
  if (typeof value !== "string" && !isBytes) throw wrongOption(name, "a string or a Uint8Array");
  return value.length > MOST_SENT ? value.slice(0, MOST_SENT) : value;
}

/** Checks optional fields of one kind. Plain JavaScript may pass anything; null is as absent. */
const fieldsOf =
  (kind: string, fits: (value: unknown) => boolean) =>
  (given: Fields): Fields => {
    const present = Object.entries(given).filter(([, value]) => value != null);
    for (const [name, value] of present) if (!fits(value)) throw wrongOption(name, kind);
    return Object.fromEntries(present);
  };

export const flags = fieldsOf("true or false", (value) => typeof value === "boolean");
export const names = fieldsOf("a string", (value) => typeof value === "string");
export const counts = fieldsOf(
  "a whole number, 0 or more",
  (value) => Number.isSafeInteger(value) && Number(value) >= 0,
);
const seeds = fieldsOf(
  "a number, a bigint or a string",
  (value) => Number.isFinite(value) || typeof value === "bigint" || typeof value === "string",
);

export function pipelineFields(source: Source, options: PipelineOptions): Fields {
  const { allowUnregisteredDialects, checkPatterns } = options;
  return {
    source: text("source", source),
    pipeline: text("pipeline", options.pipeline ?? "fhe-pipeline"),
    patterns: text("patterns", options.patterns ?? ""),
    ...flags({ allowUnregisteredDialects, checkPatterns }),
  };
}

export function printFields({ generic, locations, stableNames }: PrintOptions): Fields {
  return flags({ generic, locations, stableNames });
}

export function planFields(source: Source, options: PlanOptions): Fields {
  const { mode = "encrypted", entry, seed, keyBudget } = options;
  if (!MODES.includes(mode)) {
    throw wrongOption("mode", `one of ${MODES.join(", ")}, but is ${mode}`);
  }
  if (seed === "") throw plainError("`seed` is empty; leave it out for a random run", "option");
  return {
    ...pipelineFields(source, options),
    mode,
    ...names({ entry }),
    ...counts({ keyBudget }),
    ...seeds({ seed }),
  };
}

export function succeeded<Body>(reply: Reply<Body>): Reply<Body> {
  if (!reply.ok) throw new ToroscopeError(reply.diagnostics);
  return reply;
}
