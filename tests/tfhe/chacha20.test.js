import { execFileSync } from "node:child_process";
import { createCipheriv } from "node:crypto";
import fc from "fast-check";

function nodeStream(key, purpose, index, length) {
  // OpenSSL's IV is the block counter and then the nonce.
  const iv = Buffer.alloc(16);
  iv.writeUInt32LE(purpose, 4);
  iv.writeBigUInt64LE(index, 8);
  return createCipheriv("chacha20", key, iv).update(Buffer.alloc(length)).toString("hex");
}

test("random streams are Node's ChaCha20, in whatever pieces they are drawn", () => {
  const property = fc.property(
    fc.uint8Array({ minLength: 32, maxLength: 32 }),
    fc.nat(4),
    fc.bigInt(0n, 2n ** 64n - 1n),
    fc.array(fc.oneof(fc.nat(2000), fc.constantFrom(64, 256, 512)), { minLength: 1 }),
    (key, purpose, index, lengths) => {
      const fields = [Buffer.from(key).toString("hex"), purpose, index, ...lengths].map(String);
      const ours = execFileSync("build/asan/bin/tfhe_stream", fields, { encoding: "utf8" });
      const total = lengths.reduce((sum, length) => sum + length);
      expect(ours).toBe(nodeStream(key, purpose, index, total));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});
