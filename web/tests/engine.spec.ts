import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

declare global {
  var morula: typeof import("../src/morula");
}

const inProject = (path: string) => new URL(`../../${path}`, import.meta.url).pathname;
const output = (path: string) => test.info().outputPath(path);
const command = (...words: string[]) => execFileSync(inProject("target/debug/morula"), words, { cwd: output("") });
const hashOf = (folder: string) => JSON.parse(readFileSync(output(`${folder}/run.json`), "utf8")).state_hash;

const FROM_A_FILE = `(
    lattice: (size: [30, 20]), temperature: 10, steps: 5,
    kinds: {"=a, b": (colour: "#ff0000", volume: (target: 20, strength: 2))},
    cells: [Csv(path: "cells.csv", kind: "=a, b")],
)`;

test.beforeEach(async ({ page }) => {
  await page.route("/blank.html", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" }));
  await page.goto("/blank.html");
  await page.evaluate(`import("/morula.js").then((module) => (globalThis.morula = module).init())`);
});

// tests/promises/pinned.rs holds the native build to the same file.
test("every bundled scene reaches the state that it reaches natively", async ({ page }) => {
  const reached = await page.evaluate(() =>
    morula.examples().map((name) => {
      const simulation = new morula.Simulation(morula.example(name), { seed: 1, overrides: { steps: 40 } });
      while (!simulation.finished) simulation.step();
      return `${name} ${simulation.stateHash()}`;
    }),
  );
  const pinned = readFileSync(inProject("tests/data/state-hashes.txt"), "utf8").trim().split("\n");
  expect(reached.sort()).toEqual(pinned.filter((line) => !line.startsWith("published/")).sort());
});

for (const name of ["tumour", "hypoxia", "sodium-pump", "sheet"]) {
  test(`${name} goes from the command line to the browser and back`, async ({ page }) => {
    command("run", name, "--steps", "30", "--out", "whole");
    command("run", name, "--steps", "10", "--set", "outputs=(checkpoint: 10)", "--out", "first");
    const second = await page.evaluate(
      (bytes) => {
        const simulation = morula.Simulation.fromCheckpoint(Uint8Array.from(bytes));
        const hash = simulation.stateHash();
        simulation.step(10);
        return { hash, time: simulation.time, checkpoint: [...simulation.checkpoint()] };
      },
      [...readFileSync(output("first/checkpoint.bin"))],
    );
    expect(second).toMatchObject({ hash: hashOf("first"), time: 20 });
    writeFileSync(output("second.bin"), Uint8Array.from(second.checkpoint));
    command("resume", "second.bin", "--steps", "30", "--out", "third");
    expect(hashOf("third")).toBe(hashOf("whole"));
  });
}

test("a scene with a file and a drawn seed gives the command line's table", async ({ page }) => {
  const files = { "cells.csv": "x,y\n5,5\n20,10\n" };
  const run = await page.evaluate(
    ({ scene, files }) => {
      const simulation = new morula.Simulation(scene, { files });
      const first = simulation.csv("cells");
      simulation.step(5);
      const csv = first + simulation.csv("cells", { header: false });
      return { csv, text: simulation.sceneText(), seed: simulation.seed, files: Object.keys(simulation.files()) };
    },
    { scene: FROM_A_FILE, files },
  );
  expect(run.text).toContain(`seed: ${run.seed}`);
  expect(run.files).toEqual(["cells.csv"]);
  writeFileSync(output("scene.ron"), run.text);
  writeFileSync(output("cells.csv"), files["cells.csv"]);
  command("run", "scene.ron", "--set", "outputs=(cells: 5)", "--out", "run");
  expect(run.csv).toBe(readFileSync(output("run/cells.csv"), "utf8"));
});

test("arrays, tables, cells and pictures agree with each other", async ({ page }) => {
  const seen = await page.evaluate(async () => {
    const simulation = new morula.Simulation(morula.example("sodium-pump"));
    simulation.step(5);
    const lattice = simulation.lattice();
    const { ids, centres } = simulation.cells();
    const { width, height, pixels } = simulation.picture();
    const png = await createImageBitmap(new Blob([simulation.png()]));
    const canvas = new OffscreenCanvas(width, height).getContext("2d")!;
    canvas.drawImage(png, 0, 0);
    const section = simulation.section({ colourBy: "volume" });
    return {
      counted: [...ids].map((id) => lattice.filter((owner) => owner === id).length),
      volumes: [...simulation.values("volume")],
      centres: [...centres],
      rows: simulation.table("cells").rows,
      cell: simulation.cell(ids[2]),
      sodium: simulation.values("species.sodium")[2],
      isPngThePicture: canvas.getImageData(0, 0, width, height).data.every((value, at) => value === pixels[at]),
      isSectionTheLattice: section.ids.every((id, at) => id === lattice[at]),
      legend: section.legend,
    };
  });
  expect(seen.volumes).toHaveLength(30);
  expect(seen.volumes).toEqual(seen.counted);
  expect(seen.centres).toEqual(seen.rows.flatMap((row) => row.slice(4, 7)));
  expect(seen.cell).toMatchObject({
    kind: "cell",
    signals: { volume: seen.volumes[2] },
    parameters: { "volume.target": 100 },
  });
  expect(seen.cell.compartments[0].amounts.sodium / seen.cell.compartments[0].volume).toBeCloseTo(seen.sodium, 9);
  expect(seen).toMatchObject({ isPngThePicture: true, isSectionTheLattice: true });
  expect(seen.legend).toMatchObject([{ name: "volume", ends: [Math.min(...seen.volumes), Math.max(...seen.volumes)] }]);
});

test("settings act on the running cells", async ({ page }) => {
  const volumes = await page.evaluate(() => {
    const simulation = new morula.Simulation(morula.example("amoeboid"));
    simulation.set("kinds.cell.volume.target", 400);
    simulation.step(50);
    const [shrunk] = simulation.values("volume");
    simulation.setParameter("volume.target", [600], [1]);
    simulation.step(50);
    return [shrunk, simulation.values("volume")[0]];
  });
  expect(volumes.map((volume) => Math.round(volume / 20) * 20)).toEqual([400, 600]);
});

test("every colouring and every slider that a bundled scene offers works", async ({ page }) => {
  const faults = await page.evaluate(() =>
    morula.examples().flatMap((name) => {
      const simulation = new morula.Simulation(morula.example(name));
      const { colourings, adjustable } = simulation.describe();
      colourings.slice(colourings.indexOf("activity") + 1).forEach((colouring) => simulation.values(colouring));
      simulation
        .cellIds()
        .slice(0, 1)
        .forEach((id) => simulation.cell(id));
      return adjustable.flatMap(({ path, unit, value, slider }) => {
        if (value < slider.min || value > slider.max) return `${name}: ${path} is outside its slider`;
        const moved = value + slider.step > slider.max ? value - slider.step : value + slider.step;
        try {
          simulation.set(path, morula.settingFor({ unit }, moved));
        } catch (error) {
          return `${name}: ${error}`;
        }
        const now = simulation.describe().adjustable.find((number) => number.path === path)?.value;
        return Math.abs(Number(now) - moved) < 1e-9 * slider.step ? [] : `${name}: ${path} is ${now}, not ${moved}`;
      });
    }),
  );
  expect(faults).toEqual([]);
});

test("a model is imported with the file that it names", async ({ page }) => {
  const imported = await page.evaluate(async () => {
    const { scene, files, notes } = await morula.importModel("Simulation/model.xml", {
      "Simulation/model.xml": `<CompuCell3D>
        <Potts><Dimensions x="20" y="20" z="1"/><Steps>3</Steps><Temperature>10</Temperature></Potts>
        <Plugin Name="CellType"><CellType TypeId="0" TypeName="Medium"/><CellType TypeId="1" TypeName="Rock"/></Plugin>
        <Plugin Name="Unheard"/>
        <Steppable Type="PIFInitializer"><PIFName>./start/rock.piff</PIFName></Steppable></CompuCell3D>`,
      "start/rock.piff": "0 Rock 0 2 0 3 0 0\n",
    });
    return { notes, volumes: [...new morula.Simulation(scene, { files }).values("volume")] };
  });
  expect(imported).toEqual({ notes: expect.stringContaining("model.xml:4"), volumes: [12] });
});

test("mistakes are typed errors with their cause, and the engine goes on", async ({ page }) => {
  const { messages, time } = await page.evaluate(async (fromAFile) => {
    const { Simulation, example, importModel, InputError, RunError } = morula;
    const simulation = new Simulation(example("amoeboid"));
    const ofSize = (size: string) => new Simulation(example("amoeboid"), { overrides: { "lattice.size": size } });
    const mistakes = [
      () => new Simulation(example("amoeboid").replace("temperature", "temprature")),
      () => new Simulation(fromAFile),
      () => ofSize("[30000, 30000]"),
      () => new Simulation("(".repeat(100_000)),
      () => Simulation.fromCheckpoint(simulation.checkpoint().slice(0, -9)),
      () => example("amoebid"),
      () => importModel("model.xml", {}),
      () => simulation.step(-1),
      () => simulation.cell(1.5),
      () => simulation.setParameter("act.max", [1, 2]),
      () => simulation.set("lattice.size", "[300, 300]"),
      () => {
        const rule = `[Formula(parameter: "act.max", value: "1 / (3 - time)")]`;
        new Simulation(example("amoeboid"), { overrides: { "kinds.cell.rules": rule } }).step(9);
      },
    ];
    const messages = mistakes.map(async (mistake) => {
      try {
        return `no error, but ${await mistake()}`;
      } catch (error) {
        return error instanceof InputError || error instanceof RunError ? String(error) : `another error: ${error}`;
      }
    });
    simulation.step(2);
    return { messages: await Promise.all(messages), time: simulation.time };
  }, FROM_A_FILE);
  const expected = [
    /^InputError.*did you mean `temperature`.*scene:\d+:5/s,
    /^InputError.*cells.csv is not among the files/s,
    /^InputError.*needs .* GiB of memory, and there is 2.0 GiB/s,
    /^InputError.*deep/s,
    /^InputError.*checkpoint/s,
    /^InputError.*did you mean `amoeboid`/,
    /^InputError.*model.xml is not among the files/,
    /^InputError.*whole number.*not -1/,
    /^InputError.*whole number.*not 1.5/,
    /^InputError.*one for each/,
    /^InputError.*cannot change during a run/s,
    /^RunError.*act.max/s,
  ];
  expect(messages).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(time).toBe(2);
});
