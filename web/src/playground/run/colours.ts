/** The colours of a frame. The medium is left clear, so that they suit a light page and a dark one. */

import type { Colour, Description, LegendEntry, Section, Simulation } from "../../morula";

/** One entry of the legend, in CSS colours: a swatch, or a ramp between two values. */
export interface Key {
  name: string;
  colours: string[];
  ends?: [number, number];
}

const FIELD: Colour = [132, 112, 226];
const FIELD_OPACITY = 0.48;
const NO_VALUE: Colour = [70, 84, 110];

export function css(colour: Colour, opacity = 1): string {
  return `rgb(${colour.join(" ")} / ${opacity})`;
}

export function keyOf(entry: LegendEntry): Key {
  if ("colour" in entry) return { name: entry.name, colours: [css(entry.colour)] };
  return { name: entry.name, colours: entry.colours.map((colour) => css(colour)), ends: entry.ends };
}

export function clearMedium({ ids, pixels }: Section): void {
  for (let site = 0; site < ids.length; site++) {
    if (ids[site] === 0) pixels[4 * site + 3] = 0;
  }
}

/** Tints the medium of the plane `z` by a field. */
export function tintMedium({ ids, pixels }: Section, name: string, field: Float64Array, z: number): Key {
  let lowest = 0;
  let highest = 0;
  for (const value of field) {
    lowest = Math.min(lowest, value);
    highest = Math.max(highest, value);
  }
  const plane = field.subarray(z * ids.length);
  const perUnit = (255 * FIELD_OPACITY) / (highest - lowest || 1);
  for (let site = 0; site < ids.length; site++) {
    if (ids[site] !== 0) continue;
    pixels.set(FIELD, 4 * site);
    pixels[4 * site + 3] = (plane[site] - lowest) * perUnit;
  }
  return { name, colours: [css(FIELD, 0), css(FIELD, FIELD_OPACITY)], ends: [lowest, highest] };
}

/** Each cell's colour, for surfaces. `legend` is that of a section with the same colouring. */
export function cellColours(
  simulation: Simulation,
  description: Description,
  colourBy: string,
  [entry]: LegendEntry[],
): Map<number, Colour> {
  const { ids, kinds } = simulation.cells();
  const each = (colourOf: (cell: number) => Colour): Map<number, Colour> =>
    new Map(Array.from(ids, (id, cell) => [id, colourOf(cell)]));
  if (colourBy === "kind") return each((cell) => description.kinds[kinds[cell]].colour);
  if (colourBy === "activity") return each(() => NO_VALUE);
  const values = colourBy === "cell" ? ids : simulation.values(colourBy);
  if (!entry || !("ends" in entry)) return each((cell) => ownColour(values[cell]));
  const [lowest, highest] = entry.ends;
  const share = (value: number): number => (highest > lowest ? (value - lowest) / (highest - lowest) : 0.5);
  return each((cell) => (Number.isFinite(values[cell]) ? along(entry.colours, share(values[cell])) : NO_VALUE));
}

function along(ramp: Colour[], share: number): Colour {
  const place = Math.min(Math.max(share, 0), 1) * (ramp.length - 1);
  const below = Math.min(Math.floor(place), ramp.length - 2);
  return ramp[below].map((from, channel) => from + (ramp[below + 1][channel] - from) * (place - below)) as Colour;
}

/** Steps of the golden angle around the hues keep near numbers apart. */
function ownColour(number: number): Colour {
  const hue = number * Math.PI * (3 - Math.sqrt(5));
  return [0, 1, 2].map((channel) => Math.round(150 + 80 * Math.cos(hue - (channel * 2 * Math.PI) / 3))) as Colour;
}
