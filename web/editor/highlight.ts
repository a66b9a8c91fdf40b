/** Colours MLIR and PDLL. No token spans lines, so only what is on screen is ever read. */
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

const TOKENS = {
  comment: /\/\/.*/,
  op: /"[A-Za-z_]\w*\.[\w.]+"(?=\s*\()|\b[A-Za-z_]\w*\.[A-Za-z_][\w.]*|\b(?:return|module|call)\b/,
  literal:
    /"(?:[^"\\\n]|\\.)*"|#[\w.]+|\b(?:0x[\da-fA-F]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?|true|false)\b/,
  value: /[%^@][\w$.-]+(?:#\d+)?/,
  type: /![\w.]+|\b(?:tensor|vector|memref|complex|tuple)(?=<)|(?:\b|(?<=[\d?]x))(?:[su]?i\d+|b?f\d+|index)\b/,
  arrow: /->/,
  keyword:
    /\b(?:Pattern|Constraint|Rewrite|Conversion|Override|let|replace|erase|rewrite|with|benefit|legal|illegal|convert|reinstantiate|dismissing|keeping|materialize|apply)\b(?![-=])/,
};

const ANY_TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);
const MARKS = Object.keys(TOKENS).map((name) => Decoration.mark({ class: name }));

function colour(view: EditorView): DecorationSet {
  const marks = view.visibleRanges.flatMap(({ from, to }) =>
    [...view.state.sliceDoc(from, to).matchAll(ANY_TOKEN)].flatMap((match) => {
      const start = from + match.index;
      const mark = MARKS.find((_, group) => match[group + 1] !== undefined);
      return mark?.range(start, start + match[0].length) ?? [];
    }),
  );
  return Decoration.set(marks);
}

/** Decorations of the visible text, made again when it changes or when `isStale` says so. */
export function viewportDecorations(
  decorate: (view: EditorView) => DecorationSet,
  isStale: (update: ViewUpdate) => boolean = () => false,
) {
  return ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update(update: ViewUpdate): void {
        if (update.docChanged || update.viewportChanged || isStale(update)) {
          this.decorations = decorate(update.view);
        }
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

export const highlighting = viewportDecorations(colour);
