/** One run, as it lives in its worker. */

import { InputError, settingFor, Simulation } from "../../morula";
import type { Adjustable, Cell, Colour, Description, Section, Setting, TableName } from "../../morula";
import type { Cut, Surfaces } from "../../surfaces";
import { cellColours, clearMedium, keyOf, tintMedium, type Key } from "./colours";
import { History, type Plot } from "./history";
import { linksOf, Tracks } from "./lines";
import { lastValues, type Change, type Recipe } from "./recipe";

/** Every frame copies the lattice several times. */
const MOST_SITES = 2 ** 24;
/** The least time, in milliseconds, that steps get between two frames. */
const SLICE = 24;

/** What is known once a run has started. */
export interface Outline {
  /** With the seed that was drawn, and the scene that a checkpoint held. */
  recipe: Recipe;
  description: Description;
  seed: string;
  firstStep: number;
  warnings: string[];
  plots: string[];
  tables: TableName[];
}

/** What the page wants to see. */
export interface Display {
  colourBy: string;
  field: string | null;
  tracks: boolean;
  /** The plane to show, or `null` for surfaces. */
  z: number | null;
  cut?: Cut;
  selected: number | null;
  plot: string;
}

export interface Frame {
  step: number;
  cells: number;
  tissue: Section | { surfaces: Surfaces; colours: Map<number, Colour> };
  legend: Key[];
  tracks: Float32Array;
  links: Float32Array;
}

/** What is worth updating only a few times a second. */
export interface Details {
  plot: Plot;
  adjustable: Adjustable[];
  selected: number | null;
  /** The selected one, while it lives. */
  cell: Cell | null;
}

export class Experiment {
  readonly #simulation: Simulation;
  readonly #description: Description;
  readonly #history: History;
  readonly #tracks: Tracks;
  readonly #outline: Outline;
  /** The recipe's changes that are still to come, with the next one last. */
  #coming: Change[];
  #frameCost = 0;

  constructor(recipe: Recipe) {
    const { checkpoint, text, files, seed } = recipe;
    const simulation = checkpoint ? Simulation.fromCheckpoint(checkpoint) : new Simulation(text, { files, seed });
    const description = simulation.describe();
    checkSize(description);
    this.#simulation = simulation;
    this.#description = description;
    this.#history = new History(simulation, description);
    this.#tracks = new Tracks(simulation, description);
    this.#outline = {
      recipe: checkpoint
        ? { ...recipe, text: simulation.sceneText(), files: simulation.files() }
        : { ...recipe, seed: simulation.seed },
      description,
      seed: simulation.seed,
      firstStep: simulation.time,
      warnings: simulation.warnings(),
      plots: this.#history.names,
      tables: tablesOf(description),
    };
    this.#coming = recipe.changes.toReversed();
    this.#makeDueChanges();
  }

  outline(): Outline {
    return this.#outline;
  }

  /** Computes up to this many steps: fewer if they are slow, or if the scene ends. */
  advance(steps: number): { step: number; hasEnded: boolean } {
    const simulation = this.#simulation;
    const deadline = performance.now() + Math.max(SLICE, 2 * this.#frameCost);
    const hadEnded = simulation.finished;
    let hasEnded = false;
    for (let taken = 0; taken < steps && !hasEnded && (taken === 0 || performance.now() < deadline); taken++) {
      simulation.step();
      this.#history.afterStep();
      this.#tracks.afterStep();
      this.#makeDueChanges();
      hasEnded = simulation.finished && !hadEnded;
    }
    return { step: simulation.time, hasEnded };
  }

  /** Returns the step at which it was made. A replay goes its own way from there. */
  set(path: string, value: number): number {
    this.#simulation.set(path, this.#setting(path, value));
    this.#coming = [];
    return this.#simulation.time;
  }

  frame({ colourBy, field, tracks, z, cut }: Display): Frame {
    const began = performance.now();
    const simulation = this.#simulation;
    const section = simulation.section({ colourBy, background: null, z: z ?? 0 });
    const legend = section.legend.map(keyOf);
    let tissue: Frame["tissue"] = section;
    if (z === null) {
      const colours = cellColours(simulation, this.#description, colourBy, section.legend);
      tissue = { surfaces: simulation.surfaces(cut), colours };
    } else if (field === null) {
      clearMedium(section);
    } else {
      legend.push(tintMedium(section, field, simulation.field(field), z));
    }
    const hasLines = z === null || this.#description.dimensions === 2;
    const frame = {
      step: simulation.time,
      cells: simulation.cellIds().length,
      tissue,
      legend,
      tracks: hasLines && tracks ? this.#tracks.segments() : new Float32Array(),
      links: hasLines ? linksOf(simulation, this.#description) : new Float32Array(),
    };
    this.#frameCost = performance.now() - began;
    return frame;
  }

  details({ plot, selected }: Display): Details {
    const isAlive = selected !== null && this.#simulation.cellIds().includes(selected);
    return {
      plot: this.#history.plot(plot),
      adjustable: this.#simulation.describe().adjustable,
      selected,
      cell: isAlive ? this.#simulation.cell(selected) : null,
    };
  }

  /** Throws if the cells cannot be coloured by this. */
  checkColouring(colourBy: string): void {
    this.#simulation.section({ colourBy });
  }

  /** The living cell after this one or, with a `direction` of -1, before it. */
  cellBeside(id: number | null, direction: number): number | null {
    const ids = this.#simulation.cellIds();
    const index = ids.indexOf(id ?? 0);
    return ids.at(index < 0 ? 0 : (index + direction) % ids.length) ?? null;
  }

  stateHash(): string {
    return this.#simulation.stateHash();
  }

  checkpoint(): Uint8Array<ArrayBuffer> {
    return this.#simulation.checkpoint();
  }

  csv(table: TableName): string {
    return table === "populations" || table === "measures" ? this.#history.csv(table) : this.#simulation.csv(table);
  }

  /** The scene with its seed, and with the values at which these changes leave the sliders. */
  sceneWith(changes: Change[]): string {
    const { recipe, seed } = this.#outline;
    const settings = Object.entries(lastValues(changes)).map(([path, value]) => [path, this.#setting(path, value)]);
    const start = new Simulation(recipe.text, { files: recipe.files, seed, overrides: Object.fromEntries(settings) });
    const text = start.sceneText();
    start.free();
    return text;
  }

  #makeDueChanges(): void {
    for (let next = this.#coming.at(-1); next && next.step <= this.#simulation.time; next = this.#coming.at(-1)) {
      this.#coming.pop();
      this.#simulation.set(next.path, this.#setting(next.path, next.value));
    }
  }

  #setting(path: string, value: number): Setting {
    return settingFor(this.#description.adjustable.find((number) => number.path === path) ?? { unit: null }, value);
  }
}

function checkSize({ size }: Description): void {
  const sites = size[0] * size[1] * size[2];
  if (sites <= MOST_SITES) return;
  const [has, most] = [sites, MOST_SITES].map((count) => count.toLocaleString("en"));
  throw new InputError(
    `the lattice is too large for the playground: it has ${has} sites, and the limit is ${most}. ` +
      "Make it smaller, or run it with the command line",
  );
}

function tablesOf({ measures, species }: Description): TableName[] {
  const tables: TableName[] = ["populations", "measures", "cells", "contacts", "links", "compartments"];
  return tables.filter(
    (name) => (name !== "measures" || measures.length) && (name !== "compartments" || species.length),
  );
}
