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
  const [noise, budget] = [bitsOf(worstNoise(probe)), bitsOf(probe.budget)];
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

export function Probes({ probes, clear }: { probes: Probe[]; clear: Probe[] }): JSX.Element {
  // A source op becomes several, of which the last holds its result.
  const sourceOps = new Map(clear.map((probe) => [placeKey(probe), probe]));
  const lastAtPlace = new Map(probes.map((probe) => [placeKey(probe), probe]));
  return (
    <table class="probes">
      <thead>
        <tr>
          <th>Op</th>
          <th>Clear</th>
          <th>Decrypted</th>
          <th>Noise</th>
          <th>
            <span class="key used">noise</span> <span class="key room">budget</span>{" "}
            <span class="key message">message</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {probes.slice(0, MAX_ROWS).map((probe) => {
          const source =
            lastAtPlace.get(placeKey(probe)) === probe ? sourceOps.get(placeKey(probe)) : undefined;
          const noise = worstNoise(probe);
          return (
            <tr key={probe.op}>
              <td>
                <code>{(source ?? probe).name}</code>{" "}
                <PlaceLink place={{ ...probe, source: probe.line ? "source" : undefined }} />
              </td>
              <td class="mono">{values(source)}</td>
              <td class="mono">{values(probe)}</td>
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
        })}
      </tbody>
    </table>
  );
}
