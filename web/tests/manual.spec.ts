import { readFileSync } from "node:fs";
import { expect, test, type Page } from "@playwright/test";

/** Opens a page that holds the manual's snippet, with the site in the folder `morula` beside it. */
async function follow(page: Page, language: string, wrap: (code: string) => string) {
  const manual = readFileSync("../docs/javascript.md", "utf8");
  const snippets = [...manual.matchAll(new RegExp("```" + language + "\n(.*?)```", "gs"))];
  expect(snippets).toHaveLength(1);
  const body = `<!doctype html><body>${wrap(snippets[0][1].replaceAll(/(\.\/)?morula\//g, "/"))}`;
  await page.route("**/mine.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("/mine.html");
}

test("the manual's two lines show a scene with its sliders", async ({ page }) => {
  await follow(page, "html", (code) => code);
  await expect(page.getByRole("img", { name: "The simulated tissue" })).toBeVisible();
  await expect(page.getByRole("slider")).toHaveCount(2);
});

test("the manual's script steps a scene and draws it", async ({ page }) => {
  const printed = page.waitForEvent("console", (message) => message.type() === "log");
  await follow(page, "js", (code) => `<script type="module">${code}</script>`);
  expect((await printed).text()).toMatch(/^200 /);
  await expect(page.locator("canvas")).toBeVisible();
});
