/**
 * The browser reports a selection of its own making, as from its menu or a touch, a little late. If
 * the editor redraws before that, it puts its old cursor back, and what is typed replaces nothing.
 */
import { EditorSelection, type SelectionRange } from "@codemirror/state";
import { type EditorView, ViewPlugin } from "@codemirror/view";

/** What the visitor sees selected, whether or not the editor has heard of it. */
export function selectedRange(view: EditorView): SelectionRange {
  const { main } = view.state.selection;
  if (!main.empty || !view.hasFocus) return main;
  // Only Chromium gives a shadow root its own selection.
  const made = (view.root as Partial<Document>).getSelection?.() ?? getSelection();
  const holds = (node: Node | null): node is Node => view.contentDOM.contains(node);
  if (made?.type !== "Range" || !holds(made.anchorNode) || !holds(made.focusNode)) return main;
  return EditorSelection.range(
    view.posAtDOM(made.anchorNode, made.anchorOffset),
    view.posAtDOM(made.focusNode, made.focusOffset),
  );
}

export const keepLateSelection = ViewPlugin.define((view) => ({
  update({ docChanged, selectionSet, state: { doc, selection } }) {
    if (docChanged || selectionSet) return;
    const selected = selectedRange(view);
    if (selected.eq(selection.main)) return;
    // Nothing may be dispatched during an update.
    queueMicrotask(() => {
      if (view.state.doc === doc && view.state.selection.eq(selection))
        view.dispatch({ selection: selected });
    });
  },
}));
