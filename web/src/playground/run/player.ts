/** Paces a run in its worker, and hands its frames to the page. */

import type { Remote } from "comlink";
import type { Details, Display, Experiment, Frame, Outline } from "./experiment";
import { lastValues, type Change, type Recipe } from "./recipe";
import type { Engine } from "./workers";

export interface Audience {
  display(): Display;
  stepsPerSecond(): number;
  showFrame(frame: Frame): void;
  showDetails(details: Details): void;
  /** The hash is known only while the run stands still. */
  showState(isPlaying: boolean, hash?: string): void;
  /** Settles as `work` does. */
  waitFor<T>(work: Promise<T>): Promise<T>;
  arrive(where: "end" | "goal"): void;
  fail(error: unknown): void;
}

/** In milliseconds. */
const DETAILS_INTERVAL = 200;
/** A run that lags does not hurry to make up more than this many seconds. */
const MOST_ARREARS = 0.25;

const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);

export class Player {
  step: number;
  changes: Change[];
  /** A step at which to pause. */
  goal: number | undefined;
  #isPlaying = false;
  #isClosed = false;
  #isBusy = false;
  #isStale = true;
  #hasMovedSliders = false;
  /** Steps that are owed, with their fraction. */
  #due = 0;
  #clock = 0;
  #detailsShownAt = -Infinity;
  /** Only the latest value of a slider that outruns the worker. */
  readonly #settings = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    readonly experiment: Remote<Experiment>,
    readonly outline: Outline,
    private readonly audience: Audience,
  ) {
    this.step = outline.firstStep;
    this.changes = outline.recipe.changes;
  }

  get isPlaying(): boolean {
    return this.#isPlaying;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** What repeats this run. */
  recipe(): Recipe {
    return { ...this.outline.recipe, changes: this.changes };
  }

  /** The same, except that sliders which the user has moved stay where they are. */
  recipeForRestart(): Recipe {
    if (!this.#hasMovedSliders) return this.recipe();
    const step = this.outline.firstStep;
    const changes = Object.entries(lastValues(this.changes)).map(([path, value]) => ({ step, path, value }));
    return { ...this.outline.recipe, changes };
  }

  play(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#due = 0;
    this.#clock = performance.now();
    this.audience.showState(isPlaying);
    this.refresh();
  }

  stepOnce(): void {
    if (this.#isPlaying) this.play(false);
    this.#due += 1;
    this.refresh();
  }

  set(path: string, value: number): void {
    this.#settings.set(path, value);
    this.refresh();
  }

  /** Shows the run anew. */
  refresh(): void {
    this.#isStale = true;
    if (!this.#isBusy) void this.#work();
  }

  close(): void {
    this.#isClosed = true;
    this.#isPlaying = false;
    this.engine.stop();
  }

  /** The worker computes the next frame while the page draws the last. */
  async #work(): Promise<void> {
    this.#isBusy = true;
    let drawn: Promise<unknown> = Promise.resolve();
    while (!this.#isClosed && (this.#isPlaying || this.#isStale || this.#due >= 1)) {
      const steps = this.#stepsDue();
      if (steps === 0 && !this.#isStale) {
        await nextFrame();
        continue;
      }
      try {
        const show = await this.audience.waitFor(this.#compute(steps));
        await drawn;
        drawn = nextFrame().then(() => this.#isClosed || show());
      } catch (error) {
        this.#isPlaying = false;
        this.#due = 0;
        this.audience.showState(false);
        this.audience.fail(error);
      }
    }
    this.#isBusy = false;
  }

  #stepsDue(): number {
    if (this.#isPlaying) {
      const now = performance.now();
      const rate = this.audience.stepsPerSecond();
      this.#due = Math.min(this.#due + (rate * (now - this.#clock)) / 1000, 1 + rate * MOST_ARREARS);
      this.#clock = now;
    }
    return Math.min(Math.floor(this.#due), (this.goal ?? Infinity) - this.step);
  }

  /** Returns what shows the outcome. */
  async #compute(steps: number): Promise<() => void> {
    const { experiment, audience } = this;
    const wasStale = this.#isStale;
    this.#isStale = false;
    await this.#makeSettings();
    if (steps > 0) await this.#advance(steps);

    const display = audience.display();
    const isStill = !this.#isPlaying;
    const wantsDetails = isStill || wasStale || performance.now() - this.#detailsShownAt > DETAILS_INTERVAL;
    if (wantsDetails) this.#detailsShownAt = performance.now();
    const [frame, details, hash] = await Promise.all([
      experiment.frame(display),
      wantsDetails ? experiment.details(display) : undefined,
      isStill ? experiment.stateHash() : undefined,
    ]);
    return () => {
      audience.showFrame(frame);
      if (details) audience.showDetails(details);
      audience.showState(this.#isPlaying, this.#isPlaying ? undefined : hash);
    };
  }

  async #advance(steps: number): Promise<void> {
    const { step, hasEnded } = await this.experiment.advance(steps);
    this.#due = Math.max(0, this.#due - (step - this.step));
    this.step = step;
    const isAtGoal = step === this.goal;
    if (!isAtGoal && !hasEnded) return;
    this.#isPlaying = false;
    this.#due = 0;
    if (isAtGoal) this.goal = undefined;
    // A run that was shared beyond its end goes on to there.
    if (this.goal === undefined) this.audience.arrive(isAtGoal ? "goal" : "end");
    else this.#isPlaying = true;
  }

  async #makeSettings(): Promise<void> {
    for (const [path, value] of [...this.#settings]) {
      this.#settings.delete(path);
      try {
        const step = await this.experiment.set(path, value);
        this.changes = [...this.changes.filter((change) => change.step <= step), { step, path, value }];
        this.#hasMovedSliders = true;
        this.goal = undefined;
      } catch (error) {
        this.audience.fail(error);
      }
    }
  }
}
