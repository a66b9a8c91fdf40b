import { effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import { type Answer, type Check, formatValues, type Inspection } from "toroscope";
import { inputText } from "../run/inputs.js";
import { shortened } from "../shell/format.js";
import { diagnostics, goTo, passes, recording } from "../state/pipeline.js";
import { wholeWork, work } from "../state/work.js";
import { DiagnosticList } from "./Diagnostics.js";
import { StepLink } from "./links.js";

const latest = signal<{ running?: AbortController; check?: Check; error?: Error }>({});

// A verdict holds for one program and its inputs, and a check keeps the next compile waiting.
effect(() => {
  void wholeWork.value;
  latest.peek().running?.abort();
  latest.value = {};
});

async function checkPasses(of: Inspection): Promise<void> {
  const running = new AbortController();
  latest.value = { running };
  try {
    const { signal } = running;
    const options = { entry: work.entry, inputs: await inputText(signal), signal };
    latest.value = { check: await of.check(options) };
  } catch (error) {
    latest.value = running.signal.aborted ? {} : { error: error as Error };
  }
}

const answerText = ({ outputs, message = "" }: Answer): string =>
  outputs ? shortened(formatValues(outputs), 300) : message;

function Verdict({ check: { culprit, stages } }: { check: Check }): JSX.Element {
  const first = stages.find(({ verdict }) => verdict === "same");
  const ran = stages.filter(({ verdict }) => verdict === "same").length;
  if (!first) return <p class="fault">No stage runs: {stages[0]?.message}</p>;
  if (!culprit && ran === 1) return <p>Only one stage can run, so there is nothing to compare.</p>;
  if (!culprit) return <p class="good">The same answer at all {ran} stages that can run.</p>;
  return (
    <p class="verdict">
      <span class="badge error">wrong</span> The first rewrite that changes the answer is{" "}
      <StepLink step={culprit} />
      {culprit.suspects > 1 &&
        `, or one of the ${culprit.suspects - 1} before it, between which the IR cannot run`}
      . It gives <code>{answerText(culprit)}</code> instead of <code>{answerText(first)}</code>.
    </p>
  );
}

function CheckPasses(): JSX.Element {
  const inspection = recording.value;
  const { running, check, error } = latest.value;
  return (
    <section>
      <h3>Do the passes keep the answer?</h3>
      <p class="row">
        <button
          type="button"
          disabled={!inspection || recording.loading}
          onClick={() => (running ? running.abort() : inspection && checkPasses(inspection))}
        >
          {running ? "Cancel the check" : "Check passes"}
        </button>
        <span class="muted">
          Runs your inputs after every pass, then bisects to the rewrite at fault.
        </span>
      </p>
      {error && <p class="fault">{error.message}</p>}
      {check && <Verdict check={check} />}
      <ol class="verdicts">
        {check?.stages.map((answer, stage) => (
          <li key={stage}>
            <button
              type="button"
              class={`chip ${answer.verdict}`}
              title={answerText(answer)}
              onClick={() => goTo({ stage })}
            >
              {{ same: "✓", differs: "✗", "cannot-run": "–" }[answer.verdict]}{" "}
              {passes.value[stage - 1]?.name ?? "source"}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function ProblemsPanel(): JSX.Element {
  return (
    <div class="columns">
      <section>
        <h3>Errors and warnings</h3>
        {diagnostics.value.length ? (
          <DiagnosticList diagnostics={diagnostics.value} />
        ) : (
          <p class="muted">
            None. Lost attributes, surviving casts and rewrite cycles would show here.
          </p>
        )}
      </section>
      <CheckPasses />
    </div>
  );
}
