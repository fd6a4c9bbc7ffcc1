import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test, type Page } from "@playwright/test";

const SCENE = `(
    lattice: (size: [40, 40]), temperature: 10, steps: 100000, seed: 1, constants: {"size": 100},
    kinds: {"<b>cell": (colour: "#ff0000", volume: (target: "size", strength: 5), adhesion: {"*": 10})},
    cells: [Csv(path: "cells.csv", kind: "<b>cell")],
)`;

/** Two origins: one has someone's page, and the other has Morula, and lets anyone use it. */
const files: Record<string, string> = { "/model/scene.ron": SCENE, "/model/cells.csv": "x,y\n20,20\n" };
const home = createServer(({ url = "" }, response) => {
  response.writeHead(url in files ? 200 : 404, { "content-type": "text/html" }).end(files[url]);
});
const library = createServer(async ({ url = "" }, response) => {
  const type = url.endsWith(".wasm") ? "application/wasm" : "text/javascript";
  response.writeHead(200, { "content-type": type, "access-control-allow-origin": "*" });
  response.end(await readFile(new URL(`../dist${url}`, import.meta.url)));
});
const originOf = (server: typeof home) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

test.beforeAll(async () => {
  for (const server of [home, library]) await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
});
test.afterAll(() => [home, library].forEach((server) => server.close()));

async function open(page: Page, element: string) {
  files["/"] = `<!doctype html><script type="module" src="${originOf(library)}/morula-scene.js"></script>${element}`;
  await page.goto(originOf(home));
}

const redPixels = (page: Page) =>
  page.getByRole("img").evaluate((canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 20).length;
  });

test("two lines put a running scene into a page of another origin", async ({ page }) => {
  await open(page, `<morula-scene example="amoeboid" sliders="kinds.cell.act.max, temperature"></morula-scene>`);
  await expect(page.getByText(/^Step \d\d+/)).toBeVisible();
  await expect(page.getByRole("slider")).toHaveCount(2);
  await expect(page.getByRole("slider", { name: "cell: act.max" })).toHaveValue("20");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Restart" }).click();
  await expect(page.getByText("Step 0")).toBeVisible();
  await page.getByRole("button", { name: "Play" }).press("Enter");
  await expect(page.getByText(/^Step [1-9]/)).toBeVisible();

  await page.locator("morula-scene").evaluate((element) => element.remove());
  await expect.poll(() => page.workers().length).toBe(0);
});

test("a slider acts on the tissue of a scene that has files", async ({ page }) => {
  await open(page, `<morula-scene src="model/scene.ron" files="cells.csv"></morula-scene>`);
  await expect(page.getByText("<b>cell: volume.target")).toBeVisible();
  const before = await redPixels(page);
  await page.getByRole("slider", { name: "size" }).press("End");
  await expect.poll(() => redPixels(page)).toBeGreaterThan(1.7 * before);
});

test("a scene in the element's own text runs to its end", async ({ page }) => {
  await open(page, `<morula-scene>(lattice: (size: [9, 9, 9]), temperature: 1, steps: 7, kinds: {})</morula-scene>`);
  await expect(page.getByText("Step 7")).toBeVisible();
  await expect(page.getByRole("button", { name: "Play" })).toBeEnabled();
});

test("mistakes are shown in the scene's place", async ({ page }) => {
  await open(
    page,
    `<morula-scene example="amoebid"></morula-scene>
     <morula-scene src="none.ron"></morula-scene>
     <morula-scene example="amoeboid" sliders="heat"></morula-scene>
     <morula-scene example="amoeboid" speed="fast"></morula-scene>
     <morula-scene></morula-scene>`,
  );
  const causes = [
    /did you mean `amoeboid`/,
    /none.ron: 404/,
    /no slider for `heat`/,
    /not `fast`/,
    /needs an `example`/,
  ];
  await expect(page.getByRole("alert")).toHaveText(causes);
});
