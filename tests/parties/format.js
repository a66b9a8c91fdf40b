/** docs/formats.md in JavaScript. It shares no code with the core, and must not follow its changes. */
import { createCipheriv } from "node:crypto";

export const [SECRET_KEY, EVALUATION_KEYS, VALUES] = [1, 2, 3];
export const [KEYSWITCH, BOOTSTRAP, PACKING, PAIRED] = [0, 1, 2, 3];
export const HEADER_BYTES = 48;

const word = (number) => BigInt.asUintN(64, number);
const PRIMES = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];

export function xxh64(bytes) {
  const [p1, p2, p3, p4, p5] = PRIMES;
  const rotated = (number, bits) => word((number << bits) | (number >> (64n - bits)));
  const round = (lane, input) => word(rotated(word(lane + input * p2), 31n) * p1);
  const words = new BigUint64Array(new Uint8Array(bytes.subarray(0, bytes.length & ~7)).buffer);
  const striped = words.length & ~3;
  let hash = p5;
  if (striped) {
    const lanes = BigUint64Array.of(p1 + p2, p2, 0n, -p1);
    for (let i = 0; i < striped; i++) lanes[i & 3] = round(lanes[i & 3], words[i]);
    hash = word([1n, 7n, 12n, 18n].reduce((sum, bits, i) => sum + rotated(lanes[i], bits), 0n));
    for (const lane of lanes) hash = word((hash ^ round(0n, lane)) * p1 + p4);
  }
  hash = word(hash + BigInt(bytes.length));
  for (const next of words.subarray(striped))
    hash = word(rotated(hash ^ round(0n, next), 27n) * p1 + p4);
  let rest = Buffer.from(bytes.subarray(words.length * 8));
  if (rest.length >= 4) {
    hash = word(rotated(hash ^ word(BigInt(rest.readUInt32LE()) * p1), 23n) * p2 + p3);
    rest = rest.subarray(4);
  }
  for (const byte of rest) hash = word(rotated(hash ^ word(BigInt(byte) * p5), 11n) * p1);
  hash = word((hash ^ (hash >> 33n)) * p2);
  hash = word((hash ^ (hash >> 29n)) * p3);
  return hash ^ (hash >> 32n);
}

export const u32 = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
const u64 = (number) => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);

/** The first line of a circuit or an interface, and then the text. */
export const sealedText = (noun, text) =>
  `// Toroscope ${noun}, format 1, checksum ${xxh64(Buffer.from(text)).toString(16).padStart(16, "0")}\n${text}`;

export const contentsOf = (file) => Buffer.from(file.subarray(HEADER_BYTES, -8));

/** A file with these contents, for the circuit and the key set of `model`. */
export function sealed(kind, model, contents) {
  const length = u64(HEADER_BYTES + contents.length + 8);
  const magic = Buffer.from("\x89TOROS\r\n", "latin1");
  const bytes = Buffer.concat([magic, u32(1, kind), length, model.subarray(24, 48), contents]);
  return Buffer.concat([bytes, u64(xxh64(bytes))]);
}

function readerOf(file) {
  let rest = contentsOf(file);
  function bytes(length) {
    const taken = rest.subarray(0, length);
    rest = rest.subarray(length);
    return taken;
  }
  const number = () => bytes(4).readUInt32LE();
  return {
    bytes,
    number,
    text: () => bytes(number()).toString(),
    list: (read) => Array.from({ length: number() }, read),
  };
}

function maskStream(seed, index) {
  const cipher = createCipheriv("chacha20", seed, Buffer.concat([u32(0, 5), u64(index)]));
  return (length) => new Uint8Array(cipher.update(Buffer.alloc(length))).buffer;
}

/** Number `index` of those that are packed to so many bits each. */
export function unpacked(bytes, bits, index) {
  const first = Math.floor((index * bits) / 8);
  const digits = Buffer.from(bytes.subarray(first, first + 9))
    .reverse()
    .toString("hex");
  return BigInt.asUintN(bits, BigInt(`0x${digits}`) >> BigInt((index * bits) % 8));
}

