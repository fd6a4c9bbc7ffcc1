/** The page's colours, for WebGL. */

import { Color, SRGBColorSpace } from "three";

export type Theme = Record<"surface" | "ink" | "muted" | "accent", Color>;

export function readTheme(root: HTMLElement): Theme {
  // CSS has more ways to write a colour than three.js reads, so the browser paints each one.
  const probe = root.appendChild(document.createElement("span"));
  const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
  const read = (name: keyof Theme): Color => {
    probe.style.color = `var(--${name})`;
    brush.fillStyle = getComputedStyle(probe).color;
    brush.fillRect(0, 0, 1, 1);
    const [red, green, blue] = brush.getImageData(0, 0, 1, 1).data;
    return new Color().setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
  };
  const theme = { surface: read("surface"), ink: read("ink"), muted: read("muted"), accent: read("accent") };
  probe.remove();
  return theme;
}
