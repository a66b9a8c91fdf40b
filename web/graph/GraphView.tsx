import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../shell/Icon.js";
import { show, shown } from "../state/work.js";
import { drawing } from "./drawing.js";
import type { Box } from "./layout.js";

/** A wide drawing shrinks to fit, but no further than its text can be read. */
const SMALLEST_FIT = 0.65;

function Shape({ box }: { box: Box }): JSX.Element {
  const { id, x, y, width, height, label, detail } = box;
  const rectangle = (
    <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={id < 0 ? 14 : 6} />
  );
  if (box.isFrame) return <g class={box.parallel ? "frame parallel" : "frame"}>{rectangle}</g>;
  const mark = box.bootstraps ? "bootstrap" : box.parallel ? "parallel" : "";
  const select = (): void => show({ op: Math.max(id, 0) });
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g
      class={`node ${mark}`}
      role="button"
      tabindex={0}
      aria-description={mark}
      aria-pressed={id === shown.op}
      onClick={select}
      onKeyDown={(event) => (event.key === "Enter" || event.key === " ") && select()}
      onDblClick={() => show({ layout: "plain" })}
    >
      {rectangle}
      <text x={x} y={detail ? y - 3 : y + 4}>
        {label}
      </text>
      <text x={x} y={y + 12} class="detail">
        {detail}
      </text>
    </g>
  );
}

export function GraphView(): JSX.Element {
  const zoom = useSignal(1);
  const fit = useSignal(1);
  const canvas = useRef<HTMLDivElement>(null);
  const graph = drawing.value;
  useLayoutEffect(() => {
    const room = canvas.current?.clientWidth ?? 0;
    fit.value = Math.max(SMALLEST_FIT, Math.min(room / (graph?.width || 1), 1));
  }, [graph]);
  useLayoutEffect(() => {
    const node = canvas.current?.querySelector("[aria-pressed=true]");
    node?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [graph, shown.op]);
  if (!graph) return <p class="empty">{drawing.error?.message ?? "Laying out…"}</p>;
  const { width, height, boxes, edges, functions, omitted } = graph;
  const zoomBy = (factor: number) => (): void => {
    zoom.value = Math.max(0.1, Math.min(zoom.value * factor, 3));
  };
  return (
    <div class="listing">
      <div class="graph scrolling" ref={canvas}>
        <svg
          width={width * fit.value * zoom.value}
          height={height * fit.value * zoom.value}
          viewBox={`0 0 ${width} ${height}`}
          aria-label="Data flow"
        >
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {boxes.map((box) => box.isFrame && <Shape key={`frame ${box.id}`} box={box} />)}
          {edges.map(({ from, to, path, routed }) => {
            const weight = [from, to].includes(shown.op) ? "selected" : routed ? "" : "faint";
            return <path key={`${from} ${to}`} d={path} class={`edge ${weight}`} />;
          })}
          {boxes.map((box) => !box.isFrame && <Shape key={box.id} box={box} />)}
        </svg>
      </div>
      <div class="floating">
        {omitted > 0 && <span>{omitted} more not drawn</span>}
        <span class="key bootstrap">bootstrap</span>
        <span class="key parallel">parallel loop</span>
        {functions.length > 1 && (
          <select
            aria-label="Function"
            value={graph.function}
            onChange={(event) => show({ function: event.currentTarget.value })}
          >
            {functions.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <Icon name="minus" label="Zoom out" onClick={zoomBy(0.8)} />
        <Icon name="plus" label="Zoom in" onClick={zoomBy(1.25)} />
      </div>
    </div>
  );
}
