import { defineConfig, type Rollup } from "vite";

// The page, the library and the workers share one copy of the engine.
const assetFileNames = ({ names }: Rollup.PreRenderedAsset): string =>
  names.includes("engine_bg.wasm") ? "morula.wasm" : "assets/[name]-[hash][extname]";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  worker: { format: "es", rolldownOptions: { output: { assetFileNames } } },
  build: {
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { playground: "index.html", morula: "src/morula.ts", "morula-scene": "src/element/index.ts" },
      preserveEntrySignatures: "strict",
      output: { entryFileNames: "[name].js", assetFileNames },
    },
  },
});
