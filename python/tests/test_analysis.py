"""The analyses against closed forms."""

import matplotlib
import morula
import numpy as np
import pandas as pd
import pytest
from morula import analysis, ron
from scipy.signal import lfilter

matplotlib.use("Agg")

SPREAD, PERSISTENCE, EVERY = 0.3, 40, 5


def wanderers(cells, steps, axes, jitter=0.0):
    """Each part of the velocity is an Ornstein-Uhlenbeck process."""
    random = np.random.default_rng(cells)
    kept = np.exp(-1 / PERSISTENCE)
    kicks = random.normal(0, SPREAD * np.sqrt(1 - kept**2), (cells, steps + 400, axes))
    places = lfilter([1], [1, -kept], kicks, axis=1)[:, 400:].cumsum(axis=1)[:, ::EVERY]
    places += random.normal(0, jitter, places.shape)
    frame = pd.DataFrame(places.reshape(-1, axes), columns=list("xyz"[:axes]))
    return frame.assign(cell=np.repeat(range(cells), steps // EVERY), step=np.tile(range(0, steps, EVERY), cells))


def fuerth(lags, axes):
    return 2 * axes * SPREAD**2 * PERSISTENCE * (lags - PERSISTENCE * (1 - np.exp(-lags / PERSISTENCE)))


@pytest.mark.parametrize(("cells", "steps", "axes"), [(200, 1000, 2), (1, 200_000, 3)])
def test_a_persistent_random_walk(cells, steps, axes):
    tracks = wanderers(cells, steps, axes)
    curve = analysis.mean_squared_displacement(tracks)
    table = curve.table.loc[:500]
    assert (abs(table["mean"] - fuerth(table.index.to_numpy(), axes)) < 4 * table["error"]).all()
    assert (table["error"] < 0.08 * table["mean"]).all()

    speed = analysis.speed(tracks)
    mean_length = {2: np.sqrt(np.pi / 2), 3: np.sqrt(8 / np.pi)}[axes]
    # The run holds some 2,500 independent velocities, each with a spread of half of the mean.
    assert speed.mean == pytest.approx(mean_length * np.sqrt(fuerth(EVERY, 1)) / EVERY, rel=0.04)

    persistence = analysis.persistence_time(wanderers(cells, steps, axes, jitter=1))
    assert abs(persistence.time - PERSISTENCE) < 4 * persistence.error < 0.3 * PERSISTENCE
    for result, title in [(curve, "lag (steps)"), (speed, "speed (sites / step)"), (persistence, "lag (steps)")]:
        assert result.plot().get_xlabel() == title


@pytest.mark.filterwarnings("ignore:the cells will not reach this volume")
def test_a_division_and_a_last_short_interval_are_no_moves(tmp_path):
    scene = morula.Scene(size=[40, 40], temperature=0, steps=23, seed=1, units={"site": "2 um", "step": "1 min"})
    scene.add_kind("a", adhesion={"*": 0}, volume={"target": 64, "strength": 100}, division={"min_volume": 1e6})
    scene.add_cells('Box(kind: "a", from: [10, 10], size: [16, 8])').set("outputs", {"cells": 2})
    tissue = morula.Simulation(scene.set("kinds.a.volume.target", 128)).record(tmp_path)
    tissue.step(9)
    tissue.set("kinds.a.volume.target", 128)
    tissue.divide(1)
    tissue.set("kinds.a.volume.target", 64)
    tissue.run()
    speed = analysis.speed(morula.load(tmp_path, units=True))
    # Each half's centroid is 8 um from the mother's.
    assert list(speed.values.index) == [1, 2] and speed.values.max() < 0.3 and "um / min" in speed.title


def frozen(tmp_path, size, cells, shape="Square", **fields):
    scene = morula.Scene(size=size, periodic="xyz"[: len(size)], shape=shape, temperature=0, steps=0, seed=1, **fields)
    scene.add_kind("a", frozen=True).add_cells(cells).set("outputs", {"cells": 1, "touching": 1, "fields": 1})
    morula.Simulation(scene).record(tmp_path).run()
    return morula.load(tmp_path)


@pytest.mark.parametrize(
    ("size", "shape", "wanted"), [([24, 24], "Square", 8), ([24, 24], "Hexagonal", 6), ([12, 12, 12], "Square", 26)]
)
def test_neighbours_and_density_in_a_grid(tmp_path, size, shape, wanted):
    run = frozen(tmp_path, size, ron("Grid", kinds={"a": 1}, side=1 if shape == "Hexagonal" else 4), shape)
    assert set(analysis.neighbour_numbers(run).values) == {wanted}
    density = analysis.radial_profile(run, centre=[0] * len(size), width=100).table["mean"]
    assert density.tolist() == pytest.approx([2 / np.sqrt(3) if shape == "Hexagonal" else 4.0 ** -len(size)])


@pytest.mark.parametrize(("size", "shape"), [([60, 60], "Square"), ([60, 60], "Hexagonal"), ([30, 30, 30], "Square")])
def test_a_radial_profile_across_periodic_edges(tmp_path, size, shape):
    periods = np.array(size) * [1, np.sqrt(3) / 2 if shape == "Hexagonal" else 1, 1][: len(size)]
    apart = [f"min(abs({axis} - 1), {period + 1} - {axis})^2" for axis, period in zip("xyz", periods, strict=False)]
    fields = {"square": {"diffusion": 0, "initial": " + ".join(apart)}}
    run = frozen(tmp_path, size, ron("Grid", kinds={"a": 1}, side=6), shape, fields=fields)
    curve = analysis.radial_profile(run, "square", centre=[1] * len(size), width=3)
    table, power = curve.table.loc[:15], len(size)
    inner, outer = table.index - 1.5, table.index + 1.5
    wanted = power / (power + 2) * (outer ** (power + 2) - inner ** (power + 2)) / (outer**power - inner**power)
    # A ring's sites lie within half a site of where a continuum would have them.
    assert (abs(np.sqrt(table["mean"]) - np.sqrt(wanted)) < 0.3).all()
    assert curve.plot().get_ylabel() == "square"


def test_clones_of_a_yule_process_are_geometric(tmp_path):
    scene = morula.Scene(size=[400, 400], temperature=5, steps=200, seed=1, outputs={"cells": 200})
    kind = {"adhesion": {"*": 2}, "volume": {"target": 24, "strength": 20}, "division": {"rate": 0.004}}
    scene.add_kind("a", **kind).add_cells(ron("Grid", kinds={"a": 1}, side=5, pitch=20))
    morula.Simulation(scene).record(tmp_path).run()
    sizes = analysis.clone_sizes(morula.load(tmp_path))
    alone = np.exp(-0.8)
    assert len(sizes.values) == 400 and abs(sizes.mean - 1 / alone) < 4 * sizes.error
    assert abs((sizes.values == 1).mean() - alone) < 4 * np.sqrt(alone * (1 - alone) / 400)
    assert sizes.plot().get_xlabel() == "cells in a clone"
