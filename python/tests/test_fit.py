"""A fit finds the parameters that made its targets."""

import matplotlib
import morula
import numpy as np
import pandas as pd
import pytest
from distributed import Client

matplotlib.use("Agg")

STEPS = np.arange(10, 61, 10)
DEATH, GAIN, CELLS = 0.02, 0.5, 400
SETTINGS = {"kinds.a.death.rate": morula.Range(0.002, 0.2, log=True), "constants.gain": (0, 2)}
#: The cells die at random, and a product is made in proportion to those that live.
TARGETS = {
    "alive": pd.Series(CELLS * np.exp(-DEATH * STEPS), STEPS),
    "made": GAIN * CELLS * (np.exp(-DEATH * np.arange(60))).sum(),
}


def culture():
    scene = morula.Scene(size=[40, 40], temperature=0, steps=60, seed=1, constants={"gain": 1, "idle": 1})
    scene.set("variables", {"product": 0}).set("equations", {"product": "gain * cells + 0 * idle"})
    scene.add_kind("a", frozen=True, death={"rate": 0.01}).add_cells(morula.ron("Grid", kinds={"a": 1}, side=2))
    return scene.set("measures", {"alive": "cells", "made": "product"})


def test_known_parameters_are_recovered_and_an_interrupted_fit_goes_on(tmp_path):
    seen = []

    def observe(run):
        seen.append(run.folder)
        if len(seen) == 20:
            raise KeyboardInterrupt
        table = run.table("measures").set_index("step")
        return {"alive": table["alive"], "made": table["made"].iloc[-1]}

    arguments = {"observe": observe, "replicates": 1, "out": tmp_path}
    scene = culture().set("outputs", {"measures": 10})
    with pytest.raises(KeyboardInterrupt):
        morula.fit(scene, SETTINGS, TARGETS, **arguments)
    written = {folder: (folder / "run.json").stat().st_mtime_ns for folder in seen}
    found = morula.fit(scene, SETTINGS, TARGETS, **arguments)
    assert written == {folder: (folder / "run.json").stat().st_mtime_ns for folder in written}

    for path, true in zip(SETTINGS, [DEATH, GAIN], strict=True):
        assert abs(found.values[path] - true) < 2 * found.errors[path]
    # One culture tells a rate to about one over the root of its number of deaths.
    assert 0.5 < found.errors["kinds.a.death.rate"] / (DEATH / np.sqrt(CELLS * (1 - np.exp(-60 * DEATH)))) < 2
    assert str(found.values["constants.gain"]) in found.scene.text and len(found.plot().axes) == 2

    with Client(processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None) as client:
        remote = morula.fit(culture(), SETTINGS, TARGETS, replicates=1, out=tmp_path / "cluster", client=client)
    assert remote.values == found.values


def test_what_the_targets_cannot_tell_gets_a_warning(tmp_path):
    settings = {"kinds.a.death.rate": (0.03, 0.05), "constants.idle": (0, 1)}
    with pytest.warns(morula.FitWarning) as caught:
        morula.fit(culture(), settings, {"alive": TARGETS["alive"]}, rounds=1, out=tmp_path)
    doubts = " ".join(str(warning.message) for warning in caught)
    assert "`kinds.a.death.rate` is at one of its bounds" in doubts and "`constants.idle`" in doubts
