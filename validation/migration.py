"""Single cells: Wortel et al. 2021, and Niculescu et al. 2015."""

import tempfile

import morula
import numpy as np
from common import Array, each, row, start, with_error
from matplotlib.axes import Axes
from morula import analysis

#: Steps between samples.
EVERY = 5
#: Steps before the first that counts.
SETTLING = 500
#: Runs whose autocovariances are pooled for one value of persistence.
GROUP = 5
#: For a scene and an `act.max`: `act.strength`, with the authors' speed and persistence.
WORTEL = {
    ("2d", 30): [
        (50, 0.0361, 11),
        (100, 0.0503, 37),
        (200, 0.0879, 66),
        (300, 0.1274, 101),
        (500, 0.1828, 203),
        (1000, 0.2264, 167),
    ],
    ("2d", 50): [(50, 0.0449, 30), (100, 0.0772, 130), (150, 0.1171, 456), (200, 0.1384, 1289)],
    ("2d", 80): [(30, 0.0392, 16), (50, 0.0625, 188), (70, 0.0839, 1179), (100, 0.0986, 3442), (200, 0.1137, 2233)],
    ("channel", 30): [(100, 0.0609, 38), (200, 0.1012, 98), (1000, 0.2847, 542), (1200, 0.3522, 1349)],
    ("3d", 30): [(40, 0.0189, 24), (45, 0.0302, 45), (50, 0.1225, 540), (60, 0.1678, 2035)],
}


def loess(x: Array, y: Array) -> Array:
    """Local parabolas, each through the nearest three quarters of the points with tricube weights."""
    fitted = []
    for apart in x - x[:, np.newaxis]:
        reach = np.sort(np.abs(apart))[3 * len(x) // 4 - 1]
        weights = (1 - np.abs(apart / reach).clip(max=1) ** 3) ** 3
        fitted.append(np.polyfit(apart / reach, y, 2, w=np.sqrt(weights))[-1])
    return np.array(fitted)


def persistence(covariance: Array) -> float:
    """Where the smoothed autocovariance has halved, by the authors' method: a lag counts both of its end moves."""
    half = covariance[0] / 2
    last = min(2 * (int((covariance <= half).argmax()) + 1), len(covariance))
    if last < 550:
        lags = np.concatenate([np.arange(1, 11), np.geomspace(11, max(last, 20), 10)])
    else:
        lags = np.geomspace(1, last, 21)
    lags = np.unique(lags.round())
    smooth = loess(lags.astype(np.float64), covariance[lags.astype(int) - 1])
    below = int((smooth <= half).argmax())
    return float(EVERY * np.interp(half, smooth[[below, below - 1]], lags[[below, below - 1]]))


def measure(scene: str, most: int, strength: int, steps: int, groups: int) -> Array:
    """Speed, persistence and angle, in a row for each group of runs."""
    runs = each(crawl, [(scene, most, strength, steps, seed) for seed in range(groups * GROUP)])
    means = runs.reshape(groups, GROUP, -1).mean(axis=1)
    return np.array([[speed, persistence(np.array(covariance)), angle] for speed, angle, *covariance in means])


def crawl(case: tuple[str, int, int, int, int]) -> Array:
    """Speed, the mean angle between the long axis and the motion over 50 steps, and the moves' autocovariance."""
    scene, most, strength, steps, seed = case
    axis = ["axis.x", "axis.y", "axis.z"]
    outputs = {"cells": EVERY, "columns": axis}
    settings = {"kinds.cell.act": {"max": most, "strength": strength}, "steps": SETTLING + steps, "outputs": outputs}
    with tempfile.TemporaryDirectory() as folder:
        start(scene, seed, settings).record(folder).run()
        track = morula.Run(folder).table("cells").query(f"kind == 'cell' and step > {SETTLING}")
    strides = np.diff(track[["x", "y", "z"]].to_numpy()[::10], axis=0)
    axes = track[axis].to_numpy()[5::10][: len(strides)]
    lengths = np.linalg.norm(strides, axis=1)
    cosines = np.abs((strides * axes).sum(axis=1))[lengths > 0] / lengths[lengths > 0]
    angle = np.degrees(np.arccos(cosines.clip(0, 1))).mean()
    return np.array([analysis.speed(track).mean, angle, *analysis.move_autocovariance(track).table["mean"]])


def wortel(plot: Axes, effort: int) -> None:
    for (where, most), published in WORTEL.items():
        steps, means = 15_000 if where == "3d" else 50_000, []
        for strength, speed, lag in published:
            ours = measure(f"published/wortel-{where}", most, strength, steps, 3 * effort)
            row(where, most, strength, with_error(ours[:, 0], 4), speed, with_error(ours[:, 1], 0), lag)
            means.append(ours.mean(axis=0)[:2])
        (line,) = plot.semilogy(*np.transpose(means), label=f"{where}, max {most}")
        plot.semilogy(*np.transpose(published)[1:], "o", color=line.get_color())
    plot.set(title="Wortel et al. 2021", xlabel="speed (sites per step)", ylabel="persistence (steps)")


def niculescu(plot: Axes, effort: int) -> None:
    for name, most, strength in [("no Act", 20, 0), ("amoeboid", 20, 200), ("gliding", 80, 200)]:
        ours = measure("amoeboid", most, strength, 50_000, 3 * effort)
        row(name, with_error(ours[:, 0], 3), with_error(ours[:, 1], 0), with_error(ours[:, 2], 1))
        plot.semilogy(ours[:, 2], ours[:, 1], "x", label=name)
    plot.set(title="Niculescu et al. 2015", xlabel="long axis to motion (degrees)", ylabel="persistence (steps)")
