import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { exampleState, examples } from "../examples/index.js";
import { type Draft, deleteDraft, drafts, readDrafts } from "../state/drafts.js";
import { openDocument, openDraft } from "../state/history.js";
import { alertOf } from "../state/notices.js";
import { document } from "../state/work.js";
import { Dialog } from "./controls.js";
import { Icon } from "./Icon.js";

function Card(props: { title: string; text: string; onOpen(): void }): JSX.Element {
  return (
    <button type="button" class="card" onClick={props.onOpen}>
      <strong>{props.title}</strong>
      <span class="muted">{props.text}</span>
    </button>
  );
}

function remove({ id, title }: Draft): void {
  if (confirm(`Delete “${title}” for good?`)) deleteDraft(id).catch(alertOf);
}

export function OpenDialog({ onClose }: { onClose(): void }): JSX.Element {
  useEffect(() => void readDrafts(), []);
  const then = (open: () => void) => (): void => {
    open();
    onClose();
  };
  return (
    <Dialog title="Examples and your work" onClose={onClose}>
      <h3>Your work, saved in this browser</h3>
      <ul class="cards">
        <li>
          <Card
            title="New"
            text="An empty source."
            onOpen={then(() => openDocument("Untitled", { source: "", pipeline: "canonicalize" }))}
          />
        </li>
        {drafts.value.map((draft) => (
          <li key={draft.id}>
            <Card
              title={draft.title}
              text={`Edited ${new Date(draft.savedAt).toLocaleString()}`}
              onOpen={then(() => openDraft(draft))}
            />
            {draft.id !== document.value.id && (
              <Icon name="close" label={`Delete ${draft.title}`} onClick={() => remove(draft)} />
            )}
          </li>
        ))}
      </ul>
      {[...Map.groupBy(examples, ({ group }) => group)].map(([group, members]) => (
        <section key={group}>
          <h3>{group}</h3>
          <ul class="cards">
            {members.map((example) => (
              <li key={example.name}>
                <Card
                  title={example.title}
                  text={example.summary}
                  onOpen={then(() => openDocument(example.title, exampleState(example)))}
                />
              </li>
            ))}
          </ul>
        </section>
      ))}
    </Dialog>
  );
}
