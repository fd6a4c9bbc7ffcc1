/** Reading what an element asks for. */

import type { Adjustable } from "../morula";
import type { Start } from "./worker";

const USUAL_SPEED = 60;
const USUAL_SLIDERS = 4;

function listed(element: Element, attribute: string): string[] | undefined {
  const entries = element.getAttribute(attribute)?.split(",");
  return entries?.map((entry) => entry.trim()).filter(Boolean);
}

async function download(url: URL): Promise<Response> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error(`cannot read ${url}: ${response?.status ?? "no answer, or one that is not allowed"}`);
  return response;
}

async function sceneOf(element: Element, src: URL): Promise<Start["scene"]> {
  if (element.hasAttribute("src")) return { text: await (await download(src)).text() };
  const example = element.getAttribute("example");
  if (example !== null) return { example };
  const text = element.textContent;
  if (text.trim()) return { text };
  throw new Error("<morula-scene> needs an `example`, a `src`, or a scene as its text");
}

export async function startOf(element: Element): Promise<Omit<Start, "overrides">> {
  const src = new URL(element.getAttribute("src") ?? "", document.baseURI);
  const files = (listed(element, "files") ?? []).map(async (name) => {
    const response = await download(new URL(name, src));
    return [name, new Uint8Array(await response.arrayBuffer())] as const;
  });
  const [scene, named] = await Promise.all([sceneOf(element, src), Promise.all(files)]);
  return { scene, files: Object.fromEntries(named), seed: element.getAttribute("seed") ?? undefined };
}

/** In steps a second. */
export function speedOf(element: Element): number {
  const written = element.getAttribute("speed");
  const speed = Number(written ?? USUAL_SPEED);
  if (!(speed > 0 && speed < Infinity)) throw new Error(`\`speed\` must be a number above 0, not \`${written}\``);
  return speed;
}

export function slidersOf(element: Element, adjustable: Adjustable[]): Adjustable[] {
  const find = (path: string): Adjustable => {
    const found = adjustable.find((number) => number.path === path);
    if (found) return found;
    throw new Error(`no slider for \`${path}\`; the scene has ${adjustable.map(({ path }) => path).join(", ")}`);
  };
  return listed(element, "sliders")?.map(find) ?? adjustable.slice(0, USUAL_SLIDERS);
}
