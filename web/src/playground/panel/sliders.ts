/** A slider for each constant and for each number of a kind. */

import { withUnit } from "../../engine/adjustable";
import type { Adjustable, Description } from "../../morula";
import { element, find, swatch } from "../dom";
import { brief, timeUnit } from "../format";
import { css } from "../run/colours";

/** With more sliders than this, only the first groups begin unfolded. */
const MOST_UNFOLDED = 12;
/** For this many milliseconds after a move, reports from the run may be older than the slider. */
const GRACE = 400;

class Slider {
  readonly row: HTMLElement;
  readonly #range: HTMLInputElement;
  readonly #box: HTMLInputElement;
  #value: number;
  #movedAt = -Infinity;
  #isTyping = false;

  constructor({ path, name, unit, help, value, slider }: Adjustable, onMove: (path: string, value: number) => void) {
    const [min, max, step] = [slider.min, slider.max, slider.step].map(String);
    this.#value = value;
    this.#range = element("input", { type: "range", min, max, step, id: `slider:${path}`, ariaLabel: path });
    this.#box = element("input", { type: "number", step: "any", ariaLabel: `Value of ${path}` });
    const words = withUnit(name.replaceAll(/[._]/g, " "), { unit });
    const label = element("label", { htmlFor: this.#range.id, title: help }, words);
    this.row = element("div", { className: "slider" }, label, this.#range, this.#box);
    const move = ({ valueAsNumber }: HTMLInputElement): void => {
      this.#isTyping = false;
      if (Number.isFinite(valueAsNumber)) onMove(path, valueAsNumber);
      this.#put(Number.isFinite(valueAsNumber) ? valueAsNumber : this.#value);
    };
    this.#range.addEventListener("input", () => {
      this.#movedAt = performance.now();
      move(this.#range);
    });
    this.#box.addEventListener("input", () => (this.#isTyping = true));
    this.#box.addEventListener("blur", () => (this.#isTyping = false));
    this.#box.addEventListener("change", () => move(this.#box));
    this.#put(value);
  }

  /** Follows the run, whose timeline or replay may set the value, and which may have refused one. */
  follow(value: number, isChanged: boolean): void {
    this.row.classList.toggle("changed", isChanged);
    if (value !== this.#value && !this.#isTyping && performance.now() - this.#movedAt > GRACE) this.#put(value);
  }

  #put(value: number): void {
    const range = this.#range;
    const min = Math.min(Number(range.min), value);
    const max = Math.max(Number(range.max), value);
    this.#value = value;
    Object.assign(range, { min, max, value });
    range.style.setProperty("--share", `${(100 * (value - min)) / (max - min)}%`);
    this.#box.value = brief(value, 4);
  }
}

export class Sliders {
  readonly #onMove: (path: string, value: number) => void;
  #byPath = new Map<string, Slider>();
  /** The groups that the user has folded or unfolded. */
  readonly #unfolded = new Map<string | null, boolean>();

  constructor(onMove: (path: string, value: number) => void) {
    this.#onMove = onMove;
  }

  reset(): void {
    this.#unfolded.clear();
    this.#byPath.clear();
    find("#sliders").replaceChildren();
  }

  prepare({ adjustable, kinds, units }: Description): void {
    this.#byPath = new Map(adjustable.map((number) => [number.path, new Slider(number, this.#onMove)]));
    let count = 0;
    const group = (kind: string | null, ...heading: (Node | string)[]): HTMLElement[] => {
      const rows = adjustable.flatMap(({ kind: own, path }) =>
        own === kind ? (this.#byPath.get(path)?.row ?? []) : [],
      );
      if (rows.length === 0) return [];
      const open = this.#unfolded.get(kind) ?? count < MOST_UNFOLDED;
      count += rows.length;
      const details = element("details", { open }, element("summary", {}, ...heading), ...rows);
      details.addEventListener("toggle", () => this.#unfolded.set(kind, details.open));
      return [details];
    };
    find("#sliders").replaceChildren(
      ...(units ? [element("p", { className: "hint" }, unitsHint(units))] : []),
      ...group(null, "Whole scene"),
      ...kinds.flatMap(({ name, colour }) => group(name, name, swatch([css(colour)]))),
    );
  }

  show(adjustable: Adjustable[], changedPaths: Set<string>): void {
    for (const { path, value } of adjustable) this.#byPath.get(path)?.follow(value, changedPaths.has(path));
  }
}

function unitsHint({ site, step }: { site: number; step: number }): string {
  const unit = timeUnit(step);
  return `Where no unit is given: in sites of ${brief(site)} µm and steps of ${brief(step / unit.seconds)} ${unit.name}.`;
}
