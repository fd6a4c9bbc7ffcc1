/** Runs an element's scene, away from its page. */

import { expose, transfer } from "comlink";
import { example, init, Simulation, type Adjustable, type Files, type Picture, type Setting } from "../morula";

export interface Start {
  scene: { text: string } | { example: string };
  files: Files;
  seed?: string;
  /** Where the sliders stand. */
  overrides: Record<string, Setting>;
}

export interface Frame {
  picture: Picture;
  time: number;
  finished: boolean;
}

/** A frame comes after this many milliseconds, even if steps are still due. */
const LONGEST_FRAME = 40;

export class Runner {
  #simulation?: Simulation;

  async start({ scene, ...options }: Start): Promise<Adjustable[]> {
    await init();
    this.#simulation = new Simulation("text" in scene ? scene.text : example(scene.example), options);
    return this.#simulation.describe().adjustable;
  }

  advance(steps: number, colourBy?: string): Frame {
    const simulation = this.#running();
    const until = performance.now() + LONGEST_FRAME;
    for (let done = 0; done < steps && !simulation.finished && performance.now() < until; done++) simulation.step();
    const picture = simulation.picture(colourBy, { caption: false });
    return transfer({ picture, time: simulation.time, finished: simulation.finished }, [picture.pixels.buffer]);
  }

  set(path: string, value: Setting): void {
    this.#running().set(path, value);
  }

  #running(): Simulation {
    if (!this.#simulation) throw new Error("no scene is running");
    return this.#simulation;
  }
}

expose(new Runner());
