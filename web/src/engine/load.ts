import * as native from "../../generated/engine";

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/** Loads the engine, by default from `morula.wasm` beside this script. Further calls wait for the first. */
export async function init(wasm?: URL | string | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= native.default({
    module_or_path: wasm ?? new URL("../../generated/engine_bg.wasm", import.meta.url),
  });
  try {
    await loading;
    isLoaded = true;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** @internal What the crate in `web/engine` exports. */
export function engine(): typeof native {
  if (!isLoaded) throw new Error("Morula is not loaded yet: call `await init()` first");
  return native;
}
