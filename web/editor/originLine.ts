/** Marks, in the source, the line that the selected op came from. */
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";
import { effect } from "@preact/signals";
import { ancestry } from "../state/pipeline.js";
import { positionOf } from "./TextEditor.js";

const setLine = StateEffect.define<number | undefined>();

const marked = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes }) {
    const change = effects.find((each) => each.is(setLine));
    if (!change) return marks.map(changes);
    const line = Decoration.line({ class: "selected" });
    return change.value === undefined ? Decoration.none : Decoration.set(line.range(change.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

const follow = ViewPlugin.define((view) => ({
  destroy: effect(() => {
    const op = ancestry.value?.op;
    // A view cannot be changed while it is being updated.
    queueMicrotask(() => {
      const start =
        op?.source === "source" ? positionOf(view.state.doc, { ...op, column: 1 }) : undefined;
      const scroll = start === undefined || view.hasFocus ? [] : [EditorView.scrollIntoView(start)];
      view.dispatch({ effects: [setLine.of(start), ...scroll] });
    });
  }),
}));

export const originLine = [marked, follow];
