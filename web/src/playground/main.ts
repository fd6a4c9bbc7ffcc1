/** The playground. The address says what it shows: `#scene=NAME`, `#own=ID`, a shared `#run=…`, or the gallery. */

import { Bench } from "./bench";
import { find } from "./dom";
import { listOwnScenes } from "./gallery";
import { unpack } from "./link";
import { attempt, dismissError } from "./messages";
import { listenForFiles } from "./opening";
import { recipeOf } from "./run/recipe";
import { prepareEngine } from "./run/workers";
import { recall } from "./shelf";

const bench = new Bench();

function showGallery(): void {
  bench.close();
  document.title = "Morula";
  find("#gallery").hidden = false;
  prepareEngine();
  attempt("Your own scenes cannot be listed", listOwnScenes);
}

async function follow(address: string): Promise<void> {
  const [, sort, value] = /^#(scene|own|run)=(.*)$/.exec(address) ?? [];
  const isCurrent = (): boolean => location.hash === address;
  if (sort === "scene") {
    const text = await prepareEngine().use((service) => service.example(value));
    if (isCurrent()) await bench.open({ recipe: recipeOf(value, text) });
  } else if (sort === "run") {
    const { recipe, step } = await unpack(value);
    if (isCurrent()) await bench.open({ recipe }, { goal: step });
  } else if (sort === "own") {
    const work = await recall(value);
    if (!work) throw new Error("It is kept only in the browser that made it. To send a run to others, use Share.");
    if (isCurrent()) await bench.open(work, { id: value });
  } else {
    showGallery();
  }
}

function navigate(): void {
  dismissError();
  attempt("This cannot be opened", () =>
    follow(location.hash).catch((error: unknown) => {
      showGallery();
      throw error;
    }),
  );
}

listenForFiles((work) => bench.open(work, { isNew: true }));
addEventListener("hashchange", navigate);
navigate();
