/** Small helpers for the page. Strings only ever become text, never markup. */

/** An element that `index.html` has. */
export function find<T extends HTMLElement = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A dot of one colour, or a bar of several. */
export function swatch(colours: string[]): HTMLElement {
  const made = element("span", { className: colours.length > 1 ? "ramp" : "swatch" });
  made.style.background = colours.length > 1 ? `linear-gradient(90deg, ${colours.join()})` : colours[0];
  return made;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

export function onThemeChange(redraw: () => void): void {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
