import type { JSX } from "preact";
import type { Inspection } from "toroscope";
import { PipelineEditor } from "../passes/PipelineEditor.js";
import { Icon } from "../shell/Icon.js";
import { diagnosticsOf, otherRecording, recording } from "../state/pipeline.js";
import { show, shown } from "../state/work.js";

function Failure({ whose, of }: { whose: string; of?: Inspection }): JSX.Element | null {
  if (!of || of.succeeded) return null;
  const error = of.diagnostics.find(({ severity }) => severity === "error");
  return (
    <p class="subbar comparison fault">
      {whose} pipeline did not reach its end: {error?.message}
    </p>
  );
}

/** The bar above a comparison of two pipelines, which holds the other one. */
export function Comparison(): JSX.Element {
  return (
    <>
      <div class="subbar comparison">
        <span>
          The end of your pipeline <span class="loss">(−)</span> against that of{" "}
          <span class="gain">(+)</span>
        </span>
        <PipelineEditor
          label="Pipeline to compare with"
          text={shown.otherPipeline}
          source="pipeline"
          diagnostics={diagnosticsOf(otherRecording)}
          onEdit={(otherPipeline) => show({ otherPipeline })}
        />
        <Icon name="close" label="Stop comparing" onClick={() => show({ comparing: false })} />
      </div>
      <Failure whose="Your" of={recording.value} />
      <Failure whose="The other" of={otherRecording.value} />
    </>
  );
}
