/** A mistake in a scene, or something in it that is almost surely not meant. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  /** In UTF-16 units, with a line end counted as one. Both are 0 if the problem has no place in the scene's text. */
  from: number;
  to: number;
  /** From 1. */
  line: number;
  /** As the command line shows it. */
  report: string;
}
