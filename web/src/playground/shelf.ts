/** The user's own scenes, which the browser keeps: those that were edited, opened or imported. */

import { createStore, del, entries, get, set } from "idb-keyval";
import type { Recipe } from "./run/recipe";

export interface Work {
  /** What ran last. */
  recipe: Recipe;
  /** The editor's text, if it is ahead of the recipe's. */
  draft?: string;
  /** An import's. */
  notes?: string;
}

/** What the gallery lists, and what a keystroke changes. It is kept apart from the recipe, whose files may be large. */
export interface Label {
  name: string;
  draft?: string;
  savedAt: number;
}

const works = createStore("morula-works", "works");
const labels = createStore("morula-labels", "labels");
/** By id, the recipes that need no writing again. */
const written = new Map<string, WeakRef<Recipe>>();

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("");
}

export async function keep(id: string, { recipe, draft, notes }: Work): Promise<void> {
  const label: Label = { name: recipe.name, draft, savedAt: Date.now() };
  const isWritten = written.get(id)?.deref() === recipe;
  await Promise.all([set(id, label, labels), isWritten || set(id, { recipe, notes }, works)]);
  written.set(id, new WeakRef(recipe));
}

export async function recall(id: string): Promise<Work | undefined> {
  const [work, label] = await Promise.all([get<Work>(id, works), get<Label>(id, labels)]);
  return work && { ...work, draft: label?.draft };
}

export async function forget(id: string): Promise<void> {
  await Promise.all([del(id, works), del(id, labels)]);
}

/** With their ids, and the latest first. */
export async function allLabels(): Promise<[string, Label][]> {
  return (await entries<string, Label>(labels)).sort(([, a], [, b]) => b.savedAt - a.savedAt);
}
