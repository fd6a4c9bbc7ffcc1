import type { Problem } from "./editor/problem";
import type { Vocabulary } from "./editor/vocabulary";
import { asBytes } from "./engine/files";
import { engine } from "./engine/load";
import type { Files } from "./engine/types";

export type { Problem, Vocabulary };

/** Checks a scene, as `morula check` does. These are its first mistakes or, if it has none, its warnings. */
export function diagnose(text: string, files?: Files): Problem[] {
  return engine().diagnose(text, asBytes(files)) as Problem[];
}

/** Every field, variant, signal and function of scenes, with a line of help. */
export function vocabulary(): Vocabulary {
  return engine().vocabulary() as Vocabulary;
}
