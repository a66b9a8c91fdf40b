/**
 * When text replaces a selection, Chromium keeps the look of what was there by inline styles, which
 * the content security policy refuses with an error each. So the editor makes that change itself.
 */
import { EditorView } from "@codemirror/view";
import { selectedRange } from "./lateSelection.js";

export const overtyping = EditorView.domEventHandlers({
  beforeinput(event, view) {
    if (event.inputType !== "insertText" || !event.cancelable || event.data === null) return false;
    const { from, to } = selectedRange(view);
    if (from === to) return false;
    const insert = view.state.toText(event.data);
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});
