import type { JSX } from "preact";
import { drawing } from "../graph/drawing.js";
import { GraphView } from "../graph/GraphView.js";
import { DiagnosticList } from "../panels/Diagnostics.js";
import { Choice } from "../shell/controls.js";
import { download } from "../shell/files.js";
import { Icon } from "../shell/Icon.js";
import { reference } from "../state/engines.js";
import { openDocument } from "../state/history.js";
import { alertOf } from "../state/notices.js";
import {
  diagnostics,
  moment,
  otherRecording,
  pass,
  passes,
  recording,
  stage,
} from "../state/pipeline.js";
import { currentState, document, show, shown } from "../state/work.js";
import { Comparison } from "./Comparison.js";
import { ListingView } from "./ListingView.js";
import { listing } from "./listing.js";
import { Stepper } from "./Stepper.js";

const LAYOUTS = { unified: "Unified", split: "Side by side", plain: "After", graph: "Graph" };

const stageText = async (): Promise<string> =>
  (await recording.value?.view(moment.value))?.text ?? "";

async function downloadStage(): Promise<void> {
  download(`${stage.value}-${pass.value?.name ?? "source"}.mlir`, await stageText());
}

async function startFromHere(): Promise<void> {
  const unfinished = moment.value.step !== undefined || pass.value?.failed;
  const rest = passes.value
    .slice(stage.value - (unfinished ? 1 : 0))
    .map(({ pipeline }) => pipeline);
  const pipeline = [...rest, ...(recording.value?.notRun ?? [])].join(",");
  const title = `${document.value.title}, from ${pass.value?.name ?? "the source"}`;
  openDocument(title, {
    ...currentState(),
    source: await stageText(),
    pipeline,
    view: { stage: 1 },
  });
}

function Body(): JSX.Element {
  if (recording.error) {
    const stopped = diagnostics.value[0]?.code === "engine";
    return (
      <div class="padded scrolling">
        <p class="lead">
          {stopped ? "The compiler is not running." : "The source cannot be read yet."}
        </p>
        <DiagnosticList diagnostics={diagnostics.value} />
      </div>
    );
  }
  if (shown.layout === "graph" && !shown.comparing) return <GraphView />;
  if (listing.value) return <ListingView listing={listing.value} />;
  return <p class="empty">{listing.error?.message ?? "Compiling…"}</p>;
}

export function IrPane(): JSX.Element {
  const doc = reference.value.passes.find(({ name }) => name === pass.value?.name)?.doc;
  const title = shown.comparing ? "Two pipelines" : (pass.value?.name ?? "Source, as parsed");
  const busy = [recording, otherRecording, listing, drawing].some(({ loading }) => loading);
  return (
    <section class="pane ir-pane" aria-label="IR" aria-busy={busy}>
      <div class="toolbar">
        <h2 title={doc}>{title}</h2>
        {pass.value?.failed && !shown.comparing && <span class="badge error">failed here</span>}
        <span class="spacer" />
        <Choice
          label="Layout"
          value={shown.layout}
          options={LAYOUTS}
          onChange={(layout) => show({ layout })}
        />
        <Icon
          name="restart"
          label="Start again from this stage"
          disabled={!recording.value}
          onClick={() => startFromHere().catch(alertOf)}
        />
        <Icon
          name="download"
          label="Download this stage"
          disabled={!recording.value}
          onClick={() => downloadStage().catch(alertOf)}
        />
      </div>
      {shown.comparing ? <Comparison /> : pass.value && <Stepper pass={pass.value} doc={doc} />}
      <Body />
    </section>
  );
}
