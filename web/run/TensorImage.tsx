import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const LONG_SIDE = 128;

function flatten(value: unknown): number[] {
  return Array.isArray(value) ? value.flat(Number.POSITIVE_INFINITY).map(Number) : [];
}

function rowLength(value: unknown): number {
  if (!Array.isArray(value)) return 0;
  return Array.isArray(value[0]) ? rowLength(value[0]) : value.length;
}

/** A tensor in shades of grey, from its least element in black. Outer axes stack downwards. */
export function TensorImage({
  value,
  label,
}: {
  value: unknown;
  label: string;
}): JSX.Element | null {
  const canvas = useRef<HTMLCanvasElement>(null);
  const elements = flatten(value);
  const width = rowLength(value);
  const height = Math.floor(elements.length / width);
  useLayoutEffect(() => {
    if (!canvas.current) return;
    const least = elements.reduce((a, b) => Math.min(a, b), 0);
    const span = elements.reduce((a, b) => Math.max(a, b), least) - least || 1;
    const image = new ImageData(width, height);
    for (let i = 0; i < width * height; i++) {
      image.data
        .fill((255 * ((elements[i] ?? 0) - least)) / span, 4 * i, 4 * i + 3)
        .fill(255, 4 * i + 3, 4 * i + 4);
    }
    canvas.current.getContext("2d")?.putImageData(image, 0, 0);
  });
  if (!(height > 0)) return null;
  const scale = LONG_SIDE / Math.max(width, height);
  const size = {
    width: `${Math.max(width * scale, 4)}px`,
    height: `${Math.max(height * scale, 4)}px`,
  };
  return (
    <canvas
      ref={canvas}
      class="tensor"
      role="img"
      aria-label={label}
      width={width}
      height={height}
      style={size}
    />
  );
}
