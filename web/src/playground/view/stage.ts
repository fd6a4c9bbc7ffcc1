/** The tissue as the user chooses to see it: flat or solid, its colouring, and the selected cell. */

import type { Description } from "../../morula";
import type { SolidView } from "../../solid";
import type { Cut } from "../../surfaces";
import { find } from "../dom";
import { attempt, dismissError } from "../messages";
import type { Key } from "../run/colours";
import type { Display, Frame } from "../run/experiment";
import { FlatView, ZOOM_STEP } from "./flat";
import { captioned, showLegend } from "./legend";

export interface StageEvents {
  onChange(): void;
  /** Fails if the cells cannot be coloured by this. */
  checkColouring(colourBy: string): Promise<void>;
}

export class Stage {
  selected: number | null = null;
  readonly #colouring = find<HTMLSelectElement>("#colouring");
  readonly #formula = find<HTMLInputElement>("#formula");
  readonly #field = find<HTMLSelectElement>("#field");
  readonly #tracks = find<HTMLInputElement>("#tracks");
  readonly #isSection = find<HTMLInputElement>("#section");
  readonly #depth = find<HTMLInputElement>("#depth");
  readonly #flat = new FlatView(find("#flat"), (id) => this.select(id));
  readonly #events: StageEvents;
  #solid: SolidView | undefined;
  #description: Description | undefined;
  #colourBy = "kind";
  #cut: Cut | undefined;
  #legend: Key[] = [];

  constructor(events: StageEvents) {
    this.#events = events;
    this.#colouring.addEventListener("change", () => this.#recolour());
    this.#formula.addEventListener("change", () => this.#recolour());
    for (const control of [this.#field, this.#tracks, this.#isSection, this.#depth]) {
      control.addEventListener("input", () => this.#follow());
    }
    find("#zoom-in").addEventListener("click", () => this.#flat.zoomBy(ZOOM_STEP));
    find("#zoom-out").addEventListener("click", () => this.#flat.zoomBy(1 / ZOOM_STEP));
    find("#fit").addEventListener("click", () => this.#flat.resetView());
    find("#inspector button").addEventListener("click", () => this.select(null));
  }

  /** Forgets the user's choices, for another scene. */
  reset(showsTracks: boolean): void {
    this.#description = undefined;
    this.#tracks.checked = showsTracks;
    this.#isSection.checked = false;
    this.#flat.clear();
    this.#solid?.destroy();
    this.#solid = undefined;
    this.#cut = undefined;
    showLegend([]);
  }

  /** Readies it for a run. The user's choices stay as long as the scene offers the same ones. */
  async prepare(description: Description): Promise<void> {
    const offered = (scene?: Description): string =>
      JSON.stringify([scene?.colourings, scene?.colourBy, scene?.fields, scene?.background, scene?.size]);
    if (offered(description) !== offered(this.#description)) this.#offer(description);
    this.#description = description;
    this.selected = null;
    this.#showControls();
    if (description.dimensions === 3 && !this.#solid) await this.#loadSolid();
  }

  display(): Omit<Display, "plot"> {
    return {
      colourBy: this.#colourBy,
      field: this.#field.value || null,
      tracks: this.#tracks.checked,
      z: this.#isSolid() ? null : this.#depth.valueAsNumber,
      cut: this.#cut,
      selected: this.selected,
    };
  }

  show({ tissue, tracks, links, legend }: Frame): void {
    const { selected } = this;
    if ("surfaces" in tissue) {
      this.#solid?.show(tissue.surfaces, (id) => tissue.colours.get(id) ?? [0, 0, 0]);
      this.#solid?.setLines(tracks, links);
      this.#solid?.select(selected);
    } else {
      this.#flat.show({ section: tissue, hexagonal: this.#description?.hexagonal ?? false, tracks, links, selected });
    }
    this.#legend = legend;
    showLegend(legend);
  }

  select(id: number | null): void {
    this.selected = id;
    if (id === null) find("#inspector").hidden = true;
    this.#events.onChange();
  }

  async picture(caption: string): Promise<Blob> {
    const solid = this.#isSolid() ? await this.#solid?.toBlob() : undefined;
    return captioned(await (solid ? createImageBitmap(solid) : this.#flat.snapshot()), caption, this.#legend);
  }

  #isSolid(): boolean {
    return this.#description?.dimensions === 3 && !this.#isSection.checked;
  }

  async #loadSolid(): Promise<void> {
    const onCut = (cut: Cut | undefined): void => {
      this.#cut = cut;
      this.#events.onChange();
    };
    const { createSolidView } = await import("../../solid");
    this.#solid ??= createSolidView(find("#solid"), { onPick: (id) => this.select(id), onCut });
  }

  #offer({ colourings, colourBy, fields, background, size }: Description): void {
    const names = [...new Set([...colourings, colourBy])];
    this.#colouring.replaceChildren(...names.map((name) => new Option(name, name)), new Option("a formula…", ""));
    this.#colouring.value = this.#colourBy = colourBy;
    this.#field.replaceChildren(new Option("nothing", ""), ...fields.map((name) => new Option(name, name)));
    this.#field.value = background ?? "";
    this.#depth.max = String(size[2] - 1);
    this.#depth.valueAsNumber = Math.floor(size[2] / 2);
  }

  #showControls(): void {
    const isSolid = this.#isSolid();
    const isSection = this.#description?.dimensions === 3 && !isSolid;
    find("#flat").hidden = isSolid;
    find("#solid").hidden = !isSolid;
    find("label:has(#section)").hidden = !isSolid && !isSection;
    find("label:has(#field)").hidden = isSolid || !this.#description?.fields.length;
    find("label:has(#tracks)").hidden = isSection;
    this.#depth.hidden = !isSection;
    this.#formula.hidden = this.#colouring.value !== "";
  }

  #follow(): void {
    this.#showControls();
    this.#events.onChange();
  }

  #recolour(): void {
    this.#showControls();
    const colourBy = this.#colouring.value || this.#formula.value.trim();
    if (colourBy === "") return;
    attempt("The cells cannot be coloured by this", async () => {
      await this.#events.checkColouring(colourBy);
      dismissError();
      this.#colourBy = colourBy;
      this.#events.onChange();
    });
  }
}
