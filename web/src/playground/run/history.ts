/** What the plots and the tables over time are made of. */

import type { Colour, Description, Simulation } from "../../morula";

export interface Plot {
  steps: number[];
  series: { name: string; colour: Colour | null; values: (number | null)[] }[];
}

interface Quantity {
  series: { name: string; colour: Colour | null }[];
  read(simulation: Simulation): number[];
}

const TABLES = ["populations", "measures"] as const;
export type TableOverTime = (typeof TABLES)[number];

interface Sample {
  step: number;
  /** By the plot's name. */
  values: Map<string, number[]>;
  rows: Record<TableOverTime, string>;
}

/** A scene is sampled about this often from its first step to its last. */
const SAMPLES = 400;
const MOST_SAMPLES = 2000;
const MOST_SPECIES = 8;
const MOST_KINDS_FOR_CONTACTS = 3;
const NO_NUMBERS = ["kind", "cell", "clone", "cluster", "activity"];

export class History {
  readonly #quantities: Map<string, Quantity>;
  readonly #simulation: Simulation;
  #samples: Sample[] = [];
  #interval: number;

  constructor(simulation: Simulation, description: Description) {
    this.#simulation = simulation;
    this.#quantities = quantities(description);
    this.#interval = Math.max(1, Math.ceil(description.steps / SAMPLES));
    this.#samples.push(this.#sample());
  }

  get names(): string[] {
    return [...this.#quantities.keys()];
  }

  afterStep(): void {
    if (this.#simulation.time % this.#interval !== 0) return;
    this.#samples.push(this.#sample());
    if (this.#samples.length > MOST_SAMPLES) {
      this.#interval *= 2;
      this.#samples = this.#samples.filter(({ step }, index) => index === 0 || step % this.#interval === 0);
    }
  }

  plot(name: string): Plot {
    const series = this.#quantities.get(name)?.series ?? [];
    const valuesOf = (index: number): (number | null)[] =>
      this.#samples.map(({ values }) => finite(values.get(name)?.[index]));
    return {
      steps: this.#samples.map(({ step }) => step),
      series: series.map((one, index) => ({ ...one, values: valuesOf(index) })),
    };
  }

  /** With the present step, whether or not it was due. */
  csv(table: TableOverTime): string {
    const present = this.#simulation.csv(table, { header: false });
    const withHeader = this.#simulation.csv(table);
    const earlier = this.#samples.filter(({ step }) => step < this.#simulation.time).map(({ rows }) => rows[table]);
    return [withHeader.slice(0, withHeader.length - present.length), ...earlier, present].join("");
  }

  #sample(): Sample {
    const simulation = this.#simulation;
    const [populations, measures] = TABLES.map((table) => simulation.csv(table, { header: false }));
    const values = new Map([...this.#quantities].map(([name, quantity]) => [name, quantity.read(simulation)]));
    return { step: simulation.time, values, rows: { populations, measures } };
  }
}

function finite(value: number | undefined): number | null {
  return value !== undefined && Number.isFinite(value) ? value : null;
}

function quantities(description: Description): Map<string, Quantity> {
  const { kinds, measures, species, colourBy } = description;
  const all = new Map<string, Quantity>();
  const moving = kinds.filter((kind) => !kind.frozen);
  const ofMoving = (byKind: number[]): number[] => byKind.filter((_, index) => !kinds[index].frozen);

  all.set("Number of cells", {
    series: moving,
    read: (simulation) => ofMoving(simulation.table("populations").rows.map(([, , cells]) => Number(cells))),
  });
  measures.forEach((name, index) => {
    all.set(`Measure: ${name}`, {
      series: [{ name, colour: null }],
      read: (simulation) => [Number(simulation.table("measures").rows[0][index + 1] ?? NaN)],
    });
  });
  const signals = [colourBy, "speed", "volume", ...species.slice(0, MOST_SPECIES).map((name) => `species.${name}`)];
  for (const signal of signals.filter((name) => !NO_NUMBERS.includes(name))) {
    all.set(`Mean ${signal}`, {
      series: moving,
      read: (simulation) => ofMoving(meansByKind(simulation, signal, kinds.length)),
    });
  }
  if (kinds.length <= MOST_KINDS_FOR_CONTACTS) all.set("Contacts", contacts(kinds.map(({ name }) => name)));
  return all;
}

function meansByKind(simulation: Simulation, signal: string, count: number): number[] {
  const { kinds } = simulation.cells();
  const totals = Array.from({ length: count }, () => ({ sum: 0, cells: 0 }));
  simulation.values(signal).forEach((value, cell) => {
    if (!Number.isFinite(value)) return;
    totals[kinds[cell]].sum += value;
    totals[kinds[cell]].cells += 1;
  });
  return totals.map(({ sum, cells }) => sum / cells);
}

function contacts(kinds: string[]): Quantity {
  const owners = ["medium", ...kinds];
  const pairs = owners.flatMap((first, index) =>
    owners.slice(Math.max(index, 1)).map((other) => `${first} – ${other}`),
  );
  return {
    series: pairs.map((name) => ({ name, colour: null })),
    read: (simulation) => simulation.table("contacts").rows.map(([, , , count]) => Number(count)),
  };
}
