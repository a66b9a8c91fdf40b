import type { JSX } from "preact";
import type { RunResult } from "toroscope";
import { duration } from "../shell/format.js";

type Span = NonNullable<RunResult["timeline"]>[number];

/** One path, however many spans there are. */
const pathOf = (spans: Span[]): string =>
  spans.map(({ startMs, endMs }) => `M${startMs} 0H${endMs}V1H${startMs}z`).join("");

/** When each worker was busy with the evaluation. */
export function Timeline({ spans, threads }: { spans: Span[]; threads: number }): JSX.Element {
  const start = spans.reduce(
    (first, { startMs }) => Math.min(first, startMs),
    Number.POSITIVE_INFINITY,
  );
  const length = spans.reduce((last, { endMs }) => Math.max(last, endMs), 0) - start;
  return (
    <div class="timeline">
      {Array.from({ length: threads }, (_, worker) => (
        <div key={worker}>
          <span class="muted">worker {worker + 1}</span>
          <svg
            viewBox={`${start} 0 ${length || 1} 1`}
            preserveAspectRatio="none"
            role="img"
            aria-label={`activity of worker ${worker + 1}`}
          >
            <path d={pathOf(spans.filter((span) => span.worker === worker))} />
          </svg>
        </div>
      ))}
      <div class="axis muted">
        <span>0</span>
        <span>{duration(length)}</span>
      </div>
    </div>
  );
}
