/** A plane of the lattice, to pan, zoom and pick cells from. */

import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Section } from "../../morula";
import { element, onThemeChange, themeColour } from "../dom";
import { boundsOf, siteAt, type Plane, type Rectangle } from "./geometry";
import { Raster } from "./raster";

export interface FlatPicture {
  section: Section;
  hexagonal: boolean;
  tracks: Float32Array;
  links: Float32Array;
  selected: number | null;
}

const MOST_ZOOM = 64;
export const ZOOM_STEP = 1.5;
const PAN_STEP = 40;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
/** Tracks fade in this many stages. */
const FADES = 8;

/** Where the plane lies on the canvas, in the screen's own pixels. */
interface Layout {
  plane: Plane;
  whole: Rectangle;
  visible: Rectangle;
  pixelsPerSite: number;
  raster: Raster;
}

export class FlatView {
  readonly #canvas = element("canvas", {
    tabIndex: 0,
    role: "application",
    ariaLabel: "The tissue. Arrows pan, plus and minus zoom, 0 shows all, and Enter selects the cell in the middle.",
  });
  /** Shines through where the canvas is clear. */
  readonly #medium = element("div", { className: "medium", hidden: true });
  readonly #zoom = zoom<HTMLCanvasElement, unknown>().scaleExtent([1, MOST_ZOOM]).clickDistance(4);
  readonly #onPick: (id: number | null) => void;
  #picture: FlatPicture | undefined;
  #layout: Layout | undefined;
  #density = 1;

  constructor(parent: HTMLElement, onPick: (id: number | null) => void) {
    const canvas = this.#canvas;
    this.#onPick = onPick;
    parent.append(this.#medium, canvas);
    // One finger scrolls the page, until there is somewhere to pan to.
    this.#zoom.filter((event: MouseEvent | TouchEvent) =>
      "touches" in event ? event.touches.length > 1 || zoomTransform(canvas).k > 1 : !event.button,
    );
    select(canvas).call(this.#zoom.on("zoom", () => this.#layOutAnew()));
    canvas.addEventListener("click", ({ offsetX, offsetY }) => this.#pick(offsetX, offsetY));
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#resize()).observe(canvas);
    onThemeChange(() => this.#draw());
  }

  show(picture: FlatPicture): void {
    const plane = this.#layout?.plane;
    const { width, height } = picture.section;
    if (plane?.width !== width || plane.height !== height || plane.hexagonal !== picture.hexagonal) {
      this.#layout = undefined;
    }
    this.#picture = picture;
    this.#draw();
  }

  clear(): void {
    this.#picture = undefined;
    this.resetView();
  }

  zoomBy(factor: number): void {
    this.#zoom.scaleBy(select(this.#canvas), factor);
  }

  resetView(): void {
    this.#zoom.transform(select(this.#canvas), zoomIdentity);
  }

  /** What is in sight of the plane. */
  snapshot(): Promise<ImageBitmap> {
    if (!this.#layout) return createImageBitmap(this.#canvas);
    const { left, top, width, height } = this.#layout.visible;
    return createImageBitmap(this.#canvas, left, top, width, height);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const canvas = this.#canvas;
    if (event.key in ARROWS) {
      const [x, y] = ARROWS[event.key].map((sign) => (sign * PAN_STEP) / zoomTransform(canvas).k);
      this.#zoom.translateBy(select(canvas), x, y);
    } else if (event.key === "+" || event.key === "=") this.zoomBy(ZOOM_STEP);
    else if (event.key === "-") this.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") this.resetView();
    else if (event.key === "Enter") this.#pick(canvas.clientWidth / 2, canvas.clientHeight / 2);
    else return;
    event.preventDefault();
  }

  #pick(offsetX: number, offsetY: number): void {
    if (!this.#picture || !this.#layout) return;
    const { plane, whole, pixelsPerSite } = this.#layout;
    const bounds = boundsOf(plane);
    const x = (offsetX * this.#density - whole.left) / pixelsPerSite;
    const y = (offsetY * this.#density - whole.top) / pixelsPerSite;
    const isInside = x >= 0 && y >= 0 && x < bounds.width && y < bounds.height;
    const id = isInside ? this.#picture.section.ids[siteAt(plane, bounds.left + x, bounds.top + y)] : 0;
    this.#onPick(id || null);
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.#canvas;
    this.#density = Math.min(devicePixelRatio, 2);
    this.#canvas.width = Math.round(clientWidth * this.#density);
    this.#canvas.height = Math.round(clientHeight * this.#density);
    this.#zoom.translateExtent([
      [0, 0],
      [clientWidth, clientHeight],
    ]);
    this.zoomBy(1);
  }

  #layOutAnew(): void {
    this.#layout = undefined;
    this.#draw();
  }

  #layOut({ section, hexagonal }: FlatPicture): Layout | undefined {
    const canvas = this.#canvas;
    const plane = { width: section.width, height: section.height, hexagonal };
    const bounds = boundsOf(plane);
    const { x, y, k } = zoomTransform(canvas);
    const pixelsPerSite = k * Math.min(canvas.width / bounds.width, canvas.height / bounds.height);
    const width = bounds.width * pixelsPerSite;
    const height = bounds.height * pixelsPerSite;
    const whole = {
      left: Math.round(x * this.#density + (k * canvas.width - width) / 2),
      top: Math.round(y * this.#density + (k * canvas.height - height) / 2),
      width: Math.round(width),
      height: Math.round(height),
    };
    const left = Math.max(whole.left, 0);
    const top = Math.max(whole.top, 0);
    const visible = {
      left,
      top,
      width: Math.min(whole.left + whole.width, canvas.width) - left,
      height: Math.min(whole.top + whole.height, canvas.height) - top,
    };
    if (visible.width < 1 || visible.height < 1) return undefined;
    for (const [name, pixels] of Object.entries(visible))
      this.#medium.style.setProperty(name, `${pixels / this.#density}px`);
    const corner = {
      x: bounds.left + (left - whole.left) / pixelsPerSite,
      y: bounds.top + (top - whole.top) / pixelsPerSite,
    };
    const raster = new Raster(plane, { ...visible, ...corner, pixelsPerSite }, Math.round(this.#density) || 1);
    return { plane, whole, visible, pixelsPerSite, raster };
  }

  #draw(): void {
    const context = this.#canvas.getContext("2d");
    const picture = this.#picture;
    context?.reset();
    this.#medium.hidden = !picture;
    if (!context || !picture) return;
    const layout = (this.#layout ??= this.#layOut(picture));
    if (!layout) return;
    const { left, top, width, height } = layout.visible;
    context.putImageData(layout.raster.paint(picture.section, picture.selected), left, top);
    if (picture.links.length + picture.tracks.length === 0) return;
    context.rect(left, top, width, height);
    context.clip();
    this.#drawLines(context, layout, picture);
  }

  #drawLines(context: CanvasRenderingContext2D, { plane, whole, pixelsPerSite }: Layout, picture: FlatPicture): void {
    const bounds = boundsOf(plane);
    context.translate(whole.left, whole.top);
    context.scale(pixelsPerSite, pixelsPerSite);
    context.translate(-bounds.left, -bounds.top);
    context.lineWidth = (1.3 * this.#density) / pixelsPerSite;
    context.strokeStyle = "rgb(255 255 255 / 0.7)";
    stroke(context, picture.links);
    context.strokeStyle = themeColour("ink");
    const perFade = 6 * Math.ceil(picture.tracks.length / 6 / FADES);
    for (let fade = 0; fade < FADES; fade++) {
      context.globalAlpha = (0.85 * (fade + 1)) / FADES;
      stroke(context, picture.tracks.subarray(fade * perFade, (fade + 1) * perFade));
    }
  }
}

function stroke(context: CanvasRenderingContext2D, segments: Float32Array): void {
  context.beginPath();
  for (let start = 0; start < segments.length; start += 6) {
    context.moveTo(segments[start], segments[start + 1]);
    context.lineTo(segments[start + 3], segments[start + 4]);
  }
  context.stroke();
}
