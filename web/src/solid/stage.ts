/** The camera and its lights, the ways to move it, and drawing on demand. */

import {
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  type WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Triple } from "../surfaces";

/** In degrees, across the narrower side of the view. */
const FIELD_OF_VIEW = 26;
const FIRST_DIRECTION = new Vector3(0.7, -1, 0.6).normalize();
/** How far above the middle the tissue stands, in pixels, to keep clear of the controls. */
const LIFT = 24;
const TURN_BY_KEY = Math.PI / 18;
const ZOOM_BY_KEY = 0.85;

export class Stage {
  readonly scene = new Scene();
  readonly #renderer: WebGLRenderer;
  readonly #camera = new PerspectiveCamera();
  readonly #controls: OrbitControls;
  readonly #resizes: ResizeObserver;
  #pendingFrame: number | undefined;

  constructor(renderer: WebGLRenderer, root: HTMLElement) {
    this.#renderer = renderer;
    const canvas = renderer.domElement;
    canvas.tabIndex = 0;
    canvas.role = "application";
    canvas.ariaLabel = "The tissue in 3D. Arrow keys turn it, plus and minus zoom, and 0 goes back.";
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    canvas.addEventListener("webglcontextrestored", () => this.redraw());

    this.#camera.up.set(0, 0, 1);
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener("change", () => this.redraw());

    // The main light goes with the camera, so that no side of the tissue is left in the dark.
    const lamp = new DirectionalLight("white", 2.2);
    lamp.position.set(-0.5, 0.7, 1);
    this.#camera.add(lamp, lamp.target);
    const sky = new HemisphereLight("white", "#c4c4cc", 1.5);
    sky.position.copy(this.#camera.up);
    this.scene.add(this.#camera, sky);

    this.#resizes = new ResizeObserver(() => this.#resize(root.clientWidth, root.clientHeight));
    this.#resizes.observe(root);
  }

  /** Looks at the whole of a lattice. */
  frame(size: Triple): void {
    const radius = Math.hypot(...size) / 2;
    const distance = radius / Math.sin(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    const controls = this.#controls;
    controls.target0.set(...size).subScalar(1).divideScalar(2);
    controls.position0.copy(controls.target0).addScaledVector(FIRST_DIRECTION, distance);
    controls.minDistance = distance / 20;
    controls.maxDistance = distance * 3;
    this.#camera.near = distance / 100;
    this.#camera.far = distance * 10;
    this.resetView();
  }

  resetView(): void {
    this.#controls.reset();
  }

  towardsViewer(): Triple {
    return this.#camera.getWorldDirection(new Vector3()).negate().toArray();
  }

  rayThrough({ offsetX, offsetY }: MouseEvent): Raycaster {
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), this.#camera);
    return ray;
  }

  /** Draws once before the next frame, however often it is asked. */
  redraw(): void {
    this.#pendingFrame ??= requestAnimationFrame(() => this.#draw());
  }

  toBlob(): Promise<Blob> {
    // A WebGL canvas keeps its pixels only until they are shown.
    this.#draw();
    return new Promise((resolve, reject) =>
      this.#renderer.domElement.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("The view is empty.")))),
    );
  }

  dispose(): void {
    this.#cancelFrame();
    this.#resizes.disconnect();
    this.#controls.dispose();
    this.#renderer.dispose();
    // A page gets only a few contexts.
    this.#renderer.forceContextLoss();
  }

  #draw(): void {
    this.#cancelFrame();
    this.#renderer.render(this.scene, this.#camera);
  }

  #cancelFrame(): void {
    if (this.#pendingFrame !== undefined) cancelAnimationFrame(this.#pendingFrame);
    this.#pendingFrame = undefined;
  }

  #resize(width: number, height: number): void {
    if (width === 0 || height === 0) return;
    this.#renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    const halfHeight = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) * Math.max(1, height / width);
    this.#camera.fov = 2 * MathUtils.radToDeg(Math.atan(halfHeight));
    this.#camera.setViewOffset(width, height, 0, LIFT, width, height);
    this.#draw();
  }

  #onKey(event: KeyboardEvent): void {
    const controls = this.#controls;
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => controls.rotateLeft(-TURN_BY_KEY),
      ArrowRight: () => controls.rotateLeft(TURN_BY_KEY),
      ArrowUp: () => controls.rotateUp(-TURN_BY_KEY),
      ArrowDown: () => controls.rotateUp(TURN_BY_KEY),
      "+": () => controls.dollyIn(ZOOM_BY_KEY),
      "=": () => controls.dollyIn(ZOOM_BY_KEY),
      "-": () => controls.dollyOut(ZOOM_BY_KEY),
      "0": () => this.resetView(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}
