/** What an element shows. */

import { settingFor, withUnit } from "../engine/adjustable";
import type { Adjustable, Colour, LegendEntry, Setting } from "../morula";
import styles from "./view.css?inline";
import type { Frame } from "./worker";

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const brief = (value: number): string => String(Number(value.toPrecision(3)));

function keyOf(entry: LegendEntry): HTMLElement {
  const css = (colour: Colour): string => `rgb(${colour.join(" ")})`;
  if ("colour" in entry) {
    const swatch = make("i", { className: "swatch" });
    swatch.style.background = css(entry.colour);
    return make("span", {}, swatch, entry.name);
  }
  const ramp = make("i", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${entry.colours.map(css).join()})`;
  return make("span", {}, `${entry.name}: ${brief(entry.ends[0])}`, ramp, brief(entry.ends[1]));
}

export class View {
  readonly play = make("button", { disabled: true }, "Play");
  readonly restart = make("button", {}, "Restart");
  readonly #canvas = make("canvas", { role: "img", ariaLabel: "The simulated tissue", hidden: true });
  readonly #legend = make("div", { className: "legend" });
  readonly #time = make("span", { className: "time" }, "Loading…");
  readonly #sliders = make("div", { className: "sliders" });
  readonly #problem = make("pre", { role: "alert" });

  constructor(root: ShadowRoot) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    const bar = make("div", { className: "bar" }, this.play, this.restart, this.#time);
    root.append(this.#canvas, this.#legend, bar, this.#sliders, this.#problem);
  }

  draw({ picture: { width, height, pixels, legend }, time }: Frame): void {
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d")?.putImageData(new ImageData(pixels, width), 0, 0);
    this.#canvas.hidden = false;
    this.#legend.replaceChildren(...legend.map(keyOf));
    this.#time.textContent = `Step ${time}`;
    this.play.disabled = false;
  }

  showPlaying(isPlaying: boolean): void {
    this.play.textContent = isPlaying ? "Pause" : "Play";
  }

  showProblem(message: string): void {
    this.#problem.textContent = message;
    if (message && this.#canvas.hidden) this.#time.textContent = "";
  }

  showSliders(numbers: Adjustable[], change: (path: string, value: Setting) => void): void {
    const rows = numbers.map(({ path, kind, name, unit, value, slider, help }) => {
      const label = kind === null ? withUnit(name, { unit }) : `${kind}: ${name}`;
      const [min, max, step] = [slider.min, slider.max, slider.step].map(String);
      const input = make("input", { type: "range", min, max, step, value: String(value), ariaLabel: label });
      const shown = make("span", { className: "value" }, brief(value));
      input.addEventListener("input", () => {
        shown.textContent = input.value;
        change(path, settingFor({ unit }, input.valueAsNumber));
      });
      return make("label", { title: help }, make("span", {}, label), input, shown);
    });
    this.#sliders.replaceChildren(...rows);
  }
}
