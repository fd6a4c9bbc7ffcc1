/** The controls that cut the tissue open, on the side that faces the viewer. */

import type { Cut, Triple } from "../surfaces";

/** The axes across which each shape cuts, given the direction of the viewer. */
const SHAPES: Record<string, (towards: Triple) => number[]> = {
  Whole: () => [],
  Half: (towards) => [towards.map(Math.abs).indexOf(Math.max(...towards.map(Math.abs)))],
  Wedge: () => [0, 1],
  Corner: () => [0, 1, 2],
};

export interface Cutter {
  element: HTMLElement;
  setSize(size: Triple): void;
}

export function createCutter(towardsViewer: () => Triple, onCut: (cut: Cut | undefined) => void): Cutter {
  let size: Triple = [1, 1, 1];
  let towards: Triple = [1, 1, 1];
  let axes: number[] = [];

  const element = document.createElement("div");
  element.className = "solid-cutter";
  element.role = "group";
  element.ariaLabel = "Cut open";

  const depth = Object.assign(document.createElement("input"), { type: "range", min: "1", max: "99", value: "50" });
  depth.ariaLabel = "Depth of the cut";
  depth.disabled = true;

  const announce = (): void => {
    const cut: Cut = { from: [0, 0, 0], to: [...size] };
    for (const axis of axes) {
      const layers = Math.round((size[axis] * depth.valueAsNumber) / 100);
      if (towards[axis] > 0) cut.from[axis] = size[axis] - layers;
      else cut.to[axis] = layers;
    }
    onCut(axes.length > 0 ? cut : undefined);
  };
  depth.addEventListener("input", announce);

  const buttons = Object.entries(SHAPES).map(([name, axesOf], index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
    button.ariaPressed = String(index === 0);
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      towards = towardsViewer();
      axes = axesOf(towards);
      depth.disabled = axes.length === 0;
      announce();
    });
    return button;
  });
  element.append(...buttons, depth);

  return {
    element,
    setSize(sites) {
      size = sites;
      if (axes.length > 0) announce();
    },
  };
}
