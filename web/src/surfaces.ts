/** The shapes of cells, as triangles. */

export type Triple = [number, number, number];

/** A block of sites to leave out: those from `from` up to, but not with, `to`. It may reach past the lattice. */
export interface Cut {
  from: Triple;
  to: Triple;
}

/** All that can be seen of a tissue, as one mesh. Site (x, y, z) has its middle at (x, y, z). */
export interface Surfaces {
  /** The lattice's number of sites along each axis. */
  size: Triple;
  /** Three numbers for each vertex. */
  positions: Float32Array<ArrayBuffer>;
  /** Three numbers for each vertex: a unit vector that points out of its cell. */
  normals: Float32Array<ArrayBuffer>;
  /** The id of each vertex's cell. */
  cells: Uint32Array<ArrayBuffer>;
  /** Three vertices for each triangle, anticlockwise from outside. */
  triangles: Uint32Array<ArrayBuffer>;
}

/** What `postMessage` can hand over without a copy. */
export function buffersOf({ positions, normals, cells, triangles }: Surfaces): ArrayBuffer[] {
  return [positions.buffer, normals.buffer, cells.buffer, triangles.buffer];
}
