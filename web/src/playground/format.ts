/** Numbers for people to read. */

export function brief(value: number | null, digits = 3): string {
  if (value === null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return value.toExponential(1);
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function counted(count: number): string {
  return count.toLocaleString("en");
}

export interface TimeUnit {
  name: string;
  seconds: number;
}

const SECOND = { name: "s", seconds: 1 };
const LONGER = [
  { name: "days", seconds: 86_400 },
  { name: "h", seconds: 3600 },
  { name: "min", seconds: 60 },
];

/** The longest unit of which there are at least three. */
export function timeUnit(seconds: number): TimeUnit {
  return LONGER.find((unit) => seconds >= 3 * unit.seconds) ?? SECOND;
}
