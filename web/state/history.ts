/**
 * Ties the work to the browser. The address is always a link to what is shown. A history entry also
 * names its document, so that going back changes the view and never undoes an edit.
 */
import { effect, untracked } from "@preact/signals";
import { decodeLink, encodeLink, isLink, type LinkState } from "toroscope";
import { exampleState, examples } from "../examples/index.js";
import {
  type Draft,
  drafts,
  hasNewEdits,
  hasRefused,
  hasUnwritten,
  loadDraft,
  readDrafts,
  saveDraft,
  setAsideUnwritten,
} from "./drafts.js";
import { alertText } from "./notices.js";
import {
  currentState,
  document,
  load,
  newId,
  type Shown,
  show,
  wholeShown,
  wholeWork,
} from "./work.js";

/** Browsers refuse addresses of a few megabytes, and packing takes time. */
const MAX_ADDRESSED_TEXT = 200_000;
const ADDRESS_DELAY_MS = 300;
const SAVE_DELAY_MS = 500;

interface Entry {
  id: string;
  title: string;
  view: Shown;
}

/** Documents of this visit that have no draft. */
const unedited = new Map<string, LinkState>();
let addressTimer: ReturnType<typeof setTimeout> | undefined;
let saveTimer: ReturnType<typeof setTimeout> | undefined;

const isLarge = ({ source, patterns = "", inputs = "" }: LinkState = wholeWork.peek()): boolean =>
  source.length + patterns.length + inputs.length > MAX_ADDRESSED_TEXT;
const currentEntry = (): Entry => ({ ...document.peek(), view: wholeShown.peek() });
export const pageAddress = (): string => location.href.split("#")[0] ?? "";

async function updateAddress(): Promise<void> {
  const timer = addressTimer;
  const fragment = isLarge() ? "" : await encodeLink(currentState());
  if (timer === addressTimer) history.replaceState(currentEntry(), "", pageAddress() + fragment);
}

function flushSave(): void {
  if (saveTimer === undefined) return;
  clearTimeout(saveTimer);
  saveTimer = undefined;
  void saveDraft();
}

function onChange(): void {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(updateAddress, ADDRESS_DELAY_MS);
  if (!document.peek().edited) return;
  // Browsers limit how often an entry may be replaced, but a reload must find the draft at once.
  if (!history.state?.edited) history.replaceState(currentEntry(), "");
  // Writing megabytes again is too much to pay for a change of view.
  if (isLarge() && !hasNewEdits()) return;
  saveTimer ??= setTimeout(flushSave, SAVE_DELAY_MS);
  if (!isLarge()) flushSave();
}

function pushEntry(change: () => void): void {
  flushSave();
  history.replaceState(currentEntry(), "");
  const { id } = document.peek();
  change();
  const isSame = document.peek().id === id;
  // Another document must not stand under this one's link, even for a moment.
  history.pushState(currentEntry(), "", isSame ? null : pageAddress());
  if (!isSame) void updateAddress();
}

/** Like `show`, but Back returns from it. */
export const visit = (change: Partial<Shown>): void => pushEntry(() => show(change));

function loadNew(title: string, state: LinkState, keep = false): void {
  const id = newId();
  // A reload could not have a large one again from the address.
  const edited = keep || isLarge(state);
  if (!edited) unedited.set(id, state);
  load({ id, title, edited }, state);
}

/** `keep` saves it at once, for work that could not be had again from a link or an example. */
export function openDocument(title: string, state: LinkState, keep = false): void {
  pushEntry(() => loadNew(title, state, keep));
}

export const openDraft = (draft: Draft): void => pushEntry(() => loadDraft(draft));

function loadDefault(): void {
  const [draft] = drafts.peek();
  const [example] = examples;
  if (draft) loadDraft(draft);
  else if (example) loadNew(example.title, exampleState(example));
}

async function restore(): Promise<void> {
  flushSave();
  clearTimeout(addressTimer);
  addressTimer = undefined;
  const entry: Entry | null = history.state;
  const draft = drafts.peek().find(({ id }) => id === entry?.id);
  const state = entry && unedited.get(entry.id);
  if (draft) return loadDraft(draft, entry?.view);
  if (state) return load({ ...entry, edited: false }, { ...state, view: entry.view });
  if (!isLink(location.hash)) return loadDefault();
  const { hash } = location;
  const linked = await decodeLink(hash).catch((error: Error) => error);
  // The user has gone elsewhere while it was being unpacked.
  if (location.hash !== hash) return;
  if (linked instanceof Error) {
    alertText.value = `Could not open the link: ${linked.message}.`;
    loadDefault();
  } else {
    loadNew(entry?.title ?? "Shared link", linked);
  }
  history.replaceState(currentEntry(), "");
}

export async function followHistory(): Promise<void> {
  await readDrafts();
  await restore();
  addEventListener("popstate", restore);
  addEventListener("pagehide", () => {
    flushSave();
    setAsideUnwritten();
  });
  // What is too large for localStorage needs a moment more, which only the user can give.
  addEventListener("beforeunload", (event) => {
    flushSave();
    if (hasRefused() || (isLarge() && hasUnwritten())) event.preventDefault();
  });
  effect(() => {
    currentState();
    untracked(onChange);
  });
}
