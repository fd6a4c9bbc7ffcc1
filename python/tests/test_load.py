"""A folder reads back as what the simulation held."""

import math
import re

import morula
import numpy as np
import pandas as pd
import pytest

NAME = "=NA<b>"


def colony(size, shape="Square", **more):
    scene = morula.Scene(size=size, periodic="xy", shape=shape, temperature=10, steps=65, seed=2, **more)
    scene.set("units", {"site": "2 um", "step": "30 s"}).set("measures", {"area": "total(volume)", "count": "cells"})
    scene.add_kind(
        NAME,
        adhesion={"*": 4},
        volume={"target": 20, "strength": 5},
        growth={"rate": 0.8},
        division={"min_volume": 36},
        death={"rate": 0.004},
        drive=[20, 0, 0][: len(size)],
        secretion={"a:b": 0.1},
    )
    scene.set("fields", {"a:b": {"diffusion": 0.1}}).add_cells(morula.ron("Scatter", kind=NAME, count=6))
    columns = ["volume.target", "age", "speed", "length", "generation", "clone", "track"]
    return scene.set("outputs", {"cells": 5, "lattice": 10, "fields": 20, "frames": 30, "columns": columns})


@pytest.fixture(params=[([50, 40], "Square"), ([50, 40], "Hexagonal"), ([20, 16, 14], "Square")], ids=str)
def recorded(request, tmp_path):
    return morula.Simulation(colony(*request.param)).record(tmp_path).run(), tmp_path


def test_tables_and_arrays_are_those_of_the_simulation(recorded):
    tissue, folder = recorded
    run = morula.load(folder)
    last = run.table("cells").query("step == 65").reset_index(drop=True)
    pd.testing.assert_frame_equal(last, tissue.table("cells"), check_dtype=False, check_exact=True)
    assert run.lattice.steps == [0, 10, 20, 30, 40, 50, 60, 65] and run.fields == ["a:b"]
    assert np.array_equal(run.lattice[-1], tissue.lattice())
    assert np.array_equal(run.field("a:b").at(65), tissue.field("a:b"))
    whole = np.asarray(run.lattice)
    for key in [np.s_[2:5, 3], np.s_[..., 4:9], np.s_[[0, 3]], np.s_[3:3, 1], np.s_[1, 2, 3]]:
        assert np.array_equal(run.lattice[key], whole[key])
    assert morula.Simulation(run.scene).run().state_hash() == run.info["state_hash"]


def test_real_units_reach_the_scenes_own_columns(recorded):
    tissue, folder = recorded
    plain, real = morula.load(folder), morula.load(folder, units=("mm", "hour"))
    site, step = 0.002, 1 / 120
    volume = site ** tissue.lattice().ndim * (math.sqrt(3) / 2 if "Hexagonal" in tissue.scene.text else 1)
    factors = {"x": site, "length": site, "volume": volume, "volume.target": volume, "age": step, "speed": site / step}
    for column, factor in {**factors, "perimeter": 1, "generation": 1}.items():
        assert np.allclose(real.table("cells")[column], plain.table("cells")[column] * factor, atol=0), column
    assert np.allclose(real.table("measures")["area"], plain.table("measures")["area"] * volume, atol=0)
    assert real.table("measures")["time"].iloc[-1] == pytest.approx(65 * step)


def test_the_lineage_agrees_with_what_the_cells_know(recorded):
    tissue, folder = recorded
    run = morula.load(folder)
    alive = run.lineage().query("fate == 'alive'").sort_values("cell")
    cells = tissue.table("cells")
    assert cells.generation.max() > 0
    assert np.array_equal(alive[["cell", "clone", "generation"]], cells[["cell", "clone", "generation"]])
    assert np.array_equal(65 - alive.began, cells.age)
    sizes = morula.analysis.clone_sizes(run, surviving=True).values
    assert sizes.to_dict() == cells.clone.value_counts().to_dict()


def test_naparis_tracks_lie_on_their_labels(recorded):
    (field, _, _), (labels, _, _), (tracks, options, kind) = morula.load(recorded[1]).napari_layers()
    assert field.shape == labels.shape and kind == "tracks" and options["graph"]
    places = tracks[:, 1:].round().astype(int) % labels.shape
    assert (np.asarray(labels)[tuple(places.T)] > 0).mean() > 0.85
    strides = np.abs(np.diff(tracks, axis=0))
    assert (strides[strides[:, 0] == 0, 2:] < np.array(labels.shape[1:]) * 0.7).all()


