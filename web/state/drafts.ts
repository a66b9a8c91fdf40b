/** Saved work, in IndexedDB. Each edited document is a draft of its own, so none replaces another. */
import { batch, signal } from "@preact/signals";
import { createStore, del, get, set, update, values } from "idb-keyval";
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

/** As this tab last read or wrote them, the latest first. */
export const drafts = signal<Draft[]>([]);

/** The version of the open draft that this tab read or wrote, which `drafts` may have moved past. */
let basis: { id: string; savedAt: number; work: Work } | undefined;

/** Writes that have begun and not ended. */
const unwritten = new Set<Write>();

/** `after` is when the version that this one replaces was saved. */
interface Write {
  draft: Draft;
  after?: number;
}

async function write({ draft, after }: Write): Promise<void> {
  let displaced: Draft | undefined;
  const replace = (stored?: Draft): Draft => {
    const isOurs = stored?.savedAt === after || stored?.savedAt === draft.savedAt;
    if (!stored || isOurs) return draft;
    // Only the view has changed here, which is no reason to displace an edit.
    if (draft.savedAt === after) return stored;
    displaced = { ...stored, id: newId() };
    return draft;
  };
  await update(draft.id, replace, store);
  // Another tab has edited the same draft meanwhile: its version becomes a draft of its own.
  if (displaced) await set(displaced.id, displaced, store);
}

/** A page that closes abandons its writes to IndexedDB, but may still write to localStorage. */
export function setAsideUnwritten(): void {
  for (const [id, writes] of Map.groupBy(unwritten, ({ draft }) => draft.id)) {
    const begun = writes.map(({ after }) => after);
    localStorage.setItem(SET_ASIDE + id, JSON.stringify({ draft: writes.at(-1)?.draft, begun }));
  }
}

async function finishSetAside(): Promise<void> {
  for (const key of Object.keys(localStorage).filter((name) => name.startsWith(SET_ASIDE))) {
    const { draft, begun } = JSON.parse(localStorage[key]);
    const stored = (await get<Draft>(draft.id, store))?.savedAt;
    await write({ draft, after: begun.includes(stored) ? stored : begun[0] });
    localStorage.removeItem(key);
  }
}

export async function readDrafts(): Promise<void> {
  // Where storage is off there are none, and `saveDraft` says so.
  const all = await finishSetAside()
    .then(() => values<Draft>(store))
    .catch(() => []);
  drafts.value = all.sort((a, b) => b.savedAt - a.savedAt);
}

export async function deleteDraft(id: string): Promise<void> {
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
  const pending = { draft, after: known?.savedAt };
  drafts.value = [draft, ...drafts.peek().filter((other) => other.id !== id)];
  unwritten.add(pending);
  try {
    await write(pending);
  } catch (error) {
    alertText.value = `This browser did not save your work (${error}). Download it, or copy a link.`;
  }
  unwritten.delete(pending);
}

export const hasUnwritten = (): boolean => unwritten.size > 0;
