/** A run as the fragment of an address, which browsers send to no server. It is JSON, deflated with a checksum. */

import * as v from "valibot";
import { asBytes } from "../engine/files";
import type { Recipe } from "./run/recipe";

/** Browsers take longer addresses, but little that carries a message does. */
const MOST_CHARACTERS = 500_000;
const MOST_BYTES = 32 << 20;

/** A run, and how far it had come. */
export interface Shared {
  recipe: Recipe;
  step: number;
}

const Step = v.pipe(v.number(), v.integer(), v.minValue(0));
const Bytes = v.pipe(v.string(), v.transform(fromBase64));
const Contents = v.object({
  version: v.literal(1),
  step: Step,
  name: v.string(),
  text: v.string(),
  files: v.array(v.tuple([v.string(), Bytes])),
  checkpoint: v.optional(Bytes),
  seed: v.optional(v.string()),
  changes: v.array(v.object({ step: Step, path: v.string(), value: v.number() })),
});

export async function pack({ recipe, step }: Shared): Promise<string> {
  const { checkpoint } = recipe;
  const contents: v.InferInput<typeof Contents> = {
    ...recipe,
    version: 1,
    step,
    // A checkpoint has its scene and files in it.
    text: checkpoint ? "" : recipe.text,
    files: checkpoint ? [] : [...asBytes(recipe.files)].map(([name, bytes]) => [name, toBase64(bytes)]),
    checkpoint: checkpoint && toBase64(checkpoint),
  };
  const json = new Blob([JSON.stringify(contents)]);
  const deflated = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const packed = toBase64(new Uint8Array(await deflated.arrayBuffer()));
  if (packed.length > MOST_CHARACTERS || json.size > MOST_BYTES) {
    throw new Error("With its files it is too large for a link. Download a checkpoint, and send that instead.");
  }
  return packed;
}

export async function unpack(packed: string): Promise<Shared> {
  try {
    const inflated = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
    const json: unknown = await new Response(inflated.pipeThrough(atMost(MOST_BYTES))).json();
    const { step, name, text, files, checkpoint, seed, changes } = v.parse(Contents, json);
    return { step, recipe: { name, text, files: Object.fromEntries(files), checkpoint, seed, changes } };
  } catch (cause) {
    throw new Error("The link is damaged, or was cut short on its way. Ask for it again, and copy all of it.", {
      cause,
    });
  }
}

function atMost(bytes: number): TransformStream<Uint8Array, Uint8Array> {
  let left = bytes;
  return new TransformStream({
    transform(chunk, stream): void {
      left -= chunk.length;
      if (left < 0) throw new Error(`it unpacks to more than ${bytes} bytes`);
      stream.enqueue(chunk);
    },
  });
}

function toBase64(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (character) => character.charCodeAt(0));
}
