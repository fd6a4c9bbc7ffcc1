// Takes the manual's pictures of the playground, the element and a report. The argument is the report's file.
import process from "node:process";
import { pathToFileURL } from "node:url";
import { withPlayground } from "./playground.js";

const WIDE = { width: 1320, height: 820 };
const ELEMENT = `<script type="module" src="morula-scene.js"></script>
  <morula-scene example="amoeboid" sliders="kinds.cell.act.max, temperature" style="width: 440px"></morula-scene>`;

async function runPast(page, scene, step) {
  await page.goto(`/#scene=${scene}`);
  await page.locator("#time:not(:empty)").waitFor();
  const speed = await page.locator("#speed").inputValue();
  await page.locator("#speed").selectOption("fastest");
  while (Number(/[\d,]+/.exec(await page.locator("#time").innerText())[0].replace(",", "")) < step) {
    await page.waitForTimeout(50);
  }
  await page.locator("#speed").selectOption(speed);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.locator("#hash").waitFor({ state: "visible" });
}

const SCREENSHOTS = {
  playground: { colorScheme: "dark", prepare: (page) => runPast(page, "therapy", 2800) },
  "playground-gallery": { colorScheme: "light", prepare: (page) => page.goto("/") },
  "playground-3d": {
    colorScheme: "light",
    async prepare(page) {
      await runPast(page, "sorting-3d", 500);
      await page.getByRole("tab", { name: "Edit scene" }).click();
      await page.getByRole("button", { name: "Corner" }).click();
    },
  },
  element: {
    colorScheme: "dark",
    subject: "morula-scene",
    async prepare(page) {
      await page.route("/page", (route) => route.fulfill({ contentType: "text/html", body: ELEMENT }));
      await page.goto("/page");
      await page.waitForTimeout(10_000);
    },
  },
  report: {
    colorScheme: "light",
    viewport: { width: 820, height: 1370 },
    prepare: (page) => page.goto(pathToFileURL(process.argv[2]).href),
  },
};

await withPlayground(async (browser, baseURL) => {
  for (const [name, { colorScheme, viewport = WIDE, subject, prepare }] of Object.entries(SCREENSHOTS)) {
    const page = await browser.newPage({ baseURL, colorScheme, viewport });
    await prepare(page);
    await page.waitForTimeout(2000);
    await (subject ? page.locator(subject) : page).screenshot({ path: `../docs/images/${name}.png` });
    await page.close();
  }
});
