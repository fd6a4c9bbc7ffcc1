import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test, type Page } from "@playwright/test";

const MORULA = fileURLToPath(new URL("../../target/debug/morula", import.meta.url));
const NAME = "<img src=x onerror=alert(1)>";
const SCENE = `(lattice: (size: [30, 30]), temperature: 10, steps: 40, seed: 5,
  kinds: {"${NAME}": (adhesion: {"*": 4}, volume: (target: 16, strength: 4), growth: (rate: 1, limit: 40), division: (min_volume: 28))},
  cells: [Box(kind: "${NAME}", from: [12, 12], size: [4, 4])], outputs: (populations: 5, frames: 10))`;

/** Runs the scene, opens its report, and returns all that the page should not have done. */
async function open(page: Page, command: string, ...flags: string[]) {
  const cwd = test.info().outputPath();
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "scene.ron"), SCENE);
  execFileSync(MORULA, [command, "scene.ron", "--out", "out", ...flags], { cwd });
  execFileSync(MORULA, ["report", "out"], { cwd });
  const url = pathToFileURL(join(cwd, "out/report.html")).href;
  const faults: string[] = [];
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(url);
  return faults;
}

async function expectToFitAPhone(page: Page) {
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
}

test("a run's movie plays, and is scrubbed by keyboard", async ({ page }) => {
  const faults = await open(page, "run");
  const frame = page.locator(".movie img:visible");
  await expect(frame).toHaveAttribute("alt", "step 40");
  await page.getByRole("slider").press("Home");
  await page.keyboard.press("ArrowRight");
  await expect(frame).toHaveAttribute("alt", "step 10");
  expect(await frame.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(100);
  await page.keyboard.press("Space");
  await expect(frame).toHaveAttribute("alt", "step 40");
  await page.getByRole("slider").press("Home");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(frame).toHaveAttribute("alt", "step 40");

  await expect(page.getByRole("region", { name: "Lineage" }).getByRole("listitem")).toHaveText(NAME);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "scene.ron" }).click();
  expect((await download).suggestedFilename()).toBe("scene.ron");
  await expectToFitAPhone(page);
  expect(faults).toEqual([]);
});

test("a sweep has a plot, and a picture of each setting", async ({ page }) => {
  const faults = await open(page, "sweep", "--vary", "temperature=5,10,20", "--replicates", "2");
  await expect(page.getByRole("img", { name: "cells against temperature" })).toBeVisible();
  await expect(page.getByRole("img", { name: "The last frame" })).toHaveCount(3);
  await expectToFitAPhone(page);
  expect(faults).toEqual([]);
});
