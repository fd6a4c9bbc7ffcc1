"""Equations in cells against theory and SciPy, and a dose-response curve. Prints the rows for docs/validation.md."""

import morula
import numpy as np
from common import ROOT, Array, each, row, start, with_error
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

#: For the scene `lateral-inhibition`. The pace is slow, since the theory knows no steps.
PACE, A = 0.03, 0.01
INHIBITIONS = [10, 20, 50, 100, 300, 1000]
MINUTES_PER_STEP = 0.05
DOSES = [0, 0.25, 0.5, 1, 2, 4]
SEEDS = 4


def uniform_state(inhibition: float) -> tuple[float, float]:
    """Notch and Delta where all cells are alike."""
    delta = brentq(lambda d: 1 / (1 + inhibition * (d**2 / (A + d**2)) ** 2) - d, 0, 1, xtol=1e-15)
    return delta**2 / (A + delta**2), delta


def predicted_growth(inhibition: float) -> float:
    """Of the pattern of every third cell, in which a cell's six neighbours deviate half as far the other way."""
    notch, delta = uniform_state(inhibition)
    return float(np.sqrt(2 * (1 - notch) * (1 - delta)) - 1)


def measured_growth(inhibition: float) -> float:
    """In a frozen sheet of hexagonal cells, one site each, in the equations' own time."""
    notch, delta = uniform_state(inhibition)
    sheet: dict[str, object] = {
        "lattice": {"size": [12, 12], "periodic": ["X", "Y"], "shape": "Hexagonal"},
        "cells": [morula.ron("Grid", kinds={"cell": 1}, side=1)],
        "kinds.cell.frozen": True,
        "constants": {"pace": PACE, "a": A, "b": inhibition},
    }
    tissue = start("lateral-inhibition", 1, sheet)
    ripple = np.cos(4 * np.pi / 3 * tissue.values("centre.x"))
    tissue.set_parameter("custom.N", notch)
    tissue.set_parameter("custom.D", delta * (1 + 1e-4 * ripple))
    sizes = []
    for _ in range(2):
        tissue.step(200)
        sizes.append(tissue.values("D") @ ripple)
    return float(np.log(sizes[1] / sizes[0]) / (200 * PACE))


def senders(seed: int) -> Array:
    measures = start("lateral-inhibition", seed).run().table("measures")
    return np.array([measures["senders"].iloc[0], measures["senders that touch another"].iloc[0]])


def collier(plot: Axes) -> None:
    measured = [measured_growth(inhibition) for inhibition in INHIBITIONS]
    for inhibition, growth in zip(INHIBITIONS, measured, strict=True):
        row(inhibition, f"{growth:+.3f}", f"{predicted_growth(inhibition):+.3f}")
    shares = each(senders, range(SEEDS))
    row("senders", with_error(shares[:, 0], 3), "touching another", with_error(shares[:, 1], 3))
    fine = np.geomspace(INHIBITIONS[0], INHIBITIONS[-1])
    plot.semilogx(fine, [predicted_growth(inhibition) for inhibition in fine], linewidth=1)
    plot.semilogx(INHIBITIONS, measured, "x")
    plot.axhline(0, color="grey", linewidth=0.5)
    plot.set(title="Collier 1996", xlabel="inhibition b", ylabel="growth of the pattern")


def oscillator(_minutes: float, values: Array) -> list[float]:
    cyclin, kinase, protease = values
    return [
        0.025 - 0.01 * cyclin - 0.25 * protease * cyclin / (0.02 + cyclin),
        3 * cyclin / (0.5 + cyclin) * (1 - kinase) / (1.005 - kinase) - 1.5 * kinase / (0.005 + kinase),
        kinase * (1 - protease) / (1.005 - protease) - 0.5 * protease / (0.005 + protease),
    ]


def period(minutes: Array, kinase: Array) -> float:
    """Between the second and the last time that the kinase rises through a half."""
    rises = np.flatnonzero((kinase[:-1] < 0.5) & (kinase[1:] >= 0.5))
    times = [np.interp(0.5, kinase[rise : rise + 2], minutes[rise : rise + 2]) for rise in rises]
    return float(np.diff(times[1:]).mean())


def goldbeter(plot: Axes) -> None:
    cell = start("cell-cycle", 1, {"kinds.cell.triggers": []})
    minutes = MINUTES_PER_STEP * np.arange(1.0, 4501.0)
    course = []
    for _ in minutes:
        cell.step(1)
        course.append([cell.values(name)[0] for name in "CMX"])
    ours = np.array(course).T
    theirs = solve_ivp(oscillator, (0, minutes[-1]), [0.01] * 3, "Radau", minutes, rtol=1e-11, atol=1e-13).y
    periods = (f"{period(minutes, values[1]):.3f}" for values in (ours, theirs))
    row("period", *periods, "largest difference", f"{np.abs(ours - theirs).max():.0e}")
    for name, values, reference in zip(["cyclin", "kinase", "protease"], ours, theirs, strict=True):
        (line,) = plot.plot(minutes[:1500], reference[:1500], linewidth=1, label=name)
        plot.plot(minutes[:1500:30], values[:1500:30], "x", markersize=4, color=line.get_color())
    plot.legend(frameon=False, ncols=3, loc="upper center")
    plot.set(title="Goldbeter 1991", xlabel="minutes", ylim=(0, 1))


def survivors(case: tuple[float, int]) -> Array:
    dose, seed = case
    return np.array(start("therapy", seed, {"constants.dose": dose}).run().table("measures")["live"].iloc[0])


def dose_response(plot: Axes) -> None:
    live = each(survivors, [(dose, seed) for dose in DOSES for seed in range(SEEDS)]).reshape(len(DOSES), SEEDS)
    row("live cells", *(with_error(runs, 0) for runs in live))
    plot.errorbar(DOSES, live.mean(axis=1), live.std(axis=1, ddof=1) / np.sqrt(SEEDS), marker="x", linestyle=":")
    plot.set(title="therapy", xlabel="daily dose", ylabel="live tumour cells on day 8")


def main() -> None:
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    for place, study in enumerate([collier, goldbeter, dose_response], 1):
        print(f"\n{study.__name__}", flush=True)
        study(figure.add_subplot(1, 3, place))
    figure.suptitle("Crosses: Morula. Solid lines: linear theory, and SciPy.")
    figure.savefig(ROOT / "docs/images/signalling.png", dpi=90)


if __name__ == "__main__":
    main()
