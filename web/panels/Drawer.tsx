import type { JSX } from "preact";
import { RunPanel } from "../run/RunPanel.js";
import { Tabs } from "../shell/controls.js";
import { Icon } from "../shell/Icon.js";
import { ancestry, diagnostics } from "../state/pipeline.js";
import { show, shown } from "../state/work.js";
import { OpPanel } from "./OpPanel.js";
import { ProblemsPanel } from "./ProblemsPanel.js";
import { RewritesPanel } from "./RewritesPanel.js";

const PANELS = { run: RunPanel, rewrites: RewritesPanel, op: OpPanel, problems: ProblemsPanel };

export function Drawer(): JSX.Element {
  const Panel = shown.panel === "none" ? undefined : PANELS[shown.panel];
  const [first] = diagnostics.value
    .filter(({ severity }) => severity === "error")
    .concat(diagnostics.value);
  const options = {
    run: (
      <>
        Inputs <span class="wide-only">and results</span>
      </>
    ),
    rewrites: "Rewrites",
    op: <>Ancestry {ancestry.value && <code class="wide-only">{ancestry.value.op.name}</code>}</>,
    problems: (
      <>
        Problems{" "}
        {first && <span class={`badge ${first.severity}`}>{diagnostics.value.length}</span>}
      </>
    ),
  };
  return (
    <section class={`pane drawer ${Panel ? "open" : ""}`} aria-label="Details">
      <div class="toolbar">
        <Tabs
          label="Details"
          value={shown.panel}
          options={options}
          onChange={(panel) => show({ panel })}
        />
        <span class="spacer muted clipped wide-only">{!Panel && first?.message}</span>
        {Panel && (
          <Icon
            name="down"
            label="Hide the details"
            class="wide-only"
            onClick={() => show({ panel: "none" })}
          />
        )}
      </div>
      {Panel && <Panel />}
    </section>
  );
}
