/** The bar under the tissue: play, step, restart, the clock, speed and seed; and the way out of a step that never ends. */

import type { Description } from "../morula";
import { find } from "./dom";
import { counted, timeUnit } from "./format";
import type { Frame, Outline } from "./run/experiment";

export interface TransportEvents {
  onPlay(): void;
  onStep(): void;
  onRestart(): void;
  onSeed(seed: string): void;
  onStop(): void;
}

/** In steps a second. */
const SPEEDS = [3, 10, 30, 60, 100, 200, 400, 1000];
const FASTEST = 1e6;
/** At its first speed, a scene lasts up to about this many seconds. */
const USUAL_SECONDS = 30;
/** After this many milliseconds without an answer from the worker, it can be stopped. */
const PATIENCE = 1200;

export class Transport {
  readonly #speed = find<HTMLSelectElement>("#speed");
  readonly #seed = find<HTMLInputElement>("#seed");
  #description: Description | undefined;
  /** The work that is overdue. */
  readonly #overdue = new Set<number>();
  readonly #timers = new Set<number>();

  constructor({ onPlay, onStep, onRestart, onSeed, onStop }: TransportEvents) {
    const speeds = SPEEDS.map((speed) => new Option(`${speed} steps/s`, String(speed)));
    this.#speed.append(...speeds, new Option("fastest", String(FASTEST)));
    find("#play").addEventListener("click", onPlay);
    find("#step").addEventListener("click", onStep);
    find("#restart").addEventListener("click", onRestart);
    find("#stop").addEventListener("click", onStop);
    this.#seed.addEventListener("change", () => this.#seed.reportValidity() && onSeed(this.#seed.value));
  }

  get stepsPerSecond(): number {
    return Number(this.#speed.value);
  }

  /** For another scene. */
  reset(): void {
    this.#description = undefined;
    find("#time").textContent = "";
    find("#count").textContent = "";
    find<HTMLProgressElement>("#progress").value = 0;
    this.showPlaying(false);
  }

  prepare({ description, seed, recipe }: Outline): void {
    if (!this.#description) {
      const fitting = SPEEDS.find((speed) => speed >= Math.max(30, description.steps / USUAL_SECONDS));
      this.#speed.value = String(fitting ?? FASTEST);
    }
    this.#description = description;
    this.#seed.value = seed;
    this.#seed.disabled = recipe.checkpoint !== undefined;
  }

  showPlaying(isPlaying: boolean): void {
    const label = isPlaying ? "Pause" : "Play";
    const button = find("#play");
    if (button.ariaLabel === label) return;
    button.ariaLabel = label;
    button.querySelector("use")?.setAttribute("href", `#i-${label.toLowerCase()}`);
  }

  show({ step, cells }: Frame): void {
    const { steps = 0, units } = this.#description ?? {};
    const unit = units && timeUnit(units.step * steps);
    const time = units && unit ? ` · ${((step * units.step) / unit.seconds).toFixed(1)} ${unit.name}` : "";
    find("#time").textContent = `Step ${counted(step)}${time}`;
    find("#count").textContent = `${counted(cells)} ${cells === 1 ? "cell" : "cells"}`;
    find<HTMLProgressElement>("#progress").value = step / (steps || 1);
  }

  /** Offers to stop the work if it takes long. */
  async waitFor<T>(work: Promise<T>): Promise<T> {
    const timer = window.setTimeout(() => {
      this.#overdue.add(timer);
      find("#slow").hidden = false;
    }, PATIENCE);
    this.#timers.add(timer);
    try {
      return await work;
    } finally {
      this.#forget(timer);
    }
  }

  /** A worker that was stopped never answers. */
  stopWaiting(): void {
    for (const timer of this.#timers) this.#forget(timer);
  }

  #forget(timer: number): void {
    clearTimeout(timer);
    this.#timers.delete(timer);
    this.#overdue.delete(timer);
    find("#slow").hidden = this.#overdue.size === 0;
  }
}
