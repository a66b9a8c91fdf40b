/** The selected op: what it is, where it came from, what it became, and what was tried on it. */
import type { JSX } from "preact";
import type { Descent } from "toroscope";
import { irTopics } from "../editor/help.js";
import { ancestry, pass, recording, stage } from "../state/pipeline.js";
import { resource } from "../state/resource.js";
import { shown } from "../state/work.js";
import { AttemptTree } from "./AttemptTree.js";
import { OpLink, PlaceLink, StepLink } from "./links.js";

const MAX_REWRITES = 40;

const attempts = resource(() => {
  const [inspection, at, op] = [recording.value, stage.value, shown.op];
  return inspection && at && op ? () => inspection.attempts(at, { op }) : undefined;
});

function Lineage({ descents, end }: { descents: Descent[]; end: "from" | "to" }): JSX.Element {
  const byRewrite = Map.groupBy(descents, ({ stage, step }) => `${stage} ${step}`);
  return (
    <ol class="lineage">
      {[...byRewrite].slice(0, MAX_REWRITES).map(([key, group]) => (
        <li key={key}>
          {[...new Map(group.map((descent) => [descent[end].id, descent])).values()].map(
            (descent) => (
              <OpLink key={descent[end].id} op={descent[end]} at={descent} />
            ),
          )}
          {group[0] && (
            <div>
              by <StepLink step={group[0]} />
            </div>
          )}
        </li>
      ))}
    </ol>
  );
}

export function OpPanel(): JSX.Element {
  if (!ancestry.value) {
    return (
      <p class="empty">Click an op in the IR to see where it came from and what it becomes.</p>
    );
  }
  const { op, created, erased, origins, heirs } = ancestry.value;
  const topic = irTopics.value.find(({ name }) => name === op.name);
  return (
    <div class="columns three">
      <section>
        <h3>
          <code>{op.name}</code> <PlaceLink place={op} />
        </h3>
        <p>{topic?.doc ?? "An op of an unregistered dialect."}</p>
        <p class="muted">
          <code>{topic?.signature}</code>
        </p>
        {attempts.value && attempts.value.length > 0 && (
          <>
            <h3>Tried on it in {pass.value?.name}</h3>
            <AttemptTree attempts={attempts.value} />
          </>
        )}
      </section>
      <section aria-label="Came from">
        <h3>Came from</h3>
        {origins.length === 0 && <p>{created ? <StepLink step={created} /> : "The source."}</p>}
        <Lineage descents={origins} end="from" />
      </section>
      <section aria-label="Became">
        <h3>Became</h3>
        {heirs.length === 0 && (
          <p>
            {erased ? (
              <>
                Nothing: erased by <StepLink step={erased} />
              </>
            ) : (
              "It stays to the end."
            )}
          </p>
        )}
        <Lineage descents={heirs} end="to" />
      </section>
    </div>
  );
}