/** Numbers of at most 52 bits, which doubles hold exactly. */
function packed(numbers, bits) {
  const bytes = Buffer.alloc((numbers.length * bits) / 8);
  let [at, pending, filled] = [0, 0, 0];
  function put(piece, width) {
    pending |= piece << filled;
    for (filled += width; filled >= 8; filled -= 8, pending >>>= 8) bytes[at++] = pending;
  }
  for (let number of numbers) {
    for (let left = bits; left > 0; left -= 16) {
      const upper = Math.floor(number / 65536);
      put(number - upper * 65536, Math.min(left, 16));
      number = upper;
    }
  }
  return bytes;
}

// --- Secret keys, as a Map from each dimension to the places of its ones.

export function readSecrets(file) {
  const { bytes, number, list } = readerOf(file);
  return new Map(
    list(() => {
      const dimension = number();
      const bits = bytes(Math.ceil(dimension / 8));
      const places = Array.from({ length: dimension }, (_, i) => i);
      return [dimension, places.filter((i) => (bits[i >> 3] >> (i & 7)) & 1)];
    }),
  );
}

export function secretContents(secrets) {
  const keys = [...secrets].flatMap(([dimension, ones]) => {
    const bits = Buffer.alloc(Math.ceil(dimension / 8));
    for (const i of ones) bits[i >> 3] |= 1 << (i & 7);
    return [u32(dimension), bits];
  });
  return Buffer.concat([u32(secrets.size), ...keys]);
}

// --- Arguments and results

/** Each value has its `words`: a number in the clear, or a ciphertext's phase, for each part. */
export function readValues(file, secrets) {
  const { bytes, number, text, list } = readerOf(file);
  const [areResults, entry] = [number(), text()];
  const seed = areResults ? undefined : bytes(32);
  const values = list(() => {
    const [position, type] = [number(), text()];
    const shape = list(() => Number(bytes(8).readBigUInt64LE()));
    const [dimension, parts, bits] = [number(), number(), number()];
    const words = [];
    for (let element = 0; element < shape.reduce((a, b) => a * b, 1); element++) {
      const masks = seed && maskStream(seed, (BigInt(position) << 32n) + BigInt(element));
      for (let part = 0; part < parts; part++) {
        const data = bytes(Math.ceil((((seed ? 0 : dimension) + 1) * bits) / 8));
        const whole = seed && [...new BigUint64Array(masks(8 * dimension)), data.readBigUInt64LE()];
        const at = (i) => (whole ? whole[i] : unpacked(data, bits, i) << BigInt(64 - bits));
        const ones = dimension ? secrets.get(dimension) : [];
        words.push(word(ones.reduce((phase, i) => phase - at(i), at(dimension))));
      }
    }
    return { position, type, shape, bits, words };
  });
  return { entry, seed, values };
}

// --- Evaluation keys

function shapeOf([kind, from, to, k, logSize, levels, baseLog], bits) {
  const size = 2 ** logSize;
  const groups = { [PACKING]: logSize + k, [PAIRED]: 3 * Math.ceil(from / 2) }[kind] ?? from;
  const inputs = { [KEYSWITCH]: 1, [PACKING]: k }[kind] ?? k + 1;
  const groupBytes = (inputs * levels * size * bits) / 8;
  return { kind, from, to, k, logSize, size, levels, baseLog, bits, groups, inputs, groupBytes };
}

export function readKeys(file) {
  const { bytes, number, list } = readerOf(file);
  return list(() => {
    const [parameters, bits, seed] = [list(number), number(), bytes(32)];
    const shape = shapeOf(parameters, bits);
    return { ...shape, parameters, seed, bodies: bytes(shape.groups * shape.groupBytes) };
  });
}

