import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// Each run has a port of its own, which its workers inherit.
process.env.PORT ??= String(20000 + (process.pid % 10000));
const baseURL = `http://127.0.0.1:${process.env.PORT}`;

export default defineConfig({
  testDir: "tests",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { baseURL, launchOptions: { executablePath: execSync("command -v chromium").toString().trim() } },
  webServer: { command: `python3 -m http.server --bind 127.0.0.1 --directory dist ${process.env.PORT}`, stderr: "ignore", url: `${baseURL}/morula.js` },
});
