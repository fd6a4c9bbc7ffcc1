import type { Files } from "../../morula";

/** A slider's move, made after `step` steps. */
export interface Change {
  step: number;
  path: string;
  value: number;
}

/** All that fixes a run. */
export interface Recipe {
  name: string;
  text: string;
  files: Files;
  /** Where the run starts, if not at the scene's first step. */
  checkpoint?: Uint8Array;
  /** In place of the scene's. */
  seed?: string;
  /** In the order in which they were made. */
  changes: Change[];
}

export function recipeOf(name: string, text: string, files: Files = {}): Recipe {
  return { name, text, files, changes: [] };
}

/** Where the changes leave each slider. */
export function lastValues(changes: Change[]): Record<string, number> {
  return Object.fromEntries(changes.map(({ path, value }) => [path, value]));
}
