// Opens the checkpoint of each run in a folder in the playground, and saves what it shows as that scene's thumbnail.
import { Buffer } from "node:buffer";
import process from "node:process";
import { readdirSync, writeFileSync } from "node:fs";
import { withPlayground } from "./playground.js";

const [folder] = process.argv.slice(2);
const ONLY_THE_TISSUE = `
  :root { --ground: white; --page: var(--ground); --surface: var(--ground); --muted: var(--ground) }
  @media (prefers-color-scheme: dark) { :root { --ground: black } }
  .medium, .overlay, .solid-cutter, #toast { visibility: hidden }`;

/* global fetch, createImageBitmap, OffscreenCanvas */
/** Runs in the page. Two screenshots, on white and on black, tell how clear each pixel is. What is not goes on a card. */
async function framed(screenshots) {
  const pixelsOf = async (base64) => {
    const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return context.getImageData(0, 0, bitmap.width, bitmap.height);
  };
  const [onWhite, picture] = await Promise.all(screenshots.map(pixelsOf));
  const { data } = picture;
  for (let red = 0; red < data.length; red += 4) {
    data[red + 3] = 255 - (onWhite.data[red] - data[red]);
    for (const channel of [red, red + 1, red + 2]) data[channel] *= 255 / data[red + 3];
  }

  const box = { left: Infinity, right: 0, top: Infinity, bottom: 0 };
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    if (data[4 * pixel + 3] < 8) continue;
    box.left = Math.min(box.left, pixel % picture.width);
    box.right = Math.max(box.right, pixel % picture.width);
    box.top = Math.min(box.top, Math.floor(pixel / picture.width));
    box.bottom = Math.floor(pixel / picture.width);
  }
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const card = new OffscreenCanvas(400, 300);
  // A tissue that fills its lattice also fills the card.
  const isFull = Math.max(width / picture.width, height / picture.height) > 0.97 && width < 3 * height;
  const scale = isFull ? Math.max(400 / width, 300 / height) : Math.min(360 / width, 270 / height, 1.2);
  const context = card.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.setTransform(scale, 0, 0, scale, 200, 150);
  context.drawImage(await createImageBitmap(picture), -box.left - width / 2, -box.top - height / 2);
  const webp = await card.convertToBlob({ type: "image/webp", quality: 0.7 });
  return [...new Uint8Array(await webp.arrayBuffer())];
}

await withPlayground(async (browser, baseURL) => {
  const page = await browser.newPage({ baseURL, viewport: { width: 1200, height: 900 }, deviceScaleFactor: 1.5 });
  for (const scene of readdirSync(folder)) {
    await page.goto("/");
    await page.addStyleTag({ content: ONLY_THE_TISSUE });
    await page.locator("#files").setInputFiles(`${folder}/${scene}/checkpoint.bin`);
    await page.locator("#hash").waitFor();
    const screenshots = [];
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(300);
      screenshots.push((await page.locator(".dish").screenshot()).toString("base64"));
    }
    writeFileSync(`src/playground/thumbnails/${scene}.webp`, Buffer.from(await page.evaluate(framed, screenshots)));
  }
});
