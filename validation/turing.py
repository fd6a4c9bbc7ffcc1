"""The bundled Turing pattern against linear theory. Prints the rows for docs/validation.md, and draws their figure."""

import numpy as np
from common import ROOT, Array, each, row, start, with_error
from matplotlib.figure import Figure

SIDE = 256
PACE = 0.015
#: The slopes of the scene's reactions at their steady state.
SLOPES = PACE * np.array([[0.8, 1.0], [-1.8, -1.0]])
SPREADS = [0.025, 0.05, 0.1, 0.2]
SEEDS = 4
#: Two steps at which the ripples are still small, and one at which the spots have formed.
STEPS = [400, 700, 3000]
WAVES = 2 * np.pi * np.fft.fftfreq(SIDE)
WAVENUMBERS = np.hypot(*np.meshgrid(WAVES, WAVES))
#: What the lattice's Laplacian multiplies each wave by.
CURVATURES = np.add.outer(2 - 2 * np.cos(WAVES), 2 - 2 * np.cos(WAVES))


def growth(spread: float, curvatures: Array) -> Array:
    """The rate at which a small wave grows."""
    matrices = SLOPES - curvatures[..., None, None] * np.diag([spread, 20 * spread])
    return np.asarray(np.linalg.eigvals(matrices).real.max(axis=-1))


def spectra(case: tuple[float, int]) -> Array:
    """The activator's power in each wave, at each of the steps."""
    spread, seed = case
    settings: dict[str, object] = {"constants.spread": spread, "lattice.size": [SIDE, SIDE], "cells": []}
    tissue = start("turing", seed, settings)
    found = []
    for steps in np.diff([0, *STEPS]):
        tissue.step(int(steps))
        activator = tissue.field("activator")
        found.append(np.abs(np.fft.fft2(activator - activator.mean())) ** 2)
    return np.array(found)


def wavelength(power: Array, fastest: float) -> float:
    """From the mean wavenumber, without the spots' overtones."""
    main = np.less(WAVENUMBERS, 1.5 * fastest)
    return float(2 * np.pi / np.average(WAVENUMBERS[main], weights=power[main]))


def main() -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    rates = figure.add_subplot(1, 2, 1, xlabel="wavelength (sites)", ylabel="growth per step")
    lengths = figure.add_subplot(1, 2, 2, xlabel="diffusion of the activator", ylabel="wavelength (sites)")
    wavenumbers = np.linspace(0.05, 0.8, 3000)
    predicted = []
    for spread in SPREADS:
        theory = growth(spread, 2 - 2 * np.cos(wavenumbers))
        fastest = wavenumbers[theory.argmax()]
        predicted.append(2 * np.pi / fastest)
        runs = each(spectra, [(spread, seed) for seed in range(SEEDS)])

        by_wave = growth(spread, CURVATURES)
        leading = by_wave > 0.9 * by_wave.max()
        measured = np.log(runs[:, 1, leading].sum(axis=1) / runs[:, 0, leading].sum(axis=1)) / (
            2 * (STEPS[1] - STEPS[0])
        )
        carried = runs[:, 0, leading] * np.exp(2 * (STEPS[1] - STEPS[0]) * by_wave[leading])
        wanted = np.log(carried.sum(axis=1) / runs[:, 0, leading].sum(axis=1)) / (2 * (STEPS[1] - STEPS[0]))
        early, late = ([wavelength(run[stage], fastest) for run in runs] for stage in (1, 2))
        row(spread, f"{predicted[-1]:.1f}", with_error(early, 1), with_error(late, 1), with_error(measured / wanted, 3))

        (line,) = rates.plot(2 * np.pi / wavenumbers[theory > 0], theory[theory > 0], linewidth=1)
        along = np.flatnonzero((by_wave[0] > 0.2 * by_wave.max()) & (WAVES > 0))
        gains = runs[:, 1, 0, along].sum(axis=0) / runs[:, 0, 0, along].sum(axis=0)
        rates.plot(2 * np.pi / WAVES[along], np.log(gains) / (2 * (STEPS[1] - STEPS[0])), "x", color=line.get_color())
        lengths.plot(spread, np.mean(late), "x", color=line.get_color())
    lengths.plot(SPREADS, predicted, color="grey", linewidth=1, zorder=0)
    figure.suptitle("Crosses: Morula. Lines: linear theory.")
    figure.savefig(ROOT / "docs/images/turing-theory.png", dpi=90)


if __name__ == "__main__":
    main()
