/** The lattice's box, the cells' tracks, and their links. */

import { Box3, Box3Helper, BufferAttribute, BufferGeometry, Group, LineBasicMaterial, LineSegments } from "three";
import type { Triple } from "../surfaces";
import type { Theme } from "./theme";

/** Tracks and links begin inside cells, so they show through them. */
function overlay(opacity: number): LineSegments<BufferGeometry, LineBasicMaterial> {
  const material = new LineBasicMaterial({ transparent: true, opacity, depthTest: false });
  return new LineSegments(new BufferGeometry(), material);
}

export class Lines {
  readonly #boxMaterial = new LineBasicMaterial({ transparent: true, opacity: 0.4 });
  readonly #box = new Box3Helper(new Box3());
  readonly #tracks = overlay(0.6);
  readonly #links = overlay(0.8);
  readonly group = new Group().add(this.#box, this.#tracks, this.#links);

  constructor() {
    this.#box.material = this.#boxMaterial;
  }

  setTheme({ muted, ink, accent }: Theme): void {
    this.#boxMaterial.color = muted;
    this.#tracks.material.color = ink;
    this.#links.material.color = accent;
  }

  setBox(size: Triple): void {
    const { min, max } = this.#box.box;
    min.setScalar(-0.5);
    max.set(...size).add(min);
  }

  setSegments(tracks: Float32Array, links: Float32Array): void {
    replaceSegments(this.#tracks, tracks);
    replaceSegments(this.#links, links);
  }

  dispose(): void {
    this.#box.dispose();
    for (const { geometry, material } of [this.#tracks, this.#links]) {
      geometry.dispose();
      material.dispose();
    }
  }
}

function replaceSegments(lines: LineSegments, ends: Float32Array): void {
  lines.geometry.dispose();
  lines.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(ends, 3));
}
