// Prints the speed of web/dist in Chromium as a share of the native one. Its argument is an optimised `morula`.
import { execFileSync, execSync } from "node:child_process";
import console from "node:console";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { chromium } from "@playwright/test";

const SCENES = ["chamber", "hypoxia", "macrophage", "vessels", "tumour", "spheroid", "wound", "drug"];

function native(name) {
  const out = mkdtempSync(join(tmpdir(), "morula-"));
  const run = [process.argv[2], "run", name, "--threads", "1", "--set", "outputs=()", "--quiet", "--out", out];
  const times = execFileSync("bash", ["-c", `TIMEFORMAT="%U %S"; { time "$@"; } 2>&1`, "-", ...run]).toString();
  const [user, system] = times.split(" ").map(Number);
  const hash = JSON.parse(readFileSync(join(out, "run.json"), "utf8")).state_hash;
  rmSync(out, { recursive: true });
  return { seconds: user + system, hash };
}

const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
const page = await browser.newPage();
await page.route("**", (route) => {
  const { pathname } = new URL(route.request().url());
  return route.fulfill(
    pathname === "/" ? { contentType: "text/html" } : { path: join(import.meta.dirname, "../dist", pathname) },
  );
});
await page.goto("http://127.0.0.1/");
await page.evaluate(`import("/morula.js").then((module) => (globalThis.morula = module).init())`);
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });

async function threadTime() {
  const { metrics } = await session.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "ThreadTime").value;
}

async function inBrowser(name) {
  const began = await threadTime();
  const hash = await page.evaluate((name) => {
    const simulation = new globalThis.morula.Simulation(globalThis.morula.example(name));
    while (!simulation.finished) simulation.step();
    return simulation.stateHash();
  }, name);
  return { seconds: (await threadTime()) - began, hash };
}

let product = 1;
for (const name of SCENES) {
  const theirs = native(name);
  const ours = await inBrowser(name);
  if (ours.hash !== theirs.hash) throw new Error(`${name} ends in another state`);
  const share = theirs.seconds / ours.seconds;
  product *= share;
  console.log(`${name}: ${ours.seconds.toFixed(2)} s, ${share.toFixed(2)} of the native speed`);
}
console.log(`geometric mean: ${(product ** (1 / SCENES.length)).toFixed(2)}`);
await browser.close();
