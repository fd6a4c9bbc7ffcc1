import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test as base, expect, type Page } from "@playwright/test";

export { expect };

/** Every test also holds the page to its promises: no request to another site, and no uncaught error. */
export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const slips: string[] = [];
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== baseURL && !request.url().startsWith("data:")) slips.push(request.url());
    });
    context.on("weberror", (failure) => slips.push(failure.error().message));
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await use(context);
    expect(slips).toEqual([]);
  },
});

export const SCENE = `// A few cells.
(
    lattice: (size: [40, 40]), temperature: 10, steps: 60, seed: 1, constants: {"size": 100},
    kinds: {"cell": (volume: (target: "size", strength: 5), adhesion: {"medium": 10, "cell": 10})},
    cells: [Box(kind: "cell", from: [15, 15], size: [10, 10])],
    measures: {"area": "mean(volume)"},
)`;

export function morula(...args: string[]) {
  return execFileSync("../target/debug/morula", args, { encoding: "utf8" });
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const alert = (page: Page) => page.locator("#error");
export const clock = (page: Page) => page.locator("#time");

export async function step(page: Page) {
  return Number(/Step ([\d,]+)/.exec(await clock(page).innerText())?.[1].replaceAll(",", "") ?? -1);
}

export async function expectMoving(page: Page) {
  const before = await step(page);
  await expect.poll(() => step(page)).toBeGreaterThan(Math.max(before, 0));
}

export async function stateHash(page: Page) {
  await expect(page.locator("#hash")).toHaveText(/^\w+$/);
  return page.locator("#hash").innerText();
}

export async function pause(page: Page) {
  await button(page, "Pause").click();
  return stateHash(page);
}

export async function drop(page: Page, files: Record<string, string | Buffer>) {
  const contents = Object.entries(files).map(([name, content]) => ({ name, bytes: [...Buffer.from(content)] }));
  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of contents) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, contents);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

export async function openScene(page: Page, text: string) {
  await page.goto("/");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Open").click();
  await (await chooser).setFiles({ name: "mine.ron", mimeType: "text/plain", buffer: Buffer.from(text) });
}

export async function runToEnd(page: Page, text = SCENE) {
  await openScene(page, text);
  await expect(page.getByRole("status")).toContainText("The scene ends here");
  return stateHash(page);
}

/** The path of the file, and its bytes. */
export async function download(page: Page, what: string) {
  await button(page, "Download").click();
  const started = page.waitForEvent("download");
  await page.locator("#downloads").getByRole("button", { name: what }).click();
  const path = await (await started).path();
  return { path, bytes: readFileSync(path) };
}

export async function share(page: Page) {
  await button(page, "Share").click();
  await expect(page.getByRole("status")).toContainText("Link copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

export async function setNumber(page: Page, path: string, value: number) {
  await page.getByLabel(`Value of ${path}`).fill(String(value));
  await page.keyboard.press("Enter");
}

export async function rewrite(page: Page, text: string) {
  await page.getByRole("tab", { name: "Edit scene" }).click();
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}
