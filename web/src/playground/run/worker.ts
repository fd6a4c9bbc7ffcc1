/** All of the playground's calls to the engine. Each run has a worker of its own, and so has the editor. */

import { expose, proxy } from "comlink";
import { diagnose, vocabulary } from "../../editing";
import { example, importModel, init } from "../../morula";
import { Experiment } from "./experiment";
import type { Recipe } from "./recipe";

const service = {
  load: (): Promise<void> => init(),
  start: (recipe: Recipe) => proxy(new Experiment(recipe)),
  example,
  importModel,
  diagnose,
  vocabulary,
};

export type Service = typeof service;

expose(service);
