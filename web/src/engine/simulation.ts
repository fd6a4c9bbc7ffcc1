import type { Run } from "../../generated/engine";
import { asBytes } from "./files";
import { engine } from "./load";
import type {
  Cell,
  Cells,
  Description,
  Link,
  Picture,
  Section,
  SectionOptions,
  Setting,
  SimulationOptions,
  Table,
  TableName,
} from "./types";

/**
 * A running scene. Arrays are copies: those over sites go by `x + width * (y + height * z)`, those over cells by id.
 * Methods throw `InputError` or `RunError`.
 */
export class Simulation {
  readonly #run: Run;

  /** Checks the text of a scene, and places its cells. */
  constructor(scene: string, options?: SimulationOptions);
  /** @internal */
  constructor(run: Run);
  constructor(scene: string | Run, { files, seed, overrides }: SimulationOptions = {}) {
    const { Run } = engine();
    const settings = Object.entries({ ...overrides, ...(seed === undefined ? {} : { seed }) });
    const paths = settings.map(([path]) => path);
    const values = settings.map(([, value]) => String(value));
    this.#run = scene instanceof Run ? scene : new Run(scene, asBytes(files), paths, values);
  }

  /** Goes on from a checkpoint, whether a browser or the command line wrote it. */
  static fromCheckpoint(bytes: Uint8Array): Simulation {
    return new Simulation(engine().Run.fromCheckpoint(bytes));
  }

  /** Computes steps, also past the scene's last. */
  step(steps = 1): void {
    this.#run.step(steps);
  }

  /** The number of steps done. */
  get time(): number {
    return this.#run.time();
  }

  /** Whether the scene's `steps` are done or its `stop` holds. */
  get finished(): boolean {
    return this.#run.finished();
  }

  /** As digits, since a number cannot hold every seed. */
  get seed(): string {
    return this.#run.seed();
  }

  /** A digest of the whole simulated state: the `state_hash` of the command line. */
  stateHash(): string {
    return this.#run.stateHash();
  }

  /** What the scene holds. */
  describe(): Description {
    return JSON.parse(this.#run.describe()) as Description;
  }

  /** The scene, with its seed and every change made since the start. */
  sceneText(): string {
    return this.#run.sceneText();
  }

  /** The input files that the scene reads. */
  files(): Record<string, Uint8Array> {
    return this.#run.files() as Record<string, Uint8Array>;
  }

  /** What in the scene is valid, but almost surely not meant. */
  warnings(): string[] {
    return this.#run.warnings();
  }

  /** The id of each site's cell; 0 is the medium. */
  lattice(): Uint32Array {
    return this.#run.lattice();
  }

  /** Each site's activity. */
  activity(): Uint32Array {
    return this.#run.activity();
  }

  /** A field's concentrations. */
  field(name: string): Float64Array {
    return this.#run.field(name);
  }

  /** The ids of the living cells, or of those of a kind, or of those for which a formula holds. */
  cellIds({ kind, when }: { kind?: string; when?: string } = {}): Uint32Array {
    return this.#run.select(kind, when);
  }

  /** Each cell's id, kind and centre. */
  cells(): Cells {
    return { ids: this.cellIds(), kinds: this.#run.kinds(), centres: this.#run.centres() };
  }

  /** Each cell's value of a parameter (the effective one), a signal or a formula; NaN where it has none. */
  values(name: string): Float64Array {
    return this.#run.values(name);
  }

  /** One living cell's values and compartments. */
  cell(id: number): Cell {
    return JSON.parse(this.#run.cell(id)) as Cell;
  }

  /** Every link between cells, and every anchor. */
  links(): Link[] {
    return JSON.parse(this.#run.links()) as Link[];
  }

  /** A table's present rows. Those of `events` are what has happened in the last step. */
  table(name: TableName): Table {
    return this.#run.table(name) as Table;
  }

  /** The same, as the command line writes it. Leave the header out to add to an earlier step's text. */
  csv(name: TableName, { header = true }: { header?: boolean } = {}): string {
    return this.#run.csv(name, header);
  }

  /** A picture with its legend, as in a run's `frames`. */
  picture(colourBy?: string): Picture {
    return this.#run.picture(colourBy) as Picture;
  }

  /** The same, as the bytes of a PNG file. */
  png(colourBy?: string): Uint8Array<ArrayBuffer> {
    return this.#run.png(colourBy) as Uint8Array<ArrayBuffer>;
  }

  /** The colours of the sites alone, for drawing in your own way. */
  section({ colourBy, background, z }: SectionOptions = {}): Section {
    return this.#run.section(colourBy, background === null ? "" : background, z) as Section;
  }

  /** Changes the scene at a path. A kind's parameter is also set in its living cells. */
  set(path: string, value: Setting): void {
    this.#run.set(path, String(value));
  }

  /** Sets a parameter's base value in the cells with these ids, or in all: one value, or one for each. */
  setParameter(path: string, values: number | ArrayLike<number>, cells: ArrayLike<number> = this.cellIds()): void {
    const each = typeof values === "number" ? new Float64Array(cells.length).fill(values) : Float64Array.from(values);
    this.#run.setParameter(path, Float64Array.from(cells), each);
  }

  /** The bytes of a checkpoint, which `morula resume` also reads. */
  checkpoint(): Uint8Array<ArrayBuffer> {
    return this.#run.checkpoint() as Uint8Array<ArrayBuffer>;
  }

  /** Gives the memory back at once, and not when the garbage is collected. The simulation is of no use afterwards. */
  free(): void {
    this.#run.free();
  }
}
