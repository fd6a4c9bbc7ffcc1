/** The page's side of the workers. */

import { wrap, type Remote } from "comlink";
import type { Service } from "./worker";

/** A worker with the engine in it. Stopping it frees its memory, and ends even a step that never would. */
export class Engine {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #service = wrap<Service>(this.#worker);
  readonly #loaded = new Promise<void>((resolve, reject) => {
    this.#worker.addEventListener("error", () => reject(new Error("the engine could not be loaded; reload the page")));
    this.#service.load().then(resolve, reject);
  });

  async use<T>(call: (service: Remote<Service>) => Promise<T>): Promise<T> {
    await this.#loaded;
    return call(this.#service);
  }

  stop(): void {
    this.#worker.terminate();
  }
}

let spare: Engine | undefined;

/** Loads an engine before it is needed, so that a click does not wait for it. */
export function prepareEngine(): Engine {
  return (spare ??= new Engine());
}

export function takeEngine(): Engine {
  const engine = prepareEngine();
  spare = undefined;
  return engine;
}
