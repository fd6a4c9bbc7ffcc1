/** Tracks and links as segments of six numbers: the x, y and z of each end. */

import type { Description, Simulation } from "../../morula";
import { ROW_SPACING } from "../view/geometry";

type Point = number[];

/** Segments on a lattice whose periodic edges they may cross. */
class Segments {
  readonly #periods: number[];
  readonly #numbers: number[] = [];

  constructor({ size, periodic, hexagonal }: Description) {
    this.#periods = size.map((sites, axis) =>
      periodic[axis] ? sites * (hexagonal && axis === 1 ? ROW_SPACING : 1) : 0,
    );
  }

  /** Takes the shortest way. One that crosses an edge is drawn from both of its ends. */
  add(from: Point, to: Point): void {
    const start = this.#inside(from);
    const end = this.#inside(to);
    const jump = this.#periods.map((period, axis) => period && period * Math.round((end[axis] - start[axis]) / period));
    this.#numbers.push(...start, ...end.map((place, axis) => place - jump[axis]));
    if (jump.some(Boolean)) this.#numbers.push(...start.map((place, axis) => place + jump[axis]), ...end);
  }

  toArray(): Float32Array {
    return Float32Array.from(this.#numbers);
  }

  #inside(point: Point): Point {
    return this.#periods.map(
      (period, axis) => point[axis] - (period && period * Math.floor((point[axis] + 0.5) / period)),
    );
  }
}

type Centres = Map<number, Point>;

function centresOf(simulation: Simulation): Centres {
  const { ids, centres } = simulation.cells();
  return new Map(
    Array.from(ids, (id, cell) => [id, [centres[3 * cell], centres[3 * cell + 1], centres[3 * cell + 2]]]),
  );
}

export function linksOf(simulation: Simulation, description: Description): Float32Array {
  const links = simulation.links();
  const segments = new Segments(description);
  const centres: Centres = links.length > 0 ? centresOf(simulation) : new Map();
  for (const { cell, to } of links) {
    const start = centres.get(cell);
    const end = typeof to === "number" ? centres.get(to) : to;
    if (start && end) segments.add(start, end);
  }
  return segments.toArray();
}

const TRACK_POINTS = 100;
/** Those of all cells together. In a crowd, tracks are shorter. */
const MOST_POINTS = 20_000;

/** Where each cell has been during about the last third of the scene's length. */
export class Tracks {
  readonly #simulation: Simulation;
  readonly #description: Description;
  readonly #interval: number;
  #past: Centres[] = [];

  constructor(simulation: Simulation, description: Description) {
    this.#simulation = simulation;
    this.#description = description;
    this.#interval = Math.max(1, Math.round(description.steps / TRACK_POINTS / 3));
    this.#past.push(centresOf(simulation));
  }

  afterStep(): void {
    if (this.#simulation.time % this.#interval !== 0) return;
    const centres = centresOf(this.#simulation);
    const kept = Math.min(TRACK_POINTS, Math.ceil(MOST_POINTS / centres.size));
    this.#past = [...this.#past, centres].slice(-kept);
  }

  /** Of the living cells, with the oldest segments first. */
  segments(): Float32Array {
    const living = centresOf(this.#simulation);
    const moments = [...this.#past, living];
    const segments = new Segments(this.#description);
    for (let moment = 1; moment < moments.length; moment++) {
      for (const [id, start] of moments[moment - 1]) {
        const end = moments[moment].get(id);
        if (end && living.has(id)) segments.add(start, end);
      }
    }
    return segments.toArray();
  }
}