def test_a_notebook_shows_scenes_and_runs_with_names_as_text(tmp_path):
    scene = colony([50, 40])
    shown = scene._repr_html_()
    assert "data:image/png" in shown and "NA&lt;b&gt;" in shown and "<b>" not in shown
    assert "temperature" in scene.copy().set("temperature", -1)._repr_html_()
    morula.Simulation(scene).record(tmp_path).run()
    assert re.findall(r'alt="step (\d+)"', morula.load(tmp_path)._repr_html_()) == ["0", "30", "60", "65"]


def test_a_sweep_goes_on_from_a_tissue_with_a_seed_for_each_run(tmp_path):
    tissue = morula.Simulation(colony([50, 40]))
    tissue.step(20)
    sample = {"temperature": morula.Range(5, 20, log=True)}
    runs = morula.sweep(tissue, sample=sample, samples=2, replicates=2, steps=30, out=tmp_path / "a")
    assert sorted(runs.temperature > 10) == [False, False, True, True]
    swept = morula.load(tmp_path / "a")
    assert all(np.array_equal(run.lattice.at(20), tissue.lattice()) for run in swept)
    assert len({run.info["state_hash"] for run in swept}) == 4
    assert swept.table("measures").groupby(["temperature", "replicate"]).ngroups == 4
    tissue.save_checkpoint(tmp_path / "grown.bin")
    again = morula.sweep(tmp_path / "grown.bin", sample=sample, samples=2, replicates=2, steps=30, out=tmp_path / "b")
    assert again.equals(runs)


def test_bad_arguments_are_named(tmp_path):
    scene = colony([50, 40])
    tissue = morula.Simulation(scene).record(tmp_path / "run").run()
    run, out = morula.load(tmp_path / "run"), tmp_path / "out"
    analysis = morula.analysis
    calls = {
        "folder": [lambda: morula.load(tmp_path), lambda: morula.load(3)],
        "units": [lambda: morula.load(run.folder, units="um"), lambda: morula.load(run.folder, units=("m", "s"))],
        "name": [lambda: run.table("cell"), lambda: run.field("b")],
        "step": [lambda: run.lattice.at(3), lambda: analysis.clone_sizes(run, step=66)],
        "steps": [lambda: tissue.step(-1), lambda: morula.sweep(tissue, out=out)],
        "cells": [lambda: tissue.remove([-1])],
        "threads": [lambda: morula.Simulation(scene, threads=1.5)],
        "vary": [lambda: morula.sweep(scene, {"temperature": 3}, out=out)],
        "sample": [lambda: morula.sweep(scene, sample={"temperature": (3, 1)}, samples=2, out=out)],
        "replicates": [lambda: morula.sweep(scene, replicates=0, out=out)],
        "source": [lambda: analysis.speed([1, 2]), lambda: analysis.speed(run, start=65)],
        "kind": [lambda: analysis.speed(run, kind="other")],
        "lag": [lambda: analysis.speed(run, lag=0)],
        "of": [lambda: analysis.radial_profile(run, "oxygen")],
        "centre": [lambda: analysis.radial_profile(run, centre=[1, 2, 3])],
        "outputs.touching": [lambda: analysis.neighbour_numbers(run)],
        "settings": [lambda: morula.fit(scene, {"temperature": 3}, {"area": 1}, out=out)],
        "targets": [lambda: morula.fit(scene, {"temperature": (1, 3)}, {"arae": 1}, out=out)],
    }
    for argument, bad in calls.items():
        for call in bad:
            with pytest.raises(morula.InputError, match=f"`{argument}"):
                call()
    assert not out.exists()


def test_a_table_that_was_saved_again_reads_alike_or_is_refused(tmp_path):
    morula.Simulation(colony([50, 40])).record(tmp_path).run()
    run, file = morula.load(tmp_path), tmp_path / "cells.csv"
    clean, text = run.table("cells"), file.read_bytes()
    file.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"))
    assert run.table("cells").equals(clean)
    for damaged in [text.replace(b",", b";"), b"My cells\n" + text, b""]:
        file.write_bytes(damaged)
        with pytest.raises(morula.InputError, match="cells.csv"):
            run.table("cells")
