/** Go to definition, by F12 or by a click with Ctrl or Cmd. */
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { wordAt } from "./help.js";

/** What surrounds a name where it is defined, as lookarounds. */
function definitionPattern(name: string): RegExp {
  const word = `${name.replace(/\W/g, "\\$&")}(?![\\w$.-])`;
  const forms: Record<string, string> = {
    "%": `${word}(?=(?::\\d+)?(?:, *%[\\w$.-]+(?::\\d+)?)* *=|: )|(?<=\\b(?:forall|parallel) \\([^)]*)${word}`,
    "@": `(?<=\\b(?:func|module|private|public|nested) +)${word}`,
    "^": `(?<=^[ \\t]*)${word}`,
  };
  const other = `(?<=\\b(?:let|Pattern|Constraint|Rewrite|Conversion) +)${word}|${word}(?= *[=:])`;
  return new RegExp(forms[name.charAt(0)] ?? other, "gm");
}

function goToDefinition(view: EditorView, position: number): boolean {
  const { from, text } = wordAt(view.state, position);
  if (!text) return false;
  const found = [...view.state.doc.toString().matchAll(definitionPattern(text))];
  // Functions reuse each other's names, so the nearest one above is meant; blocks usually follow.
  const above = found.findLast(({ index }) => index <= from);
  const below = found.find(({ index }) => index > from);
  const anchor = (text.startsWith("^") ? (below ?? above) : (above ?? below))?.index;
  if (anchor === undefined) return false;
  view.dispatch({ selection: { anchor, head: anchor + text.length }, scrollIntoView: true });
  view.focus();
  return true;
}

export const definitions: Extension = [
  keymap.of([{ key: "F12", run: (view) => goToDefinition(view, view.state.selection.main.head) }]),
  EditorView.domEventHandlers({
    mousedown(event, view) {
      const position = view.posAtCoords(event);
      return (
        (event.ctrlKey || event.metaKey) && position !== null && goToDefinition(view, position)
      );
    },
  }),
];
