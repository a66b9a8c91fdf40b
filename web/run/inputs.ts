/** The inputs are one JSON text, as the API takes them; the form shows it one argument at a time. */
import { formatValues, type Input, type Port, type Signature } from "toroscope";
import { compiler } from "../state/engines.js";
import { resource } from "../state/resource.js";
import { work } from "../state/work.js";

const DYNAMIC_SIZE = 4;
/** Past this a text field is no way to give a tensor. */
const MAX_FILLED_ELEMENTS = 250_000;

function readSignature(): (signal: AbortSignal) => Promise<Signature> {
  const { source, entry } = work;
  const options = { allowUnregisteredDialects: work.allowUnregisteredDialects, entry };
  return async (signal) => (await compiler()).signature(source, { ...options, signal });
}

export const signature = resource(readSignature);

/** The text of each top-level item, so that digits past 2^53 and half-typed values stay as they are. */
function splitInputs(text: string): string[] {
  const inside = text.trim().replace(/^\[|\]$/g, "");
  const items: string[] = [];
  let [depth, start] = [0, 0];
  for (let index = 0; index <= inside.length; index++) {
    const mark = inside[index];
    depth += mark === "[" ? 1 : mark === "]" ? -1 : 0;
    if (index < inside.length && (mark !== "," || depth > 0)) continue;
    items.push(inside.slice(start, index).trim());
    start = index + 1;
  }
  return items;
}

/** A bare `1, 2` gets its brackets, or it would spill into the next argument. */
const enclosed = (item: string): string =>
  splitInputs(`[${item}]`).length > 1 ? `[${item}]` : item;

export const joinInputs = (items: string[]): string => `[${items.map(enclosed).join(", ")}]`;

function filled({ shape, kind }: Port, scalar: () => Input): string {
  const sizes = [...shape.map((size) => size ?? DYNAMIC_SIZE), ...(kind === "complex" ? [2] : [])];
  if (sizes.reduce((count, size) => count * Math.max(size, 1), 1) > MAX_FILLED_ELEMENTS)
    return "[]";
  const tensor = ([size, ...rest]: number[]): Input =>
    size === undefined ? scalar() : Array.from({ length: size }, () => tensor(rest));
  return formatValues(tensor(sizes));
}

export function randomValue(port: Port): string {
  if (port.min === undefined || port.max === undefined) {
    return filled(port, () => Math.round(Math.random() * 2000 - 1000) / 100);
  }
  // A wide clear integer is usually an index, a bound or a factor, and small ones are useful.
  const small = !port.encrypted && port.width > 8;
  const [min, max] = small ? [0n, 3n] : [BigInt(port.min), BigInt(port.max)];
  const choices = Number(max - min + 1n);
  return filled(port, () => min + BigInt(Math.floor(Math.random() * choices)));
}

/** One text for each argument: the user's, or zeros where there is none. */
export function inputFields(ports: Port[], inputs: string): string[] {
  const given = splitInputs(inputs);
  return ports.map((port, i) => given[i] || filled(port, () => 0));
}

/** What a run is given. A source with no signature of its own gets the text as it stands. */
export async function inputText(signal: AbortSignal): Promise<string> {
  const { inputs } = work;
  return readSignature()(signal).then(
    (entry) => joinInputs(inputFields(entry.arguments, inputs)),
    (error: Error) => (signal.aborted ? Promise.reject(error) : inputs),
  );
}
