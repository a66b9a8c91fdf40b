import { history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic as Marker, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, Place } from "toroscope";
import { revealed } from "../state/notices.js";
import { wordAt } from "./help.js";
import { keepLateSelection } from "./lateSelection.js";
import { overtyping } from "./overtyping.js";
import { basics, useEditor } from "./useEditor.js";

interface Props {
  label: string;
  text: string;
  /** Which of the call's texts this is, for diagnostics and for `reveal`. */
  source?: Place["source"];
  diagnostics?: Diagnostic[];
  /** Read once. */
  extensions: Extension;
  onEdit(text: string): void;
}

export function positionOf(doc: Text, { line, column }: Place): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + Math.max(column, 1) - 1, to);
}

function markerOf(state: EditorState, diagnostic: Diagnostic): Marker {
  const from = positionOf(state.doc, diagnostic);
  const to = Math.min(Math.max(wordAt(state, from).to, from + 1), state.doc.lineAt(from).to);
  const { severity, message } = diagnostic;
  return {
    from,
    to,
    message,
    severity: severity === "error" || severity === "warning" ? severity : "info",
  };
}

/** Shows `text`. When that changes from outside, the old text stays in the undo history. */
export function TextEditor(props: Props): JSX.Element {
  const { label, text, source, diagnostics, extensions } = props;
  const [view, attach] = useEditor();
  const latest = useRef({ text, onEdit: props.onEdit, replacing: false });
  latest.current.onEdit = props.onEdit;

  useLayoutEffect(() => {
    const reportEdits = EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged || latest.current.replacing) return;
      latest.current.text = state.doc.toString();
      latest.current.onEdit(latest.current.text);
    });
    const all = [
      extensions,
      basics(label),
      history(),
      keymap.of(historyKeymap),
      keepLateSelection,
      overtyping,
      reportEdits,
    ];
    view.setState(EditorState.create({ doc: text, extensions: all }));
  }, [view]);

  useLayoutEffect(() => {
    if (text === latest.current.text) return;
    Object.assign(latest.current, { text, replacing: true });
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    latest.current.replacing = false;
  }, [view, text]);

  useLayoutEffect(() => {
    const own = diagnostics?.filter((diagnostic) => diagnostic.source === source) ?? [];
    view.dispatch(
      setDiagnostics(
        view.state,
        own.map((each) => markerOf(view.state, each)),
      ),
    );
  }, [view, source, diagnostics]);

  useSignalEffect(() => {
    const place = revealed.value;
    if (!source || place?.source !== source) return;
    const anchor = positionOf(view.state.doc, place);
    view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    view.focus();
    revealed.value = undefined;
  });

  return <div class="code" ref={attach} />;
}
