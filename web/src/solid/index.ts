/** A 3D tissue that can be turned, cut open and clicked on. */

import { WebGLRenderer } from "three";
import { createCutter } from "./cutter";
import { Lines } from "./lines";
import { Stage } from "./stage";
import { readTheme } from "./theme";
import { TissueMesh } from "./tissue";
import type { SolidOptions, SolidView } from "./types";
import "./solid.css";

export type { ColourOf, SolidOptions, SolidView } from "./types";

/** A press that moves further than this, in pixels, turns the view and picks nothing. */
const CLICK_SLACK = 5;
const NO_WEBGL = "This browser cannot draw in 3D: WebGL 2 is missing or switched off. The simulation still runs.";

/** Fills `parent`, which needs a size of its own. */
export function createSolidView(parent: HTMLElement, options: SolidOptions): SolidView {
  const root = parent.appendChild(document.createElement("div"));
  root.className = "solid";
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true });
  if (!context) return apology(root);
  root.append(canvas);

  const stage = new Stage(new WebGLRenderer({ canvas, context }), root);
  const tissue = new TissueMesh();
  const lines = new Lines();
  stage.scene.add(tissue.mesh, lines.group);
  const cutter = createCutter(() => stage.towardsViewer(), options.onCut);
  root.append(cutter.element);

  const applyTheme = (): void => {
    const theme = readTheme(root);
    stage.scene.background = theme.surface;
    lines.setTheme(theme);
    stage.redraw();
  };
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  darkness.addEventListener("change", applyTheme);
  applyTheme();

  let pressed: PointerEvent | undefined;
  canvas.addEventListener("pointerdown", (event) => (pressed = event));
  canvas.addEventListener("click", (event) => {
    if (pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > CLICK_SLACK) return;
    options.onPick(tissue.cellAlong(stage.rayThrough(event)));
  });

  let shownSize = "";
  return {
    show(surfaces, colourOf) {
      tissue.show(surfaces, colourOf);
      if (String(surfaces.size) !== shownSize) {
        shownSize = String(surfaces.size);
        stage.frame(surfaces.size);
        lines.setBox(surfaces.size);
        cutter.setSize(surfaces.size);
      }
      stage.redraw();
    },
    setLines(tracks, links) {
      lines.setSegments(tracks, links);
      stage.redraw();
    },
    select(id) {
      if (tissue.select(id)) stage.redraw();
    },
    resetView: () => stage.resetView(),
    toBlob: () => stage.toBlob(),
    destroy() {
      darkness.removeEventListener("change", applyTheme);
      tissue.dispose();
      lines.dispose();
      stage.dispose();
      root.remove();
    },
  };
}

function apology(root: HTMLElement): SolidView {
  const message = root.appendChild(document.createElement("p"));
  message.role = "alert";
  message.textContent = NO_WEBGL;
  const nothing = (): void => {};
  return {
    show: nothing,
    setLines: nothing,
    select: nothing,
    resetView: nothing,
    toBlob: () => Promise.reject(new Error(NO_WEBGL)),
    destroy: () => root.remove(),
  };
}
