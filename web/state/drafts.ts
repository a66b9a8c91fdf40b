/** Saved work, in IndexedDB. Each edited document is a draft of its own, so none replaces another. */
import { batch, signal } from "@preact/signals";
import { createStore, del, set, update, values } from "idb-keyval";
import type { LinkState } from "toroscope";
import { alertText } from "./notices.js";
import { currentState, document, load, newId, type Work, wholeWork } from "./work.js";

export interface Draft {
  version: 1;
  id: string;
  title: string;
  savedAt: number;
  state: LinkState;
}

const store = createStore("toroscope", "drafts");
const SET_ASIDE = "toroscope-unwritten ";
const NOT_SAVED = "This browser did not save your work";

/** As this tab last read or wrote them, the latest first. */
export const drafts = signal<Draft[]>([]);

/** The version of the open draft that this tab read or wrote, which `drafts` may have moved past. */
let basis: { id: string; savedAt: number; work: Work } | undefined;

/** Writes that have begun and not ended. */
const unwritten = new Set<Write>();

/** By draft, what the browser has refused to store. This tab holds it, and tries again. */
const refused = new Map<string, Write>();

interface Write {
  draft: Draft;
  /** When each of the versions that it grew from was saved. It may replace any of those. */
  begun: number[];
}

/** Whether the draft is now the stored one. */
async function write({ draft, begun }: Write): Promise<boolean> {
  let displaced: Draft | undefined;
  let kept = draft;
  const replace = (stored?: Draft): Draft => {
    if (!stored || [...begun, draft.savedAt].includes(stored.savedAt)) return draft;
    // If only the view has changed here, that is no reason to displace an edit.
    if (begun.every((time) => time === draft.savedAt)) kept = stored;
    else displaced = { ...stored, id: newId() };
    return kept;
  };
  await update(draft.id, replace, store);
  // Another tab has edited the same draft meanwhile: its version becomes a draft of its own.
  if (displaced) await set(displaced.id, displaced, store);
  return kept === draft;
}

const merged = (writes: Write[]): Write => ({
  ...(writes.at(-1) as Write),
  begun: [...new Set(writes.flatMap(({ begun }) => begun))],
});

async function writeOrHold(next: Write): Promise<void> {
  const { id } = next.draft;
  const withRefused = (): Write => merged([refused.get(id) ?? next, next]);
  unwritten.add(next);
  try {
    const madeGood = (await write(withRefused())) && refused.delete(id);
    if (madeGood && alertText.peek().startsWith(NOT_SAVED)) alertText.value = "";
  } catch (error) {
    if (!refused.has(id)) alertText.value = `${NOT_SAVED} (${error}). Download it, or copy a link.`;
    refused.set(id, withRefused());
  }
  unwritten.delete(next);
}

/** A page that closes abandons its writes to IndexedDB, but may still write to localStorage. */
export function setAsideUnwritten(): void {
  const all = [...refused.values(), ...unwritten];
  for (const [id, writes] of Map.groupBy(all, ({ draft }) => draft.id)) {
    try {
      localStorage.setItem(SET_ASIDE + id, JSON.stringify(merged(writes)));
    } catch {
      // It is full or off, and the user was asked before leaving.
    }
  }
}

async function finishSetAside(): Promise<void> {
  for (const key of Object.keys(localStorage).filter((name) => name.startsWith(SET_ASIDE))) {
    await writeOrHold(JSON.parse(localStorage[key]));
    localStorage.removeItem(key);
  }
}

const readStored = async (): Promise<Draft[]> => values<Draft>(store);

export async function readDrafts(): Promise<void> {
  // Either kind of storage may be off, which the next save reports.
  await finishSetAside().catch(() => {});
  const stored = await readStored().catch(() => []);
  const held = [...refused.values(), ...unwritten].map(({ draft }) => draft);
  const latest = new Map([...stored, ...held].map((draft) => [draft.id, draft]));
  drafts.value = [...latest.values()].sort((a, b) => b.savedAt - a.savedAt);
}

export async function deleteDraft(id: string): Promise<void> {
  refused.delete(id);
  await del(id, store);
  drafts.value = drafts.value.filter((draft) => draft.id !== id);
}

export function loadDraft({ id, title, savedAt, state }: Draft, view = state.view): void {
  batch(() => {
    load({ id, title, edited: true }, { ...state, view });
    basis = { id, savedAt, work: wholeWork.peek() };
  });
}

export async function saveDraft(): Promise<void> {
  const { id, title } = document.peek();
  const work = wholeWork.peek();
  const known = basis?.id === id ? basis : undefined;
  // The time also names the version, so each edit has its own.
  const savedAt =
    known?.work === work ? known.savedAt : Math.max(Date.now(), (known?.savedAt ?? 0) + 1);
  basis = { id, savedAt, work };
  const draft: Draft = { version: 1, id, title, savedAt, state: currentState() };
  drafts.value = [draft, ...drafts.peek().filter((other) => other.id !== id)];
  await writeOrHold({ draft, begun: known ? [known.savedAt] : [] });
}

export const hasNewEdits = (): boolean => basis?.work !== wholeWork.peek();
export const hasUnwritten = (): boolean => unwritten.size > 0;
export const hasRefused = (): boolean => refused.size > 0;
