import { execSync } from "node:child_process";
import process from "node:process";
import { chromium } from "@playwright/test";
import { preview } from "vite";

/** Serves the built site, which is in `dist` unless `SITE` names another folder, and lends a browser to look at it. */
export async function withPlayground(use) {
  const server = await preview({
    build: { outDir: process.env.SITE ?? "dist" },
    preview: { host: "127.0.0.1", port: 0 },
  });
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
  try {
    await use(browser, `http://127.0.0.1:${server.httpServer.address().port}`);
  } finally {
    await browser.close();
    await server.close();
  }
}
