/** Saved work, in IndexedDB. Each edited document is a draft of its own, so none replaces another. */
import { signal } from "@preact/signals";
import { createStore, del, update, values } from "idb-keyval";
import type { LinkState } from "toroscope";
import { alertText } from "./notices.js";
import { currentState, document, newId } from "./work.js";

export interface Draft {
  version: 1;
  id: string;
  title: string;
  savedAt: number;
  state: LinkState;
}

const store = createStore("toroscope", "drafts");

/** As this tab last read or wrote them, the latest first. */
export const drafts = signal<Draft[]>([]);

export async function readDrafts(): Promise<void> {
  // Where storage is off there are none, and `saveDraft` says so.
  const all = await (async () => values<Draft>(store))().catch(() => []);
  drafts.value = all.sort((a, b) => b.savedAt - a.savedAt);
}

export async function deleteDraft(id: string): Promise<void> {
  await del(id, store);
  drafts.value = drafts.value.filter((draft) => draft.id !== id);
}

export async function saveDraft(): Promise<void> {
  const { id, title } = document.peek();
  const known = drafts.peek().find((draft) => draft.id === id);
  const draft: Draft = { version: 1, id, title, savedAt: Date.now(), state: currentState() };
  drafts.value = [draft, ...drafts.peek().filter((other) => other !== known)];
  try {
    let displaced: Draft | undefined;
    const replace = (stored?: Draft): Draft => {
      if (stored && stored.savedAt !== known?.savedAt) displaced = { ...stored, id: newId() };
      return draft;
    };
    await update(id, replace, store);
    // Another tab has edited the same draft meanwhile: its version becomes a draft of its own.
    if (displaced) await update(displaced.id, () => displaced, store);
  } catch (error) {
    alertText.value = `This browser did not save your work (${error}). Download it, or copy a link.`;
  }
}
