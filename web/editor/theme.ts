/** The editors live in shadow roots, which the page's style sheets reach only through variables. */
import { EditorView } from "@codemirror/view";

const control = {
  font: "inherit",
  color: "var(--text)",
  background: "var(--surface)",
  border: "1px solid var(--border-strong)",
  borderRadius: "5px",
};

export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", overflow: "auto" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-line": { paddingLeft: "8px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--text)", fontFamily: "var(--sans)" },
  ".cm-panels.cm-panels-top": { borderBottom: "1px solid var(--border)" },
  ".cm-textfield, .cm-button": { ...control, backgroundImage: "none" },
  ".cm-panel.cm-search [name=close]": { color: "var(--text)", fontSize: "18px" },
  ".cm-searchMatch": { background: "var(--match)" },
  ".cm-tooltip": { ...control, fontFamily: "var(--sans)", boxShadow: "var(--shadow)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-diagnostic": { maxWidth: "520px" },
  ".help": { padding: "8px 10px", maxWidth: "460px", lineHeight: "1.45" },
  ".help code": { fontFamily: "var(--mono)" },
  ".help .title": { display: "block", marginBottom: "4px" },

  ".comment": { color: "var(--muted)", fontStyle: "italic" },
  ".op": { color: "var(--syntax-op)" },
  ".keyword": { color: "var(--syntax-op)", fontWeight: "600" },
  ".arrow": { whiteSpace: "pre" },
  ".value": { color: "var(--syntax-value)" },
  ".type": { color: "var(--syntax-type)" },
  ".literal": { color: "var(--syntax-literal)" },

  // A wrapped line goes on below its own start, not at the margin.
  ".cm-lineWrapping :is(.same, .added, .removed)": {
    paddingLeft: "calc(8px + (var(--indent) + 4) * 1ch)",
    textIndent: "calc((var(--indent) + 4) * -1ch)",
  },
  ".added": { background: "var(--added)" },
  ".removed": { background: "var(--removed)" },
  ".added .changed": { background: "var(--added-strong)", borderRadius: "2px" },
  ".removed .changed": { background: "var(--removed-strong)", borderRadius: "2px" },
  ".filler": { background: "var(--sunken)" },
  ".related": { boxShadow: "inset 3px 0 var(--accent-soft)" },
  ".selected": { boxShadow: "inset 3px 0 var(--accent), inset 0 0 0 100vmax var(--accent-wash)" },
});
