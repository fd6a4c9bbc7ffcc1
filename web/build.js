// Bundles the pages and the engine's JavaScript into dist. scripts/web runs it.
import { cpSync } from "node:fs";
import { build } from "esbuild";

await build({
  // Each becomes dist/NAME.js, with dist/NAME.css if it imports styles.
  entryPoints: {
    morula: "src/morula.ts",
  },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
cpSync("generated/engine_bg.wasm", "dist/morula.wasm");
