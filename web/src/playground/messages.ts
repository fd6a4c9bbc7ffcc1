/** What the page tells its user: errors stay until they are dismissed, and remarks fade. */

import { find } from "./dom";

const REMARK_MILLISECONDS = 5000;

const banner = find("#error");
const toast = find("#toast");
let fading: number | undefined;

find("#error button").addEventListener("click", dismissError);

export function showError(heading: string, error: unknown): void {
  find("#error strong").textContent = heading;
  find("#error pre").textContent = error instanceof Error ? error.message : String(error);
  banner.hidden = false;
}

export function dismissError(): void {
  banner.hidden = true;
}

/** Does something that the user asked for, and shows why if it fails. */
export function attempt(heading: string, action: () => Promise<unknown>): void {
  action().catch((error: unknown) => showError(heading, error));
}

export function remark(text: string): void {
  toast.textContent = text;
  clearTimeout(fading);
  fading = window.setTimeout(() => toast.replaceChildren(), REMARK_MILLISECONDS);
}
