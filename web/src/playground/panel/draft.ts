/** The scene's text in the editor, which is loaded when it is first looked at, and checked as it is typed. */

import type { Editor } from "../../editor";
import type { Problem } from "../../editor/problem";
import type { Files } from "../../morula";
import { find } from "../dom";
import { attempt } from "../messages";
import { takeEngine, type Engine } from "../run/workers";

/** The pause in typing, in milliseconds, after which the text is checked. */
const PAUSE = 250;

export interface DraftEvents {
  onChange(): void;
  onRun(): void;
}

export class Draft {
  text = "";
  readonly #events: DraftEvents;
  #files: Files = {};
  #running: string | undefined;
  #engine: Engine | undefined;
  #editor: Promise<Editor> | undefined;
  #firstError: Problem | undefined;
  #timer: number | undefined;

  constructor(events: DraftEvents) {
    this.#events = events;
    find("#apply").addEventListener("click", events.onRun);
    find("#problem").addEventListener("click", () => void this.#reveal());
  }

  /** Puts another scene in its place. */
  replace(text: string, files: Files): void {
    this.text = text;
    this.#files = files;
    this.#running = undefined;
    this.#firstError = undefined;
    this.#showState();
    // A new editor has no way to undo back into the former scene.
    void this.#editor?.then((editor) => editor.destroy());
    this.#editor = undefined;
  }

  /** Tells it the text of the present run. */
  setRunning(text: string): void {
    this.#running = text;
    this.#showState();
  }

  load(): void {
    attempt("The editor could not be loaded", async () => {
      await (this.#editor ??= this.#create());
      await this.check();
    });
  }

  /** Marks the text's problems, and says whether it is free of errors. */
  async check(): Promise<boolean> {
    const editor = await this.#editor;
    if (!editor || !this.#engine) return true;
    const { text } = this;
    const problems = await this.#engine.use((service) => service.diagnose(text, this.#files));
    if (text !== this.text) return this.check();
    editor.showProblems(problems);
    this.#firstError = problems.find(({ severity }) => severity === "error");
    this.#showState();
    return this.#firstError === undefined;
  }

  /** The same, and goes to the first error. */
  async checkAndReveal(): Promise<boolean> {
    const isSound = await this.check();
    await this.#reveal();
    return isSound;
  }

  async #reveal(): Promise<void> {
    if (this.#firstError) (await this.#editor)?.reveal(this.#firstError);
  }

  async #create(): Promise<Editor> {
    const engine = (this.#engine ??= takeEngine());
    const [{ createEditor }, vocabulary] = await Promise.all([
      import("../../editor"),
      engine.use((service) => service.vocabulary()),
    ]);
    const onChange = (text: string): void => {
      this.text = text;
      this.#showState();
      this.#events.onChange();
      this.#checkSoon();
    };
    return createEditor(find("#editor"), { text: this.text, vocabulary, onChange, onRun: this.#events.onRun });
  }

  #checkSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => attempt("The scene could not be checked", () => this.check()), PAUSE);
  }

  #showState(): void {
    const error = this.#firstError;
    const state = find("#edit-state");
    find("#problem").hidden = !error;
    find("#problem").textContent = error ? `Line ${error.line}: ${error.message}` : "";
    state.hidden = Boolean(error);
    state.textContent = this.text === this.#running ? "This is the scene that runs." : "Ctrl+Enter runs your edits.";
  }
}
