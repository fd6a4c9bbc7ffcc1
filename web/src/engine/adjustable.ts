import type { Adjustable, Setting } from "./types";

/** A value as a scene writes it, with its unit. */
export function settingFor({ unit }: Pick<Adjustable, "unit">, value: number): Setting {
  return unit === null ? value : `"${value} ${unit}"`;
}

/** A name for people, such as `cycle (hour)`. */
export function withUnit(name: string, { unit }: Pick<Adjustable, "unit">): string {
  return unit === null ? name : `${name} (${unit.replace("um", "µm").replace("^2", "²").replace("^3", "³")})`;
}
