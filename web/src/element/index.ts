/** `<morula-scene>`: a live scene with sliders, for anyone's page. */

import { wrap, type Remote } from "comlink";
import type { Setting } from "../morula";
import { slidersOf, speedOf, startOf } from "./attributes";
import { View } from "./view";
import type { Runner } from "./worker";
import workerUrl from "./worker?worker&url";

/** A worker's own script must come from the page's origin, but what that imports need not. */
const WORKER_SCRIPT = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL(workerUrl, import.meta.url))};`], { type: "text/javascript" }),
);

/** After a gap of more seconds than this, as in a hidden tab, the run does not try to catch up. */
const LONGEST_GAP = 0.1;

class MorulaScene extends HTMLElement {
  static observedAttributes = ["example", "src", "files", "seed", "sliders", "colour-by", "speed"];

  readonly #view = new View(this.attachShadow({ mode: "open" }));
  readonly #watcher = new IntersectionObserver((entries) => (this.#isInSight = entries.at(-1)?.isIntersecting ?? true));
  #worker?: Worker;
  #overrides: Record<string, Setting> = {};
  #isInSight = true;
  #isPlaying = false;
  #isFinished = false;

  constructor() {
    super();
    this.#view.restart.addEventListener("click", () => this.#start());
    this.#view.play.addEventListener("click", () => {
      this.#setPlaying(!this.#isPlaying);
      if (this.#isFinished) this.#start();
    });
  }

  connectedCallback(): void {
    this.#watcher.observe(this);
    this.#setPlaying(!this.hasAttribute("paused") && !matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#start();
  }

  disconnectedCallback(): void {
    this.#watcher.disconnect();
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  attributeChangedCallback(): void {
    this.#overrides = {};
    if (this.#worker) this.#start();
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#view.showPlaying(isPlaying);
  }

  /** Each run has a new worker, so that a restart also ends a step that takes too long. */
  #start(): void {
    this.#worker?.terminate();
    const worker = new Worker(WORKER_SCRIPT, { type: "module" });
    this.#worker = worker;
    this.#isFinished = false;
    this.#view.showProblem("");
    const fail = (message: string): void => {
      if (worker !== this.#worker) return;
      this.#isFinished = true;
      this.#setPlaying(false);
      this.#view.showProblem(message);
    };
    worker.addEventListener("error", () => fail(`cannot run ${workerUrl}`));
    this.#run(worker).catch((error: Error) => fail(error.message));
  }

  async #run(worker: Worker): Promise<void> {
    const runner = wrap<Runner>(worker);
    const speed = speedOf(this);
    const colourBy = this.getAttribute("colour-by") ?? undefined;
    const adjustable = await runner.start({ ...(await startOf(this)), overrides: this.#overrides });
    this.#view.showSliders(slidersOf(this, adjustable), (path, value) => void this.#set(runner, path, value));
    this.#view.draw(await runner.advance(0, colourBy));
    let due = 0;
    let before = performance.now();
    while (worker === this.#worker && !this.#isFinished) {
      const now = await new Promise(requestAnimationFrame);
      if (this.#isPlaying && this.#isInSight) due += speed * Math.min(Math.max(now - before, 0) / 1000, LONGEST_GAP);
      before = now;
      if (due < 1) continue;
      const frame = await runner.advance(Math.floor(due), colourBy);
      due %= 1;
      this.#view.draw(frame);
      this.#isFinished = frame.finished;
      if (frame.finished) this.#setPlaying(false);
    }
  }

  async #set(runner: Remote<Runner>, path: string, value: Setting): Promise<void> {
    try {
      await runner.set(path, value);
      this.#overrides[path] = value;
      this.#view.showProblem("");
    } catch (error) {
      this.#view.showProblem((error as Error).message);
    }
  }
}

customElements.define("morula-scene", MorulaScene);
