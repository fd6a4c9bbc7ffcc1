import { readFileSync } from "node:fs";
import { expect, test, type Page } from "@playwright/test";
import { build, type Rollup } from "vite";
import { helpAt } from "../src/editor/help";
import type * as module from "../src/editor/index";
import { Reading } from "../src/editor/reading";
import { suggestionsAt } from "../src/editor/suggestions";
import { diagnose, example, examples, init, vocabulary } from "../src/morula";

test.beforeAll(() => init(readFileSync("generated/engine_bg.wasm")));

const scene = (fields: string) => `(lattice: (size: [9, 9]), temperature: 1, steps: 5,\n${fields})`;

/** A scene with names of its own, and the position of the `|` in these fields. */
function marked(fields: string) {
  const text = scene(`constants: {"beta": 2}, fields: {"o2": ()}, ${fields}`);
  return { reading: new Reading(text.replace("|", ""), vocabulary()), position: text.indexOf("|") };
}

const inKind = (fields: string) => `kinds: {"T cell": (), "stem": (custom: {"fuel": 1}, ${fields})}`;

function offered(fields: string) {
  const { reading, position } = marked(fields);
  return suggestionsAt(reading, position)?.options.map(({ label }) => label) ?? [];
}

function help(fields: string) {
  const { reading, position } = marked(fields);
  return helpAt(reading, position);
}

test("a problem has its place in UTF-16, its line and its report", () => {
  const text = scene(`// 🧫 µ\nkinds: {"🦠": (volum: ())}, stop: "1 + cels"`);
  const problems = diagnose(text);
  expect(problems.map(({ from, to }) => text.slice(from, to))).toEqual(["volum", "cels"]);
  expect(problems[0]).toMatchObject({ severity: "error", line: 3, message: expect.stringContaining("`volume`") });
  expect(problems[0].report).toContain("scene:3:");
  expect(diagnose(text.replaceAll("\n", "\r\n"))).toEqual(problems);
  expect(diagnose("")).toMatchObject([{ severity: "error", from: 0, line: 1 }]);
});

test("warnings and the mistakes of other files are problems too", () => {
  const brittle = `kinds: {"a": ()}, links: [(between: ["a", "a"], strength: 1, length: 5, breaks_at: 2)]`;
  expect(diagnose(scene(brittle))).toMatchObject([{ severity: "warning", line: 2 }]);
  const placed = scene(`kinds: {"a": (volume: (target: 4, strength: 1))}, cells: [Csv(path: "a.csv", kind: "a")]`);
  expect(diagnose(placed, { "a.csv": "x,y\n4,4\n" })).toEqual([]);
  expect(diagnose(placed, { "a.csv": "x,y\n4,four\n" })).toMatchObject([
    { severity: "error", to: 0, report: expect.stringContaining("a.csv:2") },
  ]);
});

