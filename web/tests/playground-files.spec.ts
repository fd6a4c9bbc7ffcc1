import { readFileSync, writeFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { alert, button, clock, download, drop, expect, expectMoving, morula, openScene } from "./playground-support";
import { runToEnd, SCENE, setNumber, share, stateHash, test } from "./playground-support";

const hashIn = (folder: string) => JSON.parse(readFileSync(`${folder}/run.json`, "utf8")).state_hash;

test("checkpoints go from the page to the command line, and back", async ({ page }, info) => {
  await runToEnd(page);
  const folder = info.outputPath("resumed");
  morula("resume", (await download(page, "Checkpoint")).path, "--steps", "62", "--set", "outputs.checkpoint=62", "--out", folder);
  await button(page, "One step").click();
  await button(page, "One step").click();
  await expect(clock(page)).toHaveText("Step 62");
  expect(await stateHash(page)).toBe(hashIn(folder));

  await page.goto("/");
  const checkpoint = readFileSync(`${folder}/checkpoint.bin`);
  await drop(page, { "checkpoint.bin": checkpoint });
  await expect(clock(page)).toHaveText("Step 62");
  expect(await stateHash(page)).toBe(hashIn(folder));

  await drop(page, { "checkpoint.bin": checkpoint.subarray(0, -40) });
  await expect(alert(page)).toContainText("damaged");
  await expect(clock(page)).toHaveText("Step 62");
});

test("the tables, the picture and the scene are downloaded", async ({ page }, info) => {
  const text = SCENE.replace("measures:", "outputs: (cells: 60, populations: 1, measures: 1), measures:");
  await runToEnd(page, text);
  writeFileSync(info.outputPath("mine.ron"), text);
  morula("run", info.outputPath("mine.ron"), "--out", info.outputPath("run"));
  for (const table of ["populations", "measures"]) {
    expect(String((await download(page, table)).bytes)).toBe(readFileSync(info.outputPath(`run/${table}.csv`), "utf8"));
  }
  const [header, , last] = readFileSync(info.outputPath("run/cells.csv"), "utf8").split("\n");
  expect(String((await download(page, "Cells")).bytes)).toBe(`${header}\n${last}\n`);
  expect(String((await download(page, "Picture")).bytes.subarray(1, 4))).toBe("PNG");

  await setNumber(page, "constants.size", 150);
  await expect(button(page, "Reset and restart")).toBeVisible();
  const scene = await download(page, "Scene");
  expect(String(scene.bytes)).toContain('"size": 150');
  expect(morula("check", scene.path)).toContain("1 cell");
});

test("a dropped model is imported with its files, and its notes are shown", async ({ page }) => {
  await page.goto("/");
  await drop(page, {
    "cells.piff": "0 Pale 2 6 2 6 0 0\n1 Pale 12 16 12 16 0 0\n",
    "model.xml": `<CompuCell3D>
      <Potts><Dimensions x="30" y="30" z="1"/><Steps>9000</Steps><Temperature>10</Temperature></Potts>
      <Plugin Name="CellType"><CellType TypeId="0" TypeName="Medium"/><CellType TypeId="1" TypeName="Pale"/></Plugin>
      <Plugin Name="Volume"><TargetVolume>25</TargetVolume><LambdaVolume>20</LambdaVolume></Plugin>
      <Plugin Name="Polarization23"/>
      <Steppable Type="PIFInitializer"><PIFName>Simulation/cells.piff</PIFName></Steppable>
    </CompuCell3D>`,
  });
  await expect(page.locator("#notes")).toContainText(/model\.xml:5.*Polarization23/s);
  await expectMoving(page);
  await expect(page.locator("#count")).toHaveText("2 cells");
  const { "scene.ron": scene, ...beside } = unzipSync((await download(page, "Scene")).bytes);
  expect(Object.keys(beside)).toHaveLength(1);
  expect(strFromU8(scene)).toContain(Object.keys(beside)[0]);

  await drop(page, { "letter.txt": "Dear all" });
  await expect(alert(page)).toContainText("this is no model that can be imported");
  await expectMoving(page);
});

test("a scene is opened with the files that it names, which its link then carries", async ({ page, context }) => {
  await page.goto("/");
  await drop(page, {
    "cells.csv": "x,y\n10,10\n30,30\n",
    "pair.ron": SCENE.replace(/Box\(.*\)/, 'Csv(path: "data/cells.csv", kind: "cell")'),
  });
  await expectMoving(page);
  const link = await share(page);
  const colleague = await context.newPage();
  await colleague.goto(link);
  await expect(colleague.locator("#count")).toHaveText("2 cells");
});

test("a scene that is too large is refused, and opens in the editor", async ({ page }) => {
  await openScene(page, SCENE.replace("[40, 40]", "[4200, 4200]"));
  await expect(alert(page)).toContainText("it has 17,640,000 sites, and the limit is 16,777,216");
  await expect(page.locator(".cm-content")).toContainText("4200");
  await drop(page, { "huge.ron": SCENE.replace("[40, 40]", "[32000, 32000]") });
  await expect(alert(page)).toContainText("memory");
});
