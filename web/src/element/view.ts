/** What an element shows. */

import type { Adjustable } from "../morula";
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

export class View {
  readonly play = make("button", { disabled: true }, "Play");
  readonly restart = make("button", {}, "Restart");
  readonly #canvas = make("canvas", { role: "img", ariaLabel: "The simulated tissue", hidden: true });
  readonly #time = make("span", { className: "time" }, "Loading…");
  readonly #sliders = make("div", { className: "sliders" });
  readonly #problem = make("pre", { role: "alert" });

  constructor(root: ShadowRoot) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    const bar = make("div", { className: "bar" }, this.play, this.restart, this.#time);
    root.append(this.#canvas, bar, this.#sliders, this.#problem);
  }

  draw({ picture: { width, height, pixels }, time }: Frame): void {
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d")?.putImageData(new ImageData(pixels, width), 0, 0);
    this.#canvas.hidden = false;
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

  showSliders(numbers: Adjustable[], change: (path: string, value: number) => void): void {
    const rows = numbers.map(({ path, kind, name, value, slider, help }) => {
      const label = kind === null ? name : `${kind}: ${name}`;
      const [min, max, step] = [slider.min, slider.max, slider.step].map(String);
      const input = make("input", { type: "range", min, max, step, value: String(value), ariaLabel: label });
      const shown = make("span", { className: "value" }, String(Number(value.toPrecision(4))));
      input.addEventListener("input", () => {
        shown.textContent = input.value;
        change(path, input.valueAsNumber);
      });
      return make("label", { title: help }, make("span", {}, label), input, shown);
    });
    this.#sliders.replaceChildren(...rows);
  }
}
