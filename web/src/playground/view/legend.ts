/** The legend: on the page, and under a picture that is downloaded. */

import { element, find, swatch, themeColour } from "../dom";
import { brief } from "../format";
import type { Key } from "../run/colours";

const list = find("#legend");
let shown = "";

export function showLegend(legend: Key[]): void {
  const signature = JSON.stringify(legend);
  if (signature === shown) return;
  shown = signature;
  list.replaceChildren(...legend.map(item));
}

function item({ name, colours, ends }: Key): HTMLElement {
  if (!ends) return element("li", {}, swatch(colours), name);
  const [lowest, highest] = ends.map((end) => element("span", { className: "end" }, brief(end)));
  return element("li", {}, name, lowest, swatch(colours), highest);
}

const MARGIN = 16;
const LINE = 24;
const SWATCH = 12;
const RAMP = 90;
const LEGEND_WIDTH = 240;

/** A PNG of the picture, with the caption and the legend to its right. */
export function captioned(picture: ImageBitmap, caption: string, legend: Key[]): Promise<Blob> {
  const scale = Math.max(1, Math.round(picture.height / 600));
  const lines = 1 + legend.reduce((sum, { ends }) => sum + (ends ? 2 : 1), 0);
  const height = Math.max(picture.height, scale * (2 * MARGIN + lines * LINE));
  const canvas = new OffscreenCanvas(picture.width + scale * LEGEND_WIDTH, height);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.fillStyle = themeColour("medium");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0);
  context.setTransform(scale, 0, 0, scale, picture.width + scale * MARGIN, scale * MARGIN);
  context.font = `13px ${getComputedStyle(list).fontFamily}`;
  context.textBaseline = "top";
  const writeLine = (text: string, indent: number): void => {
    context.fillStyle = themeColour("ink");
    context.fillText(text, indent, 0, LEGEND_WIDTH - 2 * MARGIN - indent);
    context.translate(0, LINE);
  };
  writeLine(caption, 0);
  for (const { name, colours, ends } of legend) {
    if (ends) writeLine(name, 0);
    const width = ends ? RAMP : SWATCH;
    const gradient = context.createLinearGradient(0, 0, width, 0);
    colours.forEach((colour, index) => gradient.addColorStop(index / (colours.length - 1 || 1), colour));
    context.fillStyle = gradient;
    context.fillRect(0, 0, width, SWATCH);
    writeLine(ends ? ends.map((end) => brief(end)).join(" to ") : name, width + 8);
  }
  return canvas.convertToBlob();
}
