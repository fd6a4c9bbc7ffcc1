import { expect, test, type Page } from "@playwright/test";
import { build, type Rollup } from "vite";
import type { SolidView } from "../src/solid";

declare const view: SolidView;

/** A red cell, buried in a blue one. */
const SCENE = `(
    lattice: (size: [20, 20, 20]), temperature: 1, steps: 1, seed: 1,
    kinds: {"c": (volume: (target: 100, strength: 1))},
    cells: [Box(kind: "c", from: [2, 2, 2], size: [16, 16, 16]), Box(kind: "c", from: [6, 6, 6], size: [8, 8, 8])],
)`;

const PAGE = `<!doctype html>
<link rel="stylesheet" href="solid.css">
<main style="width: 400px; height: 400px; --surface: #fff; --ink: #000; --muted: #888; --accent: #080"></main>
<output></output>
<script type="module">
  import { init, Simulation } from "./morula.js";
  import { createSolidView } from "./solid.js";
  await init();
  const simulation = new Simulation(${JSON.stringify(SCENE)});
  const show = (cut) => view.show(simulation.surfaces(cut), (id) => (id === 1 ? [0, 0, 255] : [255, 0, 0]));
  const onPick = (id) => (document.querySelector("output").value = id);
  window.view = createSolidView(document.querySelector("main"), { onPick, onCut: show });
  show();
</script>`;

const files = new Map<string, string>([["solid.html", PAGE]]);

test.beforeAll(async () => {
  const lib = { entry: "src/solid/index.ts", formats: ["es" as const], fileName: "solid" };
  const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false, minify: false } });
  for (const file of (built as Rollup.RollupOutput[])[0].output) {
    files.set(file.fileName, file.type === "chunk" ? file.code : String(file.source));
  }
});

async function open(page: Page) {
  for (const [name, body] of files) {
    const contentType = `text/${name.split(".")[1].replace("js", "javascript")}`;
    await page.route(`/${name}`, (route) => route.fulfill({ body, contentType }));
  }
  await page.goto("/solid.html");
  await page.waitForFunction(() => "view" in window);
}

/** How many pixels of the saved picture are pure red, and pure blue. */
const colours = (page: Page) =>
  page.evaluate(async () => {
    const image = await createImageBitmap(await view.toBlob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d")!;
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const count = (channel: number) =>
      data.filter((value, at) => at % 4 === channel && value > 100 && data[at - channel + 1] < 50).length;
    return { red: count(0), blue: count(2) };
  });

test("a cut shows a buried cell, which can be picked and turned out of sight", async ({ page }) => {
  await open(page);
  const canvas = page.getByRole("application");
  const picked = page.getByRole("status");
  expect((await colours(page)).blue).toBeGreaterThan(20_000);
  expect((await colours(page)).red).toBe(0);
  await canvas.click();
  await expect(picked).toHaveText("1");

  await page.getByRole("button", { name: "Corner" }).click();
  const opened = await colours(page);
  expect(opened.red).toBeGreaterThan(2_000);
  await canvas.click({ position: { x: 200, y: 180 } });
  await expect(picked).toHaveText("2");

  // Half a turn by dragging, which picks nothing.
  await page.mouse.move(100, 200);
  await page.mouse.down();
  await page.mouse.move(300, 200);
  await page.mouse.up();
  expect((await colours(page)).red).toBe(0);
  await expect(picked).toHaveText("2");
  await canvas.press("0");
  expect(await colours(page)).toEqual(opened);
  await canvas.press("+");
  expect((await colours(page)).red).toBeGreaterThan(1.2 * opened.red);

  await page.evaluate(() => view.select(2));
  expect((await colours(page)).blue).toBe(0);
  await page.getByRole("slider", { name: "Depth of the cut" }).fill("20");
  expect((await colours(page)).red).toBe(0);
  await canvas.click({ position: { x: 5, y: 5 } });
  await expect(picked).toHaveText("null");

  await page.evaluate(() => view.destroy());
  await expect(page.locator("main")).toBeEmpty();
});

test("a browser without WebGL is told so", async ({ page }) => {
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await open(page);
  await expect(page.getByRole("alert")).toContainText("WebGL");
});
