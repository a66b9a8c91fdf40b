import type { Signal } from "@preact/signals";
import type { JSX } from "preact";

interface Props {
  label: string;
  /** The size of the pane that it bounds, in percent of the workspace. */
  share: Signal<number>;
  /** A vertical bar sizes the pane on its left, a horizontal one the pane below. */
  vertical?: boolean;
}

const [LEAST, MOST, KEY_STEP] = [12, 75, 3];
const KEYS: Record<string, number> = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

export function Splitter({ label, share, vertical }: Props): JSX.Element {
  const resize = (percent: number): void => {
    share.value = Math.max(LEAST, Math.min(percent, MOST));
  };
  return (
    <hr
      class={`splitter ${vertical ? "vertical" : "horizontal"}`}
      tabindex={0}
      aria-label={label}
      aria-orientation={vertical ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(share.value)}
      onKeyDown={({ key }) => resize(share.value + KEY_STEP * (KEYS[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const area = currentTarget.parentElement?.getBoundingClientRect();
        if (!area || !currentTarget.hasPointerCapture(pointerId)) return;
        resize(
          100 *
            (vertical ? (clientX - area.left) / area.width : (area.bottom - clientY) / area.height),
        );
      }}
    />
  );
}
