"""Networks of long cells (Merks et al. 2006), and nuclei in narrow gaps. Prints the rows for docs/validation.md."""

import morula
import numpy as np
from common import ROOT, Array, each, row, start, with_error
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import ndimage

#: The paper's lattice and cells.
DISH: dict[str, object] = {
    "lattice.size": [500, 500],
    "cells": [morula.ron("Scatter", kind="cell", count=282, from_=[83, 83], size=[333, 333])],
}
HOURS = [10, 20, 50]
STEPS_PER_HOUR = 120
MICRONS = [20, 40, 60, 100]
#: A smaller patch of medium is a crack between cells.
SMALLEST_HOLE = 25
GAPS = [6, 7, 8, 10, 12, 16, 20]
SEEDS = 4


def holes(case: tuple[int, int]) -> Array:
    """How many patches of medium the cells enclose, at each of the hours."""
    microns, seed = case
    tissue = start("elongated", seed, {**DISH, "kinds.cell.length.target": f"{microns} um"})
    found = []
    for hour in HOURS:
        tissue.step(hour * STEPS_PER_HOUR - tissue.time)
        patches, _ = ndimage.label(np.pad(tissue.lattice() == 0, 1, constant_values=True))
        # The first patch is the medium outside.
        found.append(np.count_nonzero(np.bincount(patches.ravel())[2:] >= SMALLEST_HOLE))
    return np.array(found, dtype=float)


def networks(plot: Axes) -> None:
    for microns in MICRONS:
        counts = each(holes, [(microns, seed) for seed in range(SEEDS)])
        row(microns, *(with_error(runs, 0) for runs in counts.T))
        plot.plot(HOURS, counts.mean(axis=0), "x-", label=f"{microns} µm")
    plot.plot(HOURS, [40, 22, 10], "ko", label="published, 100 µm")
    plot.legend(frameon=False)
    plot.set(title="Merks et al. 2006", xlabel="hours", ylabel="holes in the network")


def passage(case: tuple[int, int]) -> Array:
    """The mean time that a nucleus spends at the wall, and the share of them that get through."""
    gap, seed = case
    tissue = start("gaps", seed, {"constants.gap": gap}).run()
    measured = tissue.table("measures")["passage time"].iloc[0]
    return np.array([measured, tissue.values("mean(centre.x > 115, is.nucleus)")[0]])


def gaps(plot: Axes) -> None:
    runs = each(passage, [(gap, seed) for gap in GAPS for seed in range(SEEDS)]).reshape(len(GAPS), SEEDS, 2)
    times = runs[..., 0]
    row("steps at the wall", *(with_error(of_gap, 0) for of_gap in times))
    row("share that passed", *(f"{share:.2f}" for share in runs[..., 1].mean(axis=1)))
    plot.errorbar(GAPS, times.mean(axis=1), times.std(axis=1, ddof=1) / np.sqrt(SEEDS), marker="x")
    plot.set(title="gaps", xlabel="width of the gap (sites)", ylabel="steps at the wall", yscale="log")


def main() -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for place, study in enumerate([networks, gaps], 1):
        print(f"\n{study.__name__}", flush=True)
        study(figure.add_subplot(1, 2, place))
    figure.savefig(ROOT / "docs/images/shapes.png", dpi=90)


if __name__ == "__main__":
    main()