test("every word of the bundled scenes and of the reference has help", () => {
  const reference = /```ron\n([^`]*)```/.exec(readFileSync("../docs/scene.md", "utf8"))![1];
  for (const text of [reference, ...examples().map(example)]) {
    const words = new Reading(text, vocabulary()).tokens.filter(({ type }) => type === "word");
    const isChecked = ({ place }: (typeof words)[0]) => place.shape?.is === "form";
    expect(words.filter(isChecked).length).toBeGreaterThan(words.length / 2);
    expect(words.filter((word) => isChecked(word) && !word.named).map((word) => word.text)).toEqual([]);
  }
});

test("only the fields and variants that fit, and are not yet written, are offered", () => {
  expect(offered(inKind("division: (rate: 1, |, min_age: 2)"))).toEqual(["min_volume", "cut"]);
  expect(offered(inKind("length: Some(/* a /* b */ ) */ t|)"))).toEqual(["target", "strength"]);
  expect(offered(inKind("act: (m|\n strength: 1)"))).toEqual(["max"]);
  expect(offered(inKind("rules: [Hill(effect: |)]"))).toEqual(["Increases", "Decreases"]);
  expect(offered(inKind("triggers: [(actions: [Other([Die(|"))).toEqual(["cause"]);
  expect(offered(inKind("unheard: (|)"))).toEqual([]);
  expect(offered("// a|\n")).toEqual([]);
});

test("the scene's own names are offered where they fit", () => {
  expect(offered(inKind(`adhesion: {"medium": 1, "|"}`))).toEqual(["T cell", "stem", "*"]);
  expect(offered(inKind(`uptake: {|}`))).toEqual(["o2"]);
  expect(offered(inKind(`triggers: [(actions: [Become("|")])]`))).toEqual(["T cell", "stem"]);
  const parameters = offered(inKind(`equations: {"|"}`));
  expect(parameters).toEqual(expect.arrayContaining(["custom.fuel", "chemotaxis.o2.gaining.stem"]));
  expect(parameters).not.toContain("age");
});

test("a formula is offered what its scope can read", () => {
  const ofCell = offered(inKind(`triggers: [(when: "1 + a|")]`));
  expect(ofCell).toEqual(expect.arrayContaining(["age", "beta", "fuel", "field.o2", "`is.T cell`", "contact_sum"]));
  const ofScene = offered(`stop: "|", ${inKind("")}`);
  expect(ofScene).toEqual(expect.arrayContaining(["cells.stem", "mean"]));
  expect(ofScene).not.toContain("age");
  const ofNumber = offered(inKind(`volume: (target: "|")`));
  expect(ofNumber).toEqual(expect.arrayContaining(["beta", "sqrt"]));
  expect(ofNumber).not.toContain("time");
  expect(offered(inKind(`volume: (target: "400 u|")`))).toContain("um");
});

test("help comes from the tables of parameters, signals and functions", () => {
  expect(help(inKind("persistence: (mem|ory: 3)"))).toMatchObject({
    text: "The time constant of the heading, in steps.",
    facts: ["default: 1", "range: 0 or more", "dimension: time"],
  });
  expect(help(inKind(`rules: [Formula(parameter: "act.m|ax")]`))?.text).toContain("stays active");
  expect(help(`stop: "cells.st|em > 1", ${inKind("")}`)?.text).toContain("of this kind");
  expect(help(`stop: "hi|ll(1, 2, 3)"`)?.title).toBe("hill(x, half_max, power)");
});

declare const bundle: typeof module;
declare const window: Window & { editor: module.Editor; heard: string[] };

async function open(page: Page, text: string) {
  const lib = { entry: "src/editor/index.ts", name: "bundle", formats: ["iife" as const] };
  const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false, minify: false } });
  await page.setContent(`<main style="height: 90vh"></main><button>Next</button>`);
  await page.addStyleTag({ path: "src/playground/styles/base.css" });
  await page.addScriptTag({ content: (built as Rollup.RollupOutput[])[0].output[0].code });
  await page.evaluate(
    (options) => {
      window.heard = [];
      const onChange = (text: string) => window.heard.push(text);
      const onRun = () => window.heard.push("run");
      window.editor = bundle.createEditor(document.querySelector("main")!, { ...options, onChange, onRun });
    },
    { text, vocabulary: vocabulary() },
  );
}

test("a mistake is shown, mended by completion and run, and Tab leaves the editor", async ({ page }) => {
  const text = scene(`kinds: {"a": (\n    volum\n)}, stop: "cells > 1"`);
  await open(page, text);
  await expect(page.locator(".cm-scene-name")).toHaveText("cells");
  await page.evaluate(([problem]) => {
    window.editor.showProblems([problem]);
    window.editor.reveal(problem);
  }, diagnose(text.replace("volum", "volum: ()")));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("volum");

  await page.keyboard.type("divis");
  await page.getByRole("option", { name: "division", exact: true }).click();
  await expect(page.locator(".cm-completionInfo")).toBeVisible();
  await page.keyboard.type("rate: 1");
  await page.keyboard.press("End");
  await page.keyboard.type(",\nfrozen: true,");
  await page.keyboard.press("ControlOrMeta+Enter");
  const mended = text.replace("volum", "division: (rate: 1),\n    frozen: true,");
  expect(await page.evaluate(() => window.heard.slice(-2))).toEqual([mended, "run"]);

  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Next" })).toBeFocused();
  await page.getByText("frozen").hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText("neither gain nor lose");

  await page.evaluate(() => window.editor.setText("()"));
  expect(await page.evaluate(() => [window.editor.text(), window.heard.at(-1)])).toEqual(["()", "run"]);
});
