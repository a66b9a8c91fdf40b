/** Buttons that lead to an op, a rewrite or a place in the text. */
import type { JSX } from "preact";
import type { Moment, OpReference, Place, StepReference } from "toroscope";
import { goTo, passes, reveal } from "../state/pipeline.js";
import { show, shown } from "../state/work.js";

export function OpLink({ op, at }: { op: OpReference; at?: Moment }): JSX.Element {
  return (
    <button
      type="button"
      class="chip"
      aria-pressed={op.id === shown.op}
      title={op.line ? `from line ${op.line}` : undefined}
      onClick={() => (at ? goTo(at, op.id) : show({ op: op.id }))}
    >
      {op.name}
    </button>
  );
}

export function StepLink({ step }: { step: StepReference }): JSX.Element {
  return (
    <span>
      <button type="button" class="link" onClick={() => goTo(step)}>
        {step.pattern}
      </button>{" "}
      <span class="muted">
        in {passes.value[step.stage - 1]?.name}, rewrite {step.step}
      </span>
    </span>
  );
}

export function PlaceLink({ place }: { place?: Place }): JSX.Element | null {
  if (!place?.source) return null;
  return (
    <button type="button" class="link" onClick={() => reveal(place)}>
      {place.source === "source" ? "line" : `${place.source} line`} {place.line}
    </button>
  );
}
