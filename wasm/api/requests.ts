/** Turns a call's options into the fields of a request, and a failed reply into an error. */

import type { Reply } from "./connection.js";
import { plainError, ToroscopeError } from "./errors.js";
import type { Fields } from "./protocol.js";
import type { PipelineOptions, PlanOptions, PrintOptions, Source } from "./types.js";

const MODES = ["encrypted", "simulate", "clear"];
// One byte past the core's limit is enough for it to refuse the text by name.
const MOST_SENT = 64 * 2 ** 20 + 1;

function text(name: string, value: Source): Source {
  if (typeof value !== "string" && !ArrayBuffer.isView(value)) {
    throw plainError(`\`${name}\` must be a string or a Uint8Array`, "option");
  }
  return value.length > MOST_SENT ? value.slice(0, MOST_SENT) : value;
}

export function pipelineFields(source: Source, options: PipelineOptions): Fields {
  return {
    source: text("source", source),
    pipeline: text("pipeline", options.pipeline ?? "fhe-pipeline"),
    patterns: text("patterns", options.patterns ?? ""),
    allowUnregisteredDialects: Boolean(options.allowUnregisteredDialects),
    checkPatterns: Boolean(options.checkPatterns),
  };
}

export function printFields({ generic, locations, stableNames }: PrintOptions): Fields {
  return { generic, locations, stableNames };
}

export function planFields(source: Source, options: PlanOptions): Fields {
  const { mode = "encrypted", entry, seed, keyBudget } = options;
  if (!MODES.includes(mode)) {
    throw plainError(`\`mode\` must be one of ${MODES.join(", ")}, but is ${mode}`, "option");
  }
  if (seed === "") throw plainError("`seed` is empty; leave it out for a random run", "option");
  return { ...pipelineFields(source, options), mode, entry, keyBudget, seed: seed?.toString() };
}

export function succeeded<Body>(reply: Reply<Body>): Reply<Body> {
  if (!reply.ok) throw new ToroscopeError(reply.diagnostics);
  return reply;
}