function keyswitchGroup({ from, to, levels, baseLog, bits }, secrets, group, masks) {
  const bit = BigInt(secrets.get(from).includes(group));
  const rows = Array.from({ length: levels }, (_, level) => {
    const mask = new (bits === 32 ? Uint32Array : BigUint64Array)(masks((to * bits) / 8));
    const message = bit << BigInt(bits - (level + 1) * baseLog);
    const body = secrets.get(to).reduce((sum, i) => sum + BigInt(mask[i]), message);
    return u64(word(body)).subarray(0, bits / 8);
  });
  return Buffer.concat(rows);
}

/** What a group of a bootstrap key holds of the input secret, which has these `ones`. */
function factorOf(kind, ones, group) {
  if (kind === BOOTSTRAP) return Number(ones.includes(group));
  const [s, t] = [0, 1].map((i) => Number(ones.includes(2 * Math.floor(group / 3) + i)));
  return [s ^ t, s + t - 1, s - t][group % 3] / 2;
}

/** The message of a ring key's row, as terms `[power of X, coefficient]`. */
function messageOf({ kind, from, k, logSize }, polynomials, secrets, group, input) {
  if (kind !== PACKING) {
    const factor = factorOf(kind, secrets.get(from), group);
    return input < k ? polynomials[input].map((i) => [i, -factor]) : [[0, factor]];
  }
  if (group < logSize) return polynomials[input].map((i) => [i * (2 ** (group + 1) + 1), -1]);
  return polynomials[input].flatMap((i) => polynomials[group - logSize].map((j) => [i + j, 1]));
}

function ringGroup(key, secrets, group, masks) {
  const { to, k, size, levels, baseLog, bits, inputs } = key;
  const modulus = 2 ** bits;
  const polynomials = Array.from({ length: k }, (_, j) =>
    secrets
      .get(to)
      .filter((i) => Math.floor(i / size) === j)
      .map((i) => i % size),
  );
  const rows = Array.from({ length: inputs * levels }, (_, row) => {
    const body = new Float64Array(size);
    // Adds number * X^power, modulo X^N + 1 and the modulus.
    function add(power, number) {
      const sum = body[power & (size - 1)] + (power & size ? -number : number);
      body[power & (size - 1)] = sum < 0 ? sum + modulus : sum >= modulus ? sum - modulus : sum;
    }
    const weight = 2 ** (bits - ((row % levels) + 1) * baseLog);
    for (const [power, coefficient] of messageOf(
      key,
      polynomials,
      secrets,
      group,
      Math.floor(row / levels),
    ))
      add(power, coefficient * weight);
    for (const ones of polynomials) {
      const halves = new Uint32Array(masks(8 * size));
      for (let i = 0; i < size; i++) {
        const top52 = halves[2 * i + 1] * 2 ** 20 + (halves[2 * i] >>> 12);
        const mask = Math.floor(top52 / (2 ** 52 / modulus));
        for (const one of ones) add(i + one, mask);
      }
    }
    return packed(body, bits);
  });
  return Buffer.concat(rows);
}

/** The packed bodies of one group of a key's rows, as they would be without noise. */
export const noiselessGroup = (key, secrets, group) =>
  (key.kind === KEYSWITCH ? keyswitchGroup : ringGroup)(
    key,
    secrets,
    group,
    maskStream(key.seed, group),
  );

/** The contents of a file of keys, each `{ parameters, bits, seed }`, that have no noise. */
export function noiselessKeyContents(keys, secrets) {
  const parts = keys.flatMap(({ parameters, bits, seed }) => {
    const key = { ...shapeOf(parameters, bits), seed };
    const groups = Array.from({ length: key.groups }, (_, i) => noiselessGroup(key, secrets, i));
    return [u32(parameters.length, ...parameters, bits), seed, ...groups];
  });
  return Buffer.concat([u32(keys.length), ...parts]);
}
