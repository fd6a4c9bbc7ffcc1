/** Paints a plane one screen pixel at a time, so that outlines are equally crisp at any zoom. */

import type { Section } from "../../morula";
import { siteAt, type Plane } from "./geometry";

/** A block of the screen's pixels, and how it lies on the plane. */
export interface Window {
  width: number;
  height: number;
  /** The place of its corner. */
  x: number;
  y: number;
  pixelsPerSite: number;
}

/** Below this many pixels to a site, outlines would hide the cells. */
const LEAST_OUTLINED = 1.2;
const OPAQUE = 0xff000000;

/** Five eighths of each channel. */
function darker(colour: number): number {
  return OPAQUE | (((colour >> 1) & 0x7f7f7f) + ((colour >> 3) & 0x1f1f1f));
}

/** Halfway to white. */
function paler(colour: number): number {
  return OPAQUE | (((colour >> 1) & 0x7f7f7f) + 0x808080);
}

export class Raster {
  readonly #image: ImageData;
  /** The site under each pixel. */
  readonly #sites: Int32Array;
  readonly #outline: number;

  /** `outline` is a width in pixels. */
  constructor(plane: Plane, { width, height, x, y, pixelsPerSite }: Window, outline: number) {
    this.#image = new ImageData(width, height);
    this.#sites = new Int32Array(width * height);
    this.#outline = pixelsPerSite < LEAST_OUTLINED * outline ? 0 : outline;
    for (let row = 0; row < height; row++) {
      const down = y + (row + 0.5) / pixelsPerSite;
      for (let column = 0; column < width; column++) {
        this.#sites[row * width + column] = siteAt(plane, x + (column + 0.5) / pixelsPerSite, down);
      }
    }
  }

  paint({ ids, pixels }: Section, selected: number | null): ImageData {
    const { width, height, data } = this.#image;
    const sites = this.#sites;
    const outline = this.#outline;
    const chosen = selected ?? -1;
    const colours = new Int32Array(pixels.buffer);
    const painted = new Int32Array(data.buffer);
    for (let row = 0; row < height; row++) {
      const toBelow = row + outline < height ? outline * width : 0;
      const rowEnd = (row + 1) * width;
      for (let pixel = row * width; pixel < rowEnd; pixel++) {
        const site = sites[pixel];
        const id = ids[site];
        let other = sites[pixel + toBelow];
        if (ids[other] === id && pixel + outline < rowEnd) other = sites[pixel + outline];
        if (ids[other] === id) painted[pixel] = id === chosen ? paler(colours[site]) : colours[site];
        else if (id === chosen || ids[other] === chosen) painted[pixel] = OPAQUE;
        else painted[pixel] = darker(colours[id === 0 ? other : site]);
      }
    }
    return this.#image;
  }
}
