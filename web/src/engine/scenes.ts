import { engine } from "./load";

/** The names of the bundled scenes. */
export function examples(): string[] {
  return engine().examples();
}

/** The text of a bundled scene. */
export function example(name: string): string {
  return engine().example(name);
}
