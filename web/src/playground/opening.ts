/** Files that the user drops or chooses: a scene, a checkpoint or another tool's model, with what it reads. */

import { fromEvent, type FileWithPath } from "file-selector";
import type { Files } from "../morula";
import { find } from "./dom";
import { attempt } from "./messages";
import { recipeOf } from "./run/recipe";
import { takeEngine } from "./run/workers";
import type { Work } from "./shelf";

type Contents = Map<string, Uint8Array>;

const MOST_MEBIBYTES = 512;
/** A model tells what it is within this many bytes. */
const HEAD_BYTES = 1 << 16;

/** How the main file is known among several: by its name or by its text, and the surest sign first. */
const SIGNS: { name?: RegExp; text?: RegExp }[] = [
  { name: /\.ron$/i },
  { text: /^MORULA/ },
  { name: /\.cc3d$/i },
  { name: /(^|\/)PhysiCell_settings\.xml$/i },
  { text: /<(CompuCell3D|MorpheusModel|PhysiCell_settings)\b/i },
  { text: /\bfield_size\b|new CPM\./ },
  { text: /<(\w+:)?sbml\b/ },
  { name: /\.piff?$/i },
];

export function listenForFiles(open: (work: Work) => Promise<void>): void {
  const chooser = find<HTMLInputElement>("#files");
  const veil = find("#drop");
  const take = (event: Event): void =>
    attempt("This cannot be opened", async () => {
      const files = (await fromEvent(event)) as FileWithPath[];
      chooser.value = "";
      if (files.length > 0) await open(await workOf(await read(files)));
    });
  const onFiles = (type: "dragover" | "drop", then: (event: Event) => void): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      veil.hidden = type === "drop";
      then(event);
    };
    addEventListener(type, listener, { capture: true });
  };
  find("#open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", take);
  onFiles("dragover", () => undefined);
  onFiles("drop", take);
  addEventListener("dragleave", (event) => (veil.hidden ||= event.relatedTarget === null));
}

async function read(files: FileWithPath[]): Promise<Contents> {
  const mebibytes = files.reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
  if (mebibytes > MOST_MEBIBYTES) {
    throw new Error(`The files hold ${Math.ceil(mebibytes)} MiB, and the playground takes at most ${MOST_MEBIBYTES}.`);
  }
  const named = async (file: FileWithPath): Promise<[string, Uint8Array]> => [
    file.path.replace(/^\.?\//, ""),
    new Uint8Array(await file.arrayBuffer()),
  ];
  return new Map(await Promise.all(files.map(named)));
}

async function workOf(contents: Contents): Promise<Work> {
  const [path, bytes] = mainFile(contents);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const name = path.slice(folder.length).replace(/\.[^.]*$/, "");
  if (/\.bin$/i.test(path) || headOf(bytes).startsWith("MORULA")) {
    return { recipe: { ...recipeOf(name, ""), checkpoint: bytes } };
  }
  if (/\.ron$/i.test(path)) {
    const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
    return { recipe: recipeOf(name, text, filesNamedIn(text, folder, contents)) };
  }
  const engine = takeEngine();
  try {
    const { scene, files, notes } = await engine.use((service) =>
      service.importModel(path, Object.fromEntries(contents)),
    );
    return { recipe: recipeOf(name, scene, files), notes };
  } finally {
    engine.stop();
  }
}

/** Files that are chosen one by one come without their folders, so a file's own name will do as well as its path. */
function filesNamedIn(text: string, folder: string, contents: Contents): Files {
  const found = Array.from(text.matchAll(/"([^"\n]+)"/g)).flatMap(([, name]) => {
    const bytes = contents.get(folder + name) ?? contents.get(folder + name.slice(name.lastIndexOf("/") + 1));
    return bytes ? [[name, bytes] as const] : [];
  });
  return Object.fromEntries(found);
}

function headOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
}

/** Without any sign it is the first, of which the importer then says what is wrong. */
function mainFile(contents: Contents): [string, Uint8Array] {
  const files = [...contents].sort(([a], [b]) => a.length - b.length);
  for (const { name, text } of SIGNS) {
    const found = files.find(([path, bytes]) => name?.test(path) || text?.test(headOf(bytes)));
    if (found) return found;
  }
  return files[0];
}
