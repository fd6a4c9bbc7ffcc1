/** The bundled scenes as the gallery presents them. */

export interface Entry {
  name: string;
  title: string;
  blurb: string;
  /** How the name of the first plot begins, if that is not the number of cells. */
  plot?: string;
  tracks?: boolean;
}

const SPEED = "Mean speed";
const CONTACTS = "Contacts";
const MEASURE = "Measure";

export const CATALOGUE: Record<string, Entry[]> = {
  "Growth and fate": [
    { name: "therapy", title: "Tumour under attack", blurb: "T cells and a daily drug wear a spheroid down." },
    { name: "hypoxia", title: "Hypoxic core", blurb: "A spheroid outgrows its oxygen." },
    { name: "spheroid", title: "Spheroid in 3D", blurb: "One cell becomes a ball that you can cut open." },
    { name: "niche", title: "Stem-cell niche", blurb: "Only contact keeps the daughters stem cells." },
    { name: "monolayer", title: "Contact inhibition", blurb: "A colony grows only at its rim." },
    { name: "wound", title: "Wound healing", blurb: "A sheet closes a scratch." },
    { name: "tumour", title: "Competing clones", blurb: "Founders differ in size and in death rate." },
    { name: "cell-cycle", title: "Cell cycle", blurb: "An oscillator in each cell times its division." },
    { name: "fates-probabilities", title: "Fates by probability", blurb: "Asymmetric division, as in PhysiCell." },
    { name: "fates-weights", title: "Fates by weight", blurb: "The same lineage, with weighted fates." },
  ],
  "Cells on the move": [
    { name: "collective", title: "Collective migration", blurb: "Crawling cells that stick together.", plot: SPEED },
    { name: "epidermis", title: "T cells on patrol", blurb: "They squeeze through a packed epidermis.", plot: SPEED },
    { name: "macrophage", title: "The chase", blurb: "A macrophage hunts a bacterium by its smell.", plot: SPEED },
    { name: "chamber", title: "Chemotaxis", blurb: "Cells climb a gradient.", plot: SPEED, tracks: true },
    { name: "gaps", title: "Through the gaps", blurb: "A stiff nucleus holds its cell back.", plot: SPEED },
    { name: "amoeboid", title: "Amoeboid cell", blurb: "Protrusions come and go.", plot: SPEED, tracks: true },
    { name: "gliding", title: "Gliding cell", blurb: "A broad front, as in a keratocyte.", plot: SPEED, tracks: true },
    { name: "microchannel", title: "Microchannel", blurb: "One cell between two walls.", plot: SPEED },
  ],
  "Adhesion and shape": [
    { name: "sorting", title: "Cell sorting", blurb: "Two kinds part by their adhesion alone.", plot: CONTACTS },
    { name: "sorting-3d", title: "Sorting in 3D", blurb: "One kind gathers inside the other.", plot: CONTACTS },
    { name: "cadherins", title: "Cadherins", blurb: "Cells sort by how much they express.", plot: MEASURE },
    { name: "sheet", title: "Stretched sheet", blurb: "Tension gathers around a hole.", plot: "Mean tension" },
    { name: "elongated", title: "Long cells", blurb: "Their shape weaves them into a network.", plot: MEASURE },
  ],
  "Signals and chemistry": [
    { name: "vessels", title: "Blood vessels", blurb: "Endothelial cells draw each other into cords.", plot: CONTACTS },
    { name: "turing", title: "Turing pattern", blurb: "Two chemicals decide the fates." },
    { name: "lateral-inhibition", title: "Delta and Notch", blurb: "Neighbours inhibit each other.", plot: MEASURE },
    { name: "invasion", title: "Invasion", blurb: "A tumour digests its way into the matrix." },
    { name: "drug", title: "Drug delivery", blurb: "From the blood to the nucleus, where it kills." },
    {
      name: "sodium-pump",
      title: "Sodium pump",
      blurb: "ATP buys a gradient, which buys glucose.",
      plot: "Mean species.glucose",
    },
  ],
};

export function entryOf(name: string): Entry | undefined {
  return Object.values(CATALOGUE)
    .flat()
    .find((entry) => entry.name === name);
}

export function titleOf(name: string): string {
  return entryOf(name)?.title ?? name;
}
