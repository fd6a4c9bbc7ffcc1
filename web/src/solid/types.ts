import type { Cut, Surfaces } from "../surfaces";

/** Red, green and blue, from 0 to 255. */
export type ColourOf = (id: number) => readonly [number, number, number];

export interface SolidOptions {
  /** A click on a cell, or beside all of them. */
  onPick(id: number | null): void;
  /** The user wants another cut: answer with `show`, and keep to this cut from now on. */
  onCut(cut: Cut | undefined): void;
}

export interface SolidView {
  show(surfaces: Surfaces, colourOf: ColourOf): void;
  /** Segments, of six numbers each. */
  setLines(tracks: Float32Array, links: Float32Array): void;
  select(id: number | null): void;
  resetView(): void;
  /** A PNG of the view. */
  toBlob(): Promise<Blob>;
  destroy(): void;
}
