import type { JSX } from "preact";
import { formatValues, type Output, type RunResult } from "toroscope";
import { DiagnosticList } from "../panels/Diagnostics.js";
import { duration, plural } from "../shell/format.js";
import { shown, wholeWork } from "../state/work.js";
import { InputForm } from "./InputForm.js";
import { PlanView } from "./PlanView.js";
import { Probes } from "./Probes.js";
import { type Outcome, outcome, progress, running } from "./run.js";
import { TensorImage } from "./TensorImage.js";
import { Timeline } from "./Timeline.js";

const PHASES = {
  compile: "Compiling",
  keys: "Making keys",
  encrypt: "Encrypting",
  evaluate: "Evaluating",
  decrypt: "Decrypting",
};
const MAX_SHOWN_CHARACTERS = 20_000;

function Progress(): JSX.Element {
  const { phase, done = 0, total = 0 } = progress.value ?? {};
  return (
    <label class="progress">
      {phase ? PHASES[phase] : "Running"}…
      <progress max={total || 1} value={total ? done : undefined} />
    </label>
  );
}

function Values({ title, outputs }: { title: string; outputs: Output[] }): JSX.Element {
  return (
    <>
      <dt>{title}</dt>
      <dd>
        {outputs.map((value, i) => (
          <div key={i} class="result">
            <output aria-label={`${title} result ${i + 1}`}>
              {formatValues(value).slice(0, MAX_SHOWN_CHARACTERS)}
            </output>
            {shown.images && (
              <TensorImage value={value} label={`${title} result ${i + 1} as an image`} />
            )}
          </div>
        ))}
      </dd>
    </>
  );
}

function Summary({ result: { stats }, mode }: { result: RunResult; mode: string }): JSX.Element {
  const keys = stats.keysReused ? "keys reused" : `keys in ${duration(stats.keygenMs)}`;
  return (
    <p class="muted">
      Evaluated in {duration(stats.evalMs)}
      {mode === "encrypted" &&
        ` on ${plural(stats.workersUsed, "worker")}; ${plural(stats.bootstraps, "bootstrap")}; ${keys}`}
      {stats.seeded && mode !== "clear" && "; seeded, so repeatable and not secret"}.
    </p>
  );
}

function Result({ of, result, clear }: Outcome & { result: RunResult }): JSX.Element {
  const { outputs, trace, probes = [], timeline = [], stats } = result;
  const agrees = clear && formatValues(clear.outputs) === formatValues(outputs);
  const title = { encrypted: "Decrypted", simulate: "Simulated", clear: "Clear" }[of.mode];
  return (
    <>
      <dl class="facts-list">
        <Values title={title} outputs={outputs} />
        {clear && <Values title="Clear" outputs={clear.outputs} />}
      </dl>
      {clear && (
        <p class={agrees ? "good" : "fault"}>
          {agrees ? "✓ Equal to the clear result." : "✗ Differs from the clear result."}
        </p>
      )}
      <Summary result={result} mode={of.mode} />
      {trace && <pre class="excerpt">{trace.slice(0, MAX_SHOWN_CHARACTERS)}</pre>}
      <DiagnosticList diagnostics={result.diagnostics} />
      {probes.some(({ samples }) => samples.length > 0) && (
        <details>
          <summary>Values and noise, op by op</summary>
          <Probes probes={probes} clear={clear?.probes ?? (of.mode === "clear" ? probes : [])} />
        </details>
      )}
      {timeline.length > 0 && (
        <details>
          <summary>Workers</summary>
          <Timeline spans={timeline} threads={stats.threads} />
        </details>
      )}
    </>
  );
}

function Latest(): JSX.Element {
  if (running.value) return <Progress />;
  if (!outcome.value) return <p class="muted">Press Run, or Ctrl+Enter.</p>;
  const { result, error } = outcome.value;
  if (result) return <Result {...outcome.value} result={result} />;
  if (error?.name === "AbortError") return <p class="muted">Cancelled.</p>;
  return <DiagnosticList diagnostics={error?.diagnostics ?? []} />;
}

export function RunPanel(): JSX.Element {
  const stale = !running.value && outcome.value && outcome.value.of !== wholeWork.value;
  return (
    <div class="columns run">
      <InputForm />
      <PlanView />
      <section aria-label="Results" aria-live="polite">
        <h3>Results {stale && <span class="badge warning">from before your last change</span>}</h3>
        <Latest />
      </section>
    </div>
  );
}
