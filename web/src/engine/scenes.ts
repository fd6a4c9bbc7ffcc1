import { asBytes } from "./files";
import { engine } from "./load";
import type { Files, Imported, Scale } from "./types";

/** The names of the bundled scenes. */
export function examples(): string[] {
  return engine().examples();
}

/** The text of a bundled scene. */
export function example(name: string): string {
  return engine().example(name);
}

/** Converts another tool's model, as `morula import` does. `name` is that of the main one among `files`. */
export function importModel(name: string, files: Files, scale: Scale = {}): Imported {
  return engine().importModel(name, asBytes(files), scale.siteSize, scale.stepTime) as Imported;
}
