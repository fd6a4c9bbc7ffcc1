/** The page of one scene: it starts runs, and joins each to the controls. */

import { entryOf, titleOf } from "./catalogue";
import { find } from "./dom";
import { offerDownloads } from "./downloads";
import { counted } from "./format";
import { listenForKeys } from "./keys";
import { pack } from "./link";
import { attempt, dismissError, remark, showError } from "./messages";
import { showAbout } from "./panel/about";
import { Draft } from "./panel/draft";
import { LivePlot } from "./panel/plot";
import { Sliders } from "./panel/sliders";
import { Tabs } from "./panel/tabs";
import { Player, type Audience } from "./run/player";
import { recipeOf, type Recipe } from "./run/recipe";
import { prepareEngine, takeEngine, type Engine } from "./run/workers";
import { keep, newId, type Work } from "./shelf";
import { Transport } from "./transport";
import { showCell } from "./view/inspector";
import { Stage } from "./view/stage";

interface Opening {
  /** Its place among the user's own scenes, if it has one. */
  id?: string;
  /** Whether it is to become one of them. */
  isNew?: boolean;
  /** A step at which to pause. */
  goal?: number;
}

export class Bench {
  readonly #stage = new Stage({
    onChange: () => this.#player?.refresh(),
    checkColouring: async (colourBy) => this.#player?.experiment.checkColouring(colourBy),
  });
  readonly #transport = new Transport({
    onPlay: () => this.#playOrPause(),
    onStep: () => this.#player?.stepOnce(),
    onRestart: () => this.#restart(),
    onSeed: (seed) => this.#restart({ seed }),
    onStop: () => this.#stop(),
  });
  readonly #plot = new LivePlot(() => this.#player?.refresh());
  readonly #sliders = new Sliders((path, value) => this.#player?.set(path, value));
  readonly #draft = new Draft({ onChange: () => this.#save(), onRun: () => this.#runDraft() });
  readonly #tabs = new Tabs(() => this.#draft.load());
  #work: Work = { recipe: recipeOf("", "") };
  #id: string | undefined;
  #player: Player | undefined;
  /** That of a run which is being set up. The present one goes on until it is ready. */
  #starting: Engine | undefined;

  constructor() {
    find("#share").addEventListener("click", () => attempt("This run cannot be shared", () => this.#share()));
    find("#reset").addEventListener("click", () => this.#restart({ changes: [] }));
    listenForKeys(find("#bench"), {
      " ": () => this.#playOrPause(),
      ".": () => this.#player?.stepOnce(),
      r: () => this.#restart(),
      "[": () => void this.#selectBeside(-1),
      "]": () => void this.#selectBeside(1),
      Escape: () => {
        dismissError();
        this.#stage.select(null);
      },
    });
  }

  /** Shows a scene and runs it. One with mistakes opens in the editor. */
  async open(work: Work, { id, isNew, goal }: Opening = {}): Promise<void> {
    // A damaged checkpoint has no text to mend, so it must not take the place of what is there.
    const started = work.recipe.checkpoint && (await this.#launch(work.recipe));
    if (work.recipe.checkpoint && !started) return;
    dismissError();
    this.close();
    this.#work = started ? { ...work, recipe: started.outline.recipe } : work;
    this.#id = id;
    this.#showWork();
    if (isNew) {
      history.pushState(null, "");
      this.#save();
    }
    try {
      await this.#present(started ?? (await this.#launch(work.recipe)), goal);
    } catch (error) {
      this.#tabs.show("edit");
      showError("This scene cannot run", error);
    }
  }

  close(): void {
    this.#halt();
    this.#player = undefined;
    find("#bench").hidden = true;
  }

  #showWork(): void {
    const { recipe, draft, notes } = this.#work;
    find("#title").textContent = titleOf(recipe.name);
    document.title = `${titleOf(recipe.name)} · Morula`;
    find("#gallery").hidden = true;
    find("#bench").hidden = false;
    find("#downloads").replaceChildren();
    scrollTo(0, 0);
    showAbout(recipe.text, notes, []);
    showCell(null, null);
    this.#stage.reset(entryOf(recipe.name)?.tracks ?? false);
    this.#transport.reset();
    this.#sliders.reset();
    this.#draft.replace(draft ?? recipe.text, recipe.files);
    this.#tabs.show(draft === undefined ? "explore" : "edit");
  }

  /** Sets a run up in a new worker. There is none if the user has asked for something else meanwhile. */
  async #launch(recipe: Recipe): Promise<Player | undefined> {
    if (this.#starting) this.#transport.stopWaiting();
    this.#starting?.stop();
    const engine = (this.#starting = takeEngine());
    try {
      const experiment = await this.#transport.waitFor(engine.use((service) => service.start(recipe)));
      const outline = await experiment.outline();
      return this.#starting === engine ? new Player(engine, experiment, outline, this.#audience()) : undefined;
    } catch (error) {
      engine.stop();
      throw error;
    } finally {
      if (this.#starting === engine) this.#starting = undefined;
    }
  }

  async #present(player: Player | undefined, goal?: number, isPlaying = true): Promise<void> {
    if (!player) return;
    const { recipe, description, plots, warnings, firstStep } = player.outline;
    const plot = this.#player ? this.#plot.chosen : entryOf(recipe.name)?.plot;
    this.#halt();
    this.#player = player;
    this.#work = { ...this.#work, recipe };
    showAbout(recipe.text, this.#work.notes, warnings);
    offerDownloads(player, this.#stage);
    this.#draft.setRunning(recipe.text);
    this.#transport.prepare(player.outline);
    this.#plot.prepare(description, plots, plot);
    this.#sliders.prepare(description);
    await this.#stage.prepare(description);
    if (player.isClosed) return;
    if (goal !== undefined && goal > firstStep) player.goal = goal;
    // A checkpoint waits to be looked at.
    player.play(isPlaying && (!recipe.checkpoint || player.goal !== undefined));
    setTimeout(prepareEngine, 1000);
  }

  #audience(): Audience {
    return {
      display: () => ({ ...this.#stage.display(), plot: this.#plot.chosen }),
      stepsPerSecond: () => this.#transport.stepsPerSecond,
      waitFor: (work) => this.#transport.waitFor(work),
      showFrame: (frame) => {
        this.#stage.show(frame);
        this.#transport.show(frame);
      },
      showDetails: ({ plot, adjustable, cell, selected }) => {
        const changed = new Set(this.#player?.changes.map(({ path }) => path));
        this.#plot.show(plot);
        this.#sliders.show(adjustable, changed);
        find("#reset").hidden = changed.size === 0;
        if (selected === this.#stage.selected) showCell(selected, cell);
      },
      showState: (isPlaying, hash) => {
        this.#transport.showPlaying(isPlaying);
        find("#fingerprint").hidden = hash === undefined;
        find("#hash").textContent = hash ?? "";
      },
      arrive: (where) =>
        remark(`${where === "end" ? "The scene ends here." : "This is the moment that was shared."} Play goes on.`),
      fail: (error) => showError("The run cannot do this", error),
    };
  }

  #playOrPause(): void {
    if (this.#player && !this.#player.isClosed) this.#player.play(!this.#player.isPlaying);
    else this.#restart({}, true);
  }

  #restart(differences: Partial<Recipe> = {}, isPlaying = this.#player?.isPlaying ?? true): void {
    const recipe = { ...(this.#player?.recipeForRestart() ?? this.#work.recipe), ...differences };
    this.#run(recipe, isPlaying);
  }

  #runDraft(): void {
    attempt("The scene could not be checked", async () => {
      const { name, files } = this.#work.recipe;
      if (await this.#draft.checkAndReveal()) this.#run(recipeOf(name, this.#draft.text, files), true);
    });
  }

  #run(recipe: Recipe, isPlaying: boolean): void {
    dismissError();
    attempt("This scene cannot run", async () => {
      await this.#present(await this.#launch(recipe), undefined, isPlaying);
      if (this.#id) this.#save();
    });
  }

  /** Ends the run that is being set up or, if there is none, the present one. */
  #stop(): void {
    if (this.#starting) {
      this.#starting.stop();
      this.#starting = undefined;
      this.#transport.stopWaiting();
    } else {
      this.#halt();
      this.#transport.showPlaying(false);
    }
    remark("Stopped. Change the scene, or restart it.");
  }

  #halt(): void {
    this.#starting?.stop();
    this.#starting = undefined;
    this.#player?.close();
    this.#transport.stopWaiting();
  }

  /** The first edit makes the scene one of the user's own. */
  #save(): void {
    if (!this.#id) {
      this.#id = newId();
      history.replaceState(null, "", `#own=${this.#id}`);
    }
    const id = this.#id;
    const { text } = this.#draft;
    const draft = text === this.#work.recipe.text ? undefined : text;
    attempt("This browser does not keep your scene", () => keep(id, { ...this.#work, draft }));
  }

  async #selectBeside(direction: number): Promise<void> {
    this.#stage.select((await this.#player?.experiment.cellBeside(this.#stage.selected, direction)) ?? null);
  }

  async #share(): Promise<void> {
    if (!this.#player) throw new Error("The scene has to run first.");
    const { step } = this.#player;
    const link = new URL(`#run=${await pack({ recipe: this.#player.recipe(), step })}`, location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      remark(`Link copied. It replays this run up to step ${counted(step)}.`);
    } catch {
      showError("The browser keeps the page from copying, so please copy this link yourself", link);
    }
  }
}
