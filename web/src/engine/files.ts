import type { Files } from "./types";

/** Files as the engine takes them. */
export function asBytes(files: Files = {}): Map<string, Uint8Array> {
  const encode = (content: string | Uint8Array): Uint8Array =>
    typeof content === "string" ? new TextEncoder().encode(content) : content;
  return new Map(Object.entries(files).map(([name, content]) => [name, encode(content)]));
}
