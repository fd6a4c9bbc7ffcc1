// Takes the manual's pictures of the playground.
import { withPlayground } from "./playground.js";

const WIDE = { width: 1320, height: 820 };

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
};

await withPlayground(async (browser, baseURL) => {
  for (const [name, { colorScheme, prepare }] of Object.entries(SCREENSHOTS)) {
    const page = await browser.newPage({ baseURL, colorScheme, viewport: WIDE });
    await prepare(page);
    await page.waitForTimeout(2000);
    await page.screenshot({ path: `../docs/images/${name}.png` });
    await page.close();
  }
});
