import { EditorView, placeholder } from "@codemirror/view";
import type { ComponentProps, JSX } from "preact";
import { completion, hoverHelp, topicsInPipeline } from "../editor/help.js";
import { TextEditor } from "../editor/TextEditor.js";

const extensions = [
  EditorView.lineWrapping,
  completion(topicsInPipeline),
  hoverHelp(topicsInPipeline),
  placeholder("No passes"),
];

export function PipelineEditor(
  props: Omit<ComponentProps<typeof TextEditor>, "extensions">,
): JSX.Element {
  return (
    <div class="field">
      <TextEditor {...props} extensions={extensions} />
    </div>
  );
}
