import load, { convert, Folder } from "../../generated/importer";
import { InputError } from "./errors";
import { asBytes } from "./files";
import type { Files, Imported, Scale } from "./types";

/**
 * Converts another tool's model, as `morula import` does. `name` is that of the main one among `files`.
 * The first call fetches the importers.
 */
export async function importModel(name: string, files: Files, scale: Scale = {}): Promise<Imported> {
  await load({ module_or_path: new URL("../../generated/importer_bg.wasm", import.meta.url) });
  const given = new Folder();
  for (const [name, bytes] of asBytes(files)) given.add(name, bytes);
  try {
    const { scene, files: made, notes } = convert(name, given, scale.siteSize, scale.stepTime);
    return { scene, files: Object.fromEntries(made.names().map((name) => [name, made.take(name)])), notes };
  } catch (error) {
    throw typeof error === "string" ? new InputError(error) : error;
  }
}
