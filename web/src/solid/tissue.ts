/** The cells, as one mesh with a colour for each. */

import { BufferAttribute, BufferGeometry, Color, Mesh, MeshPhongMaterial, SRGBColorSpace } from "three";
import type { Raycaster } from "three";
import type { Surfaces } from "../surfaces";
import type { ColourOf } from "./types";

/** How much darker than its colour a cell may be, so that neighbours of one colour can be told apart. */
const MOTTLING = 0.35;
/** How far the other cells fade to grey while one is selected. */
const FADING = 0.7;
const GREY = new Color("#909094");
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export class TissueMesh {
  readonly mesh = new Mesh(
    new BufferGeometry(),
    new MeshPhongMaterial({ vertexColors: true, specular: "#1c1c1c", shininess: 24 }),
  );
  #cells = new Uint32Array();
  #colourOf: ColourOf = () => [0, 0, 0];
  #selected: number | null = null;

  show({ positions, normals, cells, triangles }: Surfaces, colourOf: ColourOf): void {
    this.mesh.geometry.dispose();
    this.mesh.geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(positions, 3))
      .setAttribute("normal", new BufferAttribute(normals, 3))
      .setAttribute("color", new BufferAttribute(new Float32Array(positions.length), 3))
      .setIndex(new BufferAttribute(triangles, 1));
    this.#cells = cells;
    this.#colourOf = colourOf;
    this.#paint();
  }

  /** Returns whether that is a change. */
  select(id: number | null): boolean {
    if (id === this.#selected) return false;
    this.#selected = id;
    this.#paint();
    return true;
  }

  cellAlong(ray: Raycaster): number | null {
    const face = ray.intersectObject(this.mesh).at(0)?.face;
    return face ? this.#cells[face.a] : null;
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }

  #paint(): void {
    const cells = this.#cells;
    if (cells.length === 0) return;
    const colours = this.mesh.geometry.getAttribute("color");
    const showsSelected = this.#selected !== null && cells.includes(this.#selected);
    const colour = new Color();
    cells.forEach((id, vertex) => {
      if (id !== cells[vertex - 1]) {
        const [red, green, blue] = this.#colourOf(id);
        colour.setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
        if (showsSelected && id !== this.#selected) colour.lerp(GREY, FADING);
        colour.multiplyScalar(1 - MOTTLING * ((id * GOLDEN_RATIO) % 1));
      }
      colours.setXYZ(vertex, colour.r, colour.g, colour.b);
    });
    colours.needsUpdate = true;
  }
}
