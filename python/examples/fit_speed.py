"""Finds the Act strength at which a cell crawls at a measured speed."""

import tempfile

import morula

#: Sites per step, from positions five steps apart, with its standard error.
MEASURED = (0.08, 0.002)


def crawler(samples: int = 4000) -> morula.Scene:
    scene = morula.Scene.example("amoeboid").set("kinds.cell.act.max", 30)
    return scene.set("steps", 500 + 5 * samples).set("outputs", {"cells": 5})


def observe(run: morula.Run) -> dict[str, float]:
    return {"speed": morula.analysis.speed(run, start=500).mean}


def speed(strength: float, samples: int = 4000) -> float:
    with tempfile.TemporaryDirectory() as folder:
        morula.Simulation(crawler(samples), {"kinds.cell.act.strength": strength}).record(folder).run()
        return observe(morula.Run(folder))["speed"]


if __name__ == "__main__":
    settings = {"kinds.cell.act.strength": (0, 400)}
    found = morula.fit(crawler(), settings, {"speed": MEASURED}, observe=observe, out="runs/fit-speed")
    (strength,) = found.values.values()
    print(f"{found} gives {speed(strength):.4f} sites per step; measured {MEASURED[0]}")
