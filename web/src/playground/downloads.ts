/** The menu of what can be taken away from a run. */

import { zipSync } from "fflate";
import { asBytes } from "../engine/files";
import type { TableName } from "../morula";
import { element, find } from "./dom";
import { counted } from "./format";
import { attempt } from "./messages";
import type { Player } from "./run/player";
import type { Stage } from "./view/stage";

interface Offer {
  label: string;
  hint: string;
  /** What follows the scene's name in that of the file. */
  suffix: string;
  content(): Promise<BlobPart>;
}

/** An archive with such a path could be unpacked over other files. */
const OUTSIDE_ITS_FOLDER = /^([a-z]:|[/\\])|(^|[/\\])\.\.[/\\]/i;

export function offerDownloads(player: Player, stage: Stage): void {
  const { experiment, outline } = player;
  const table = (name: TableName): Offer => ({
    label: name[0].toUpperCase() + name.slice(1),
    hint: name === "populations" || name === "measures" ? "CSV, over time" : "CSV, this step",
    suffix: `-${name}.csv`,
    content: () => experiment.csv(name),
  });
  const offers: Offer[] = [
    { label: "Picture", hint: "PNG", suffix: ".png", content: () => stage.picture(`Step ${counted(player.step)}`) },
    scene(player),
    {
      label: "Checkpoint",
      hint: "for morula resume",
      suffix: "-checkpoint.bin",
      content: () => experiment.checkpoint(),
    },
    ...outline.tables.map(table),
  ];
  find("#downloads").replaceChildren(...offers.map((offer) => button(offer, player)));
}

function scene(player: Player): Offer {
  const files = asBytes(player.outline.recipe.files);
  const text = (): Promise<string> => player.experiment.sceneWith(player.changes);
  if (files.size === 0) return { label: "Scene", hint: "RON", suffix: ".ron", content: text };
  const archive = async (): Promise<BlobPart> => {
    const outside = [...files.keys()].find((name) => OUTSIDE_ITS_FOLDER.test(name));
    if (outside) throw new Error(`The scene reads ${outside}, which is outside its folder. A checkpoint holds it all.`);
    return zipSync({ ...Object.fromEntries(files), "scene.ron": new TextEncoder().encode(await text()) }).slice();
  };
  return { label: "Scene", hint: "ZIP, with its files", suffix: ".zip", content: archive };
}

function button({ label, hint, suffix, content }: Offer, player: Player): HTMLElement {
  const made = element("button", { className: "quiet" }, label, " ", element("span", { className: "hint" }, hint));
  made.addEventListener("click", () => {
    find("#downloads").hidePopover();
    attempt("This cannot be downloaded", async () => {
      if (player.isClosed) throw new Error("The run was stopped. Restart it first.");
      save(player.outline.recipe.name + suffix, await content());
    });
  });
  return made;
}

function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
