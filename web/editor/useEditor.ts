import { defaultKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { theme } from "./theme.js";

/** Shared by every text view, editable or not. */
export const basics = (label: string): Extension => [
  theme,
  search({ top: true }),
  keymap.of([...searchKeymap, ...defaultKeymap]),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
];

/**
 * A CodeMirror view for the life of a component, and the `ref` of the element to hold it. In a
 * shadow root CodeMirror adopts its style sheet, where it would otherwise add a <style> element
 * that the content security policy forbids.
 */
export function useEditor(): [EditorView, (holder: HTMLElement | null) => void] {
  const [view, attach] = useMemo(() => {
    const host = Object.assign(document.createElement("div"), { className: "code-host" });
    const root = host.attachShadow({ mode: "open" });
    const editor = new EditorView({ root, parent: root });
    return [editor, (holder: HTMLElement | null): void => holder?.append(host)] as const;
  }, []);
  useLayoutEffect(() => () => view.destroy(), [view]);
  return [view, attach];
}
