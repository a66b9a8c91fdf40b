/** A link's fragment around any packed bytes, which `encodeLink` might refuse to make. */
export function linkAround(packed) {
  const data = packed.toString("base64url");
  return `#v1.${data.length}.${data}z`;
}
