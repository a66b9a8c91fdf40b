/**
 * The core holds only the latest few recordings, and none after a reset. Recording is
 * deterministic, so an inspection makes its own again when it finds it gone, and needs no closing.
 */

import type { Connection, Reply } from "./connection.js";
import type {
  Ancestry,
  Answer,
  Attempt,
  Check,
  Explanation,
  Graph,
  Inspection,
  Step,
} from "./inspection-types.js";
import type { Fields } from "./protocol.js";
import { decodeText, pipelineFields, printFields, succeeded } from "./requests.js";
import type { Abortable, Output, PipelineOptions, Source } from "./types.js";
import { decodeOutput, encodeInputs } from "./values.js";

let inspectionCount = 0;

function withOutputs<T extends Answer>(answer: T): T {
  return answer.outputs ? { ...answer, outputs: decodeOutput(answer.outputs) as Output[] } : answer;
}

export async function inspect(
  connection: Connection,
  source: Source,
  options: PipelineOptions,
): Promise<Inspection> {
  const inspection = ++inspectionCount;
  const recording = { command: "inspect", inspection, ...pipelineFields(source, options) };
  const { body, diagnostics } = succeeded(
    await connection.turn(options, (send) =>
      send<Pick<Inspection, "succeeded" | "passes" | "notRun">>(recording),
    ),
  );

  function query<Body>(command: string, fields: Fields, call: Abortable): Promise<Reply<Body>> {
    const request = { ...fields, command, inspection };
    return connection.turn(call, async (send) => {
      const reply = await send<Body>(request);
      if (!reply.dropped) return succeeded(reply);
      await send(recording);
      return succeeded(await send<Body>(request));
    });
  }

  return {
    ...body,
    diagnostics,
    async view({ stage, step }, call = {}) {
      const printing = printFields({ ...call, stableNames: call.stableNames ?? true });
      const fields = { stage, step, elementLimit: call.elementLimit, ...printing };
      const [text, spans] = (await query("view", fields, call)).attachments;
      return { text: decodeText(text), spans: new Uint32Array(spans?.buffer as ArrayBuffer) };
    },
    async steps(stage, { signal, ...window } = {}) {
      return (await query<{ steps: Step[] }>("steps", { stage, ...window }, { signal })).body.steps;
    },
    async attempts(stage, { signal, ...window } = {}) {
      const fields = { stage, ...window };
      return (await query<{ attempts: Attempt[] }>("attempts", fields, { signal })).body.attempts;
    },
    async ancestry(op, { stage, step } = { stage: 0 }) {
      return (await query<Ancestry>("ancestry", { op, stage, step }, {})).body;
    },
    async explain(op, { stage, step }) {
      const fields = { op, stage, step };
      return (await query<{ patterns: Explanation[] }>("explain", fields, {})).body.patterns;
    },
    async graph({ stage, step }, call = {}) {
      return (await query<Graph>("graph", { stage, step, function: call.function }, call)).body;
    },
    async check(call = {}) {
      const fields = { entry: call.entry, inputs: encodeInputs(call.inputs) };
      const { stages, culprit } = (await query<Check>("check", fields, call)).body;
      return { stages: stages.map(withOutputs), culprit: culprit && withOutputs(culprit) };
    },
  };
}
