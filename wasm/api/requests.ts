/** Turns a call's checked options into the fields of a request, and a failed reply into an error. */

import type { Reply } from "./connection.js";
import { ToroscopeError } from "./errors.js";
import { checkedSource } from "./options.js";
import type { Fields } from "./protocol.js";
import type { PipelineOptions, PlanOptions, Source } from "./types.js";

// One byte past the core's limit is enough for it to refuse the text by name.
const MOST_SENT = 64 * 2 ** 20 + 1;

const bounded = (text: Source): Source =>
  text.length > MOST_SENT ? text.slice(0, MOST_SENT) : text;

export function pipelineFields(source: Source, options: PipelineOptions): Fields {
  const { pipeline = "fhe-pipeline", patterns = "" } = options;
  return {
    source: bounded(checkedSource(source)),
    pipeline: bounded(pipeline),
    patterns: bounded(patterns),
    allowUnregisteredDialects: options.allowUnregisteredDialects,
    checkPatterns: options.checkPatterns,
  };
}

export function planFields(source: Source, options: PlanOptions): Fields {
  const { mode = "encrypted", entry, seed, keyBudget } = options;
  return { ...pipelineFields(source, options), mode, entry, seed, keyBudget };
}

export function succeeded<Body>(reply: Reply<Body>): Reply<Body> {
  if (!reply.ok) throw new ToroscopeError(reply.diagnostics);
  return reply;
}
