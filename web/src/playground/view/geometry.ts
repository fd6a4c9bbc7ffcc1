/** Where the sites of a plane lie. The middle of the site (x, y) is at (x, y), unless they are hexagons. */

/** The distance between two rows of hexagons. The even rows are shifted right by a half. */
export const ROW_SPACING = Math.sqrt(3) / 2;

export interface Plane {
  width: number;
  height: number;
  hexagonal: boolean;
}

export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

export function boundsOf({ width, height, hexagonal }: Plane): Rectangle {
  if (!hexagonal) return { left: -0.5, top: -0.5, width, height };
  return { left: -0.5, top: -ROW_SPACING / 2, width: width + 0.5, height: height * ROW_SPACING };
}

function within(place: number, count: number): number {
  return Math.min(Math.max(place, 0), count - 1);
}

/** The number of the nearest site. */
export function siteAt({ width, height, hexagonal }: Plane, x: number, y: number): number {
  if (!hexagonal) return within(Math.round(y), height) * width + within(Math.round(x), width);
  const above = Math.floor(y / ROW_SPACING);
  let nearest = 0;
  let least = Infinity;
  for (let candidate = above; candidate <= above + 1; candidate++) {
    const row = within(candidate, height);
    const across = row % 2 === 0 ? x - 0.5 : x;
    const column = within(Math.round(across), width);
    const distance = (across - column) ** 2 + (y - row * ROW_SPACING) ** 2;
    if (distance < least) {
      least = distance;
      nearest = row * width + column;
    }
  }
  return nearest;
}
