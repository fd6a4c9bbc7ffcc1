/** Morula for JavaScript. Call `await init()` once, before anything else. */

export { diagnose, vocabulary, type Problem, type Vocabulary } from "./editing";
export { settingFor } from "./engine/adjustable";
export { InputError, RunError } from "./engine/errors";
export { importModel } from "./engine/importer";
export { init } from "./engine/load";
export { example, examples } from "./engine/scenes";
export { Simulation } from "./engine/simulation";
export type * from "./engine/types";
export type { Cut, Surfaces } from "./surfaces";
