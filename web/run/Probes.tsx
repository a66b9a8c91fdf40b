/** Each op's values, and its measured noise against the budget. */
import type { JSX } from "preact";
import { formatValues, type Probe } from "toroscope";
import { PlaceLink } from "../panels/links.js";

const MAX_ROWS = 200;
const SAMPLES_SHOWN = 6;
/** The plot spans the torus's 64 bits: noise grows from the left towards the budget. */
const TORUS_BITS = 64;

const bitsOf = (fraction: number): number =>
  Math.max(0, TORUS_BITS + Math.log2(Math.abs(fraction)));
const worstNoise = ({ samples }: Probe): number =>
  Math.max(0, ...samples.map(({ noise }) => Math.abs(noise)));
const placeKey = ({ line, column }: Probe): string => `${line}:${column}`;

function values(probe: Probe | undefined): string {
  const shown =
    probe?.samples.slice(0, SAMPLES_SHOWN).map(({ value }) => formatValues(value)) ?? [];
  return shown.join(" ") + ((probe?.samples.length ?? 0) > SAMPLES_SHOWN ? " …" : "");
}

function NoiseBar({ probe }: { probe: Probe }): JSX.Element {
  const [noise, budget] = [bitsOf(worstNoise(probe)), bitsOf(probe.budget ?? 0)];
  return (
    <svg
      class="noise"
      viewBox={`0 0 ${TORUS_BITS} 4`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`noise of ${noise.toFixed(1)} bits against a budget of ${budget.toFixed(0)}`}
    >
      <rect class="room" width={budget} height="4" />
      <rect class="message" x={budget} width={TORUS_BITS - budget} height="4" />
      <rect class={noise < budget ? "used" : "used over"} width={noise} height="4" />
    </svg>
  );
}

/** A source op becomes several, of which the last at the outermost level holds its result. */
function resultProbes(probes: Probe[]): Map<string, Probe> {
  const results = new Map<string, Probe>();
  for (const probe of probes.filter(({ samples }) => samples.length > 0)) {
    const executions = results.get(placeKey(probe))?.executions ?? probe.executions;
    if (probe.executions <= executions) results.set(placeKey(probe), probe);
  }
  return results;
}

function Row({ probe, source }: { probe: Probe; source?: Probe }): JSX.Element {
  const noise = worstNoise(probe);
  return (
    <tr>
      <td>
        <code>{(source ?? probe).name}</code>{" "}
        <PlaceLink place={{ ...probe, source: probe.line ? "source" : undefined }} />
      </td>
      <td class="mono">{values(source)}</td>
      <td class="mono">
        {values(probe)}
        {probe.modulus && ` mod ${probe.modulus}`}
      </td>
      <td>
        {noise ? (
          <>
            2<sup>{Math.log2(noise).toFixed(1)}</sup>
          </>
        ) : (
          "none"
        )}
      </td>
      <td>
        <NoiseBar probe={probe} />
      </td>
    </tr>
  );
}

export function Probes(props: { title: string; probes: Probe[]; clear: Probe[] }): JSX.Element {
  const { title, probes, clear } = props;
  const sourceOps = resultProbes(clear);
  const rows = [...resultProbes(probes)].sort(
    ([, a], [, b]) => a.line - b.line || a.column - b.column,
  );
  return (
    <table class="probes">
      {rows.length > MAX_ROWS && (
        <caption class="muted">
          The first {MAX_ROWS} of {rows.length} ops
        </caption>
      )}
      <thead>
        <tr>
          <th>Op</th>
          <th>Clear</th>
          <th>{title}</th>
          <th>Noise</th>
          <th>
            <span class="key used">noise</span> <span class="key room">budget</span>{" "}
            <span class="key message">message</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MAX_ROWS).map(([place, probe]) => (
          <Row key={place} probe={probe} source={sourceOps.get(place)} />
        ))}
      </tbody>
    </table>
  );
}
