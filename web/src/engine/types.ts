/** Input files, each under the name that the scene or model calls it by. */
export type Files = Record<string, string | Uint8Array>;

/** Red, green and blue, from 0 to 255. */
export type Colour = [number, number, number];

/** A value for a path of the scene. A string is RON, so a name needs its quotes: `'"stem"'`. */
export type Setting = number | bigint | boolean | string;

export interface SimulationOptions {
  files?: Files;
  /** In place of the scene's. Without either, one is drawn. */
  seed?: number | bigint | string;
  /** Values to set at paths of the scene before it starts. */
  overrides?: Record<string, Setting>;
}

/** What a scene holds. */
export interface Description {
  /** Sites along x, y and z. In 2D the last is 1. */
  size: [number, number, number];
  dimensions: 2 | 3;
  periodic: [boolean, boolean, boolean];
  hexagonal: boolean;
  steps: number;
  /** A site's side in micrometres, and a step in seconds. */
  units: { site: number; step: number } | null;
  kinds: { name: string; colour: Colour; frozen: boolean }[];
  fields: string[];
  species: string[];
  measures: string[];
  /** How the scene's own frames are coloured, and the field behind them. */
  colourBy: string;
  background: string | null;
  /** Names to colour by. From `kind` to `activity` they are no numbers; `values` takes the others. */
  colourings: string[];
  /** The constants, the temperature and each kind's numbers, as they are now. */
  adjustable: Adjustable[];
}

/** A number that can change during a run: give `set` its path, and what `settingFor` makes of a value. */
export interface Adjustable {
  /** Such as `kinds.stem.act.max`. */
  path: string;
  /** The kind that it belongs to, and its path within that: `stem` and `act.max`. */
  kind: string | null;
  name: string;
  /** That of a constant with units, such as `um^2 / hour`. All else is in sites and steps. */
  unit: string | null;
  value: number;
  /** What is allowed; `null` where there is no bound. */
  least: number | null;
  most: number | null;
  /** A span around the value that suits a slider. */
  slider: { min: number; max: number; step: number };
  help: string;
}

export type TableName =
  "cells" | "populations" | "contacts" | "touching" | "links" | "compartments" | "measures" | "events";

/** The rows that one of a run's CSV files gets at a step. */
export interface Table {
  columns: string[];
  rows: (number | string | null)[][];
}

/** The living cells, by id. */
export interface Cells {
  ids: Uint32Array;
  /** Places in the description's `kinds`. */
  kinds: Uint8Array;
  /** Each one's x, y and z, as in the table `cells`. */
  centres: Float64Array;
}

/** One cell. */
export interface Cell {
  id: number;
  kind: string;
  parent: number | null;
  /** What it senses, and its effective parameters. */
  signals: Record<string, number>;
  parameters: Record<string, number>;
  /** The cell itself, and then its organelles. None in a scene without species. */
  compartments: Compartment[];
}

export interface Compartment {
  name: string;
  /** 0 for the cell, 1 for what lies in it, and so on. */
  depth: number;
  volume: number;
  /** By species. */
  amounts: Record<string, number>;
}

/** A link goes from a cell to another cell, or to a point. */
export interface Link {
  cell: number;
  to: number | [number, number, number];
  strength: number | null;
  /** At rest. */
  length: number | null;
  breaksAt: number | null;
}

/** Red, green, blue and alpha, row by row from the top, ready for `new ImageData(pixels, width)`. */
export interface Picture {
  width: number;
  height: number;
  pixels: Uint8ClampedArray<ArrayBuffer>;
  /** What the colours stand for. */
  legend: LegendEntry[];
}

export type LegendEntry =
  | { name: string; colour: Colour }
  /** The colours are spread evenly between the values at the two ends. */
  | { name: string; colours: Colour[]; ends: [number, number] };

export interface SectionOptions {
  /** One of the description's `colourings`, or a formula. By default the scene's. */
  colourBy?: string;
  /** A field to show in the medium, or `null` for none. By default the scene's. */
  background?: string | null;
  /** In 3D, the plane to show. By default the middle one. */
  z?: number;
}

/** A plane of the lattice with one pixel to a site, in the colours of a run's frames. */
export interface Section extends Picture {
  /** The id of each pixel's cell; 0 is the medium. */
  ids: Uint32Array;
}

/** For PhysiCell, the microns in a site and the minutes in a step. For SBML, the model's time in a step. */
export interface Scale {
  siteSize?: number;
  stepTime?: number;
}

export interface Imported {
  scene: string;
  /** What the scene reads. */
  files: Record<string, Uint8Array>;
  /** What was left out, changed or chosen. */
  notes: string;
}
