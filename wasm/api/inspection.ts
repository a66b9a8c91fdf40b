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
import { counts, names, pipelineFields, printFields, succeeded } from "./requests.js";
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

  function ask<Body, T>(
    fields: Fields,
    call: Abortable,
    read: (reply: Reply<Body>) => T,
  ): Promise<T> {
    const request = { ...fields, inspection };
    return connection.turn(call, async (send) => {
      const reply = await send<Body>(request);
      if (!reply.dropped) return read(succeeded(reply));
      await send(recording);
      return read(succeeded(await send<Body>(request)));
    });
  }

  const query = <Body>(command: string, fields: Fields, call: Abortable): Promise<Body> =>
    ask<Body, Body>({ ...fields, command }, call, ({ body }) => body);

  return {
    ...body,
    diagnostics,
    async view({ stage, step }, call = {}) {
      const printing = printFields({ ...call, stableNames: call.stableNames ?? true });
      const fields = { ...counts({ stage, step, elementLimit: call.elementLimit }), ...printing };
      return ask({ ...fields, command: "view" }, call, ({ attachments }) => {
        const [text, spans] = attachments as [Uint8Array, Uint8Array];
        return { text: connection.host.decode(text), spans: new Uint32Array(spans.slice().buffer) };
      });
    },
    async steps(stage, { signal, first, count } = {}) {
      const fields = counts({ stage, first, count });
      return (await query<{ steps: Step[] }>("steps", fields, { signal })).steps;
    },
    async attempts(stage, { signal, first, count, op } = {}) {
      const fields = counts({ stage, first, count, op });
      return (await query<{ attempts: Attempt[] }>("attempts", fields, { signal })).attempts;
    },
    async ancestry(op, { stage, step } = { stage: 0 }) {
      return await query<Ancestry>("ancestry", counts({ op, stage, step }), {});
    },
    async explain(op, { stage, step }) {
      const fields = counts({ op, stage, step });
      return (await query<{ patterns: Explanation[] }>("explain", fields, {})).patterns;
    },
    async graph({ stage, step }, call = {}) {
      const fields = { ...counts({ stage, step }), ...names({ function: call.function }) };
      return await query<Graph>("graph", fields, call);
    },
    async check(call = {}) {
      const fields = { ...names({ entry: call.entry }), inputs: encodeInputs(call.inputs) };
      const { stages, culprit } = await query<Check>("check", fields, call);
      return { stages: stages.map(withOutputs), culprit: culprit && withOutputs(culprit) };
    },
  };
}
