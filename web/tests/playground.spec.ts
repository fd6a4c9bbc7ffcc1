import { readdirSync } from "node:fs";
import { alert, button, clock, expect, expectMoving, openScene, pause, rewrite, runToEnd } from "./playground-support";
import { SCENE, setNumber, share, stateHash, step, test } from "./playground-support";

const ENDLESS = SCENE.replace("steps: 60", "steps: 1000000");

test("the gallery pictures every bundled scene, and a click sets one moving", async ({ page }) => {
  await page.goto("/");
  const cards = page.locator("a.card");
  const bundled = readdirSync("../scenes").filter((file) => file.endsWith(".ron"));
  const listed = await cards.evaluateAll((links) => links.map((link) => `${link.getAttribute("href")}.ron`));
  expect(listed.sort()).toEqual(bundled.map((file) => `#scene=${file}`).sort());
  await expect(cards.locator("img[src*='.webp']")).toHaveCount(bundled.length);

  await page.getByRole("link", { name: "Hypoxic core" }).click();
  await expectMoving(page);
  await expect(page.getByRole("list", { name: "Legend" })).toContainText(/growing.*hypoxic.*necrotic.*oxygen/);
  await page.getByLabel("Colour", { exact: false }).first().selectOption("volume");
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("volume");
  await page.goBack();
  await expect(cards.first()).toBeVisible();
});

test("the keyboard steps, restarts and selects, and a seed fixes the run", async ({ page }) => {
  const atEnd = await runToEnd(page);
  await page.locator("#flat canvas").focus();
  await page.keyboard.press(".");
  await expect(clock(page)).toHaveText("Step 61");
  await page.keyboard.press("]");
  await expect(page.getByLabel("Selected cell")).toContainText("Cell 1");
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Selected cell")).toBeHidden();

  const again = async () => {
    await expect(clock(page)).toHaveText("Step 0");
    await page.locator("#speed").selectOption("fastest");
    await page.locator("#flat canvas").press("Space");
    await expect(clock(page)).toHaveText("Step 60");
    return stateHash(page);
  };
  await page.keyboard.press("r");
  expect(await again()).toBe(atEnd);
  await page.getByLabel("Seed").fill("2");
  await page.keyboard.press("Enter");
  expect(await again()).not.toBe(atEnd);
});

test("a shared link replays the sliders' changes to the same state", async ({ page, context }) => {
  await openScene(page, ENDLESS.replace(" seed: 1,", ""));
  await page.locator("#speed").selectOption("100");
  await expectMoving(page);
  await setNumber(page, "constants.size", 200);
  await expectMoving(page);
  await page.getByLabel("kinds.cell.adhesion.medium", { exact: true }).press("ArrowRight");
  await expectMoving(page);
  const hash = await pause(page);
  const link = await share(page);

  const colleague = await context.newPage();
  await colleague.goto(link);
  await expect(colleague.getByRole("status")).toContainText("the moment that was shared");
  expect(await stateHash(colleague)).toBe(hash);
  await expect(colleague.getByLabel("Value of constants.size")).toHaveValue("200");

  await colleague.goto(link.slice(0, -20));
  await expect(alert(colleague)).toContainText("The link is damaged");
  await expect(colleague.locator("a.card").first()).toBeVisible();
});

test("a slider acts on the living cell, and a value that cannot be is refused", async ({ page }) => {
  await runToEnd(page);
  await page.locator("#flat canvas").click();
  const volume = page.getByLabel("Selected cell").locator("dt:text-is('volume') + dd");
  expect(Math.abs(Number(await volume.innerText()) - 100)).toBeLessThan(15);
  await setNumber(page, "constants.size", 300);
  await button(page, "Play").click();
  await expect.poll(async () => Number(await volume.innerText())).toBeGreaterThan(280);
  await setNumber(page, "kinds.cell.volume.strength", -1);
  await expect(alert(page)).toContainText("at least 0");
  await expect(page.getByLabel("Value of kinds.cell.volume.strength")).toHaveValue("5");
});

test("a mistake is marked while the old run goes on, and edits survive a reload", async ({ page }) => {
  await page.goto("/#scene=amoeboid");
  await page.locator("#speed").selectOption("30");
  await rewrite(page, ENDLESS.replace("strength", "strenth"));
  await page.keyboard.press("Control+Enter");
  await expect(page.locator("#problem")).toContainText("Line 4");
  await expect(page.locator(".cm-lintRange-error")).toContainText("strenth");
  await expectMoving(page);

  await page.reload();
  await expect(page.locator(".cm-content")).toContainText("strenth");
  await rewrite(page, ENDLESS);
  await button(page, "Run").click();
  await expect(page.locator("#edit-state")).toHaveText("This is the scene that runs.");
  await page.getByRole("link", { name: "all scenes" }).click();
  await page.locator(".own").getByRole("link", { name: "Amoeboid cell" }).click();
  await expect(page.locator("#about")).toHaveText("A few cells.");
});

test("a scene whose step takes for ever can be stopped and mended", async ({ page }) => {
  const heavy = "abs(" + Array.from({ length: 150 }, (_, n) => `sin(field.f + ${n})`).join(" + ") + ")";
  const field = `fields: {"f": (diffusion: 1, initial: 1, reaction: "${heavy}")},`;
  await openScene(page, ENDLESS.replace("[40, 40]),", `[1500, 1500]), ${field}`));
  await button(page, "Stop").click();
  await expect(page.getByRole("status")).toContainText("Stopped");
  await rewrite(page, ENDLESS);
  await button(page, "Run").click();
  await expectMoving(page);
  await expect(button(page, "Stop")).toBeHidden();
});

test("names that look like markup stay text", async ({ page }) => {
  const name = "<img src=x onerror=alert(1)>";
  await runToEnd(page, SCENE.replaceAll('"cell"', `"${name}"`).replace("A few cells.", name));
  await page.keyboard.press("]");
  for (const part of ["#about", "#legend", "#sliders", "#plot", "#inspector"]) {
    await expect(page.locator(part)).toContainText(name);
  }
  await expect(page.locator("#bench img")).toHaveCount(0);
});

test("a 3D scene shows surfaces or a section, and all fits a phone", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto("/#scene=spheroid");
  await expectMoving(page);
  await expect(page.locator("#solid canvas")).toBeVisible();
  await pause(page);
  expect(await step(page)).toBeGreaterThan(0);
  await page.getByLabel("Section", { exact: true }).check();
  await expect(async () => {
    await page.locator("#flat canvas").click();
    await expect(page.getByLabel("Selected cell")).toContainText("volume", { timeout: 1000 });
  }).toPass();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expect(button(page, "Play")).toBeInViewport();
});
