import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

const LONG_SIDE = 128;

function rowLength(value: unknown): number {
  if (!Array.isArray(value)) return 0;
  return Array.isArray(value[0]) ? rowLength(value[0]) : value.length;
}

/** In shades of grey, from the least element in black. Outer axes stack downwards. */
function imageOf(value: unknown): ImageData | undefined {
  const width = rowLength(value);
  if (!width) return undefined;
  const elements = (value as unknown[]).flat(Number.POSITIVE_INFINITY).map(Number);
  const least = elements.reduce((a, b) => Math.min(a, b), 0);
  const span = elements.reduce((a, b) => Math.max(a, b), least) - least || 1;
  const image = new ImageData(width, Math.ceil(elements.length / width) || 1);
  const { data } = image;
  elements.forEach((element, i) => {
    data[4 * i] = data[4 * i + 1] = data[4 * i + 2] = (255 * (element - least)) / span;
    data[4 * i + 3] = 255;
  });
  return image;
}

export function TensorImage(props: { value: unknown; label: string }): JSX.Element | null {
  const canvas = useRef<HTMLCanvasElement>(null);
  const image = useMemo(() => imageOf(props.value), [props.value]);
  useLayoutEffect(() => {
    if (image) canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [image]);
  if (!image) return null;
  const { width, height } = image;
  const onScreen = (side: number): string =>
    `${Math.max((side * LONG_SIDE) / Math.max(width, height), 4)}px`;
  return (
    <canvas
      ref={canvas}
      class="tensor"
      role="img"
      aria-label={props.label}
      width={width}
      height={height}
      style={{ width: onScreen(width), height: onScreen(height) }}
    />
  );
}
