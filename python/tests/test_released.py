"""Scripts written for release 0.1.0 keep working. These tests are such scripts: add to them, and do not change them."""

import copy
import inspect
import json
import pickle
import subprocess
import sys

import morula
import numpy as np
import pandas as pd
import pytest
from morula import InputError, Ron, RunError, Scene, Simulation, examples, ron, sweep

SIGNATURES = {
    examples: "()",
    ron: "(variant, /, **fields)",
    sweep: "(scene, vary=None, *, out, table=None, replicates=1, client=None, threads=0, force=False)",
    Ron: "(text)",
    Scene: "(*, size, periodic=(), **fields)",
    Scene.load: "(path)",
    Scene.from_text: "(text)",
    Scene.example: "(name)",
    Scene.set: "(self, path, value)",
    Scene.add_kind: "(self, name, **fields)",
    Scene.add_cells: "(self, placement)",
    Scene.check: "(self)",
    Scene.copy: "(self)",
    Simulation: "(scene, overrides=None, *, seed=None, threads=0)",
    Simulation.resume: "(checkpoint, *, threads=0)",
    Simulation.step: "(self, steps=1)",
    Simulation.run: "(self)",
    Simulation.state_hash: "(self)",
    Simulation.lattice: "(self)",
    Simulation.activity: "(self)",
    Simulation.field: "(self, name)",
    Simulation.select: "(self, kind=None, when=None)",
    Simulation.values: "(self, name)",
    Simulation.table: "(self, name)",
    Simulation.cells: "(self, *columns)",
    Simulation.events: "(self)",
    Simulation.tree: "(self)",
    Simulation.png: "(self, colour_by=None)",
    Simulation.set: "(self, path, value)",
    Simulation.set_parameter: "(self, path, values, cells=None)",
    Simulation.set_field: "(self, name, values)",
    Simulation.relabel: "(self, to, *, kind=None, when=None)",
    Simulation.remove: "(self, cells=None, *, kind=None, when=None)",
    Simulation.place: "(self, *placements)",
    Simulation.divide: "(self, cell)",
    Simulation.dose: "(self, into, species, amount)",
    Simulation.record: "(self, folder, *, force=False)",
    Simulation.finish_recording: "(self)",
    Simulation.checkpoint: "(self)",
    Simulation.save_checkpoint: "(self, path)",
}


def two_cells():
    """Squares of 16 sites, at x = 2..6 and x = 12..16."""
    scene = Scene(size=[24, 12], periodic=["x"], temperature=1, steps=4, seed=5, outputs={"cells": 2})
    scene.set(path="fields.food", value={"diffusion": 0.1, "initial": 2}).set("chemistry.species", ["salt"])
    for name in "ab":
        scene.add_kind(name=name, adhesion={"*": 4}, volume={"target": 16, "strength": 90})
    scene.add_cells(placement=ron("Box", kind="a", from_=[2, 2], size=[4, 4]))
    return scene.add_cells('Box(kind: "b", from: [12, 2], size: [4, 4])')


@pytest.mark.parametrize("call", SIGNATURES, ids=lambda call: call.__qualname__)
def test_arguments_keep_their_names_places_and_defaults(call):
    def described(parameters):
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    released = inspect.signature(eval(f"lambda {SIGNATURES[call][1:-1]}: None")).parameters
    present = inspect.signature(call).parameters.values()
    kept = [parameter for parameter in present if parameter.name in released]
    assert described(kept) == described(released.values())
    by_place = [parameter for parameter in released.values() if parameter.kind is not parameter.VAR_KEYWORD]
    for place, parameter in enumerate(present):
        if parameter.name not in released:
            assert parameter.default is not parameter.empty
            assert parameter.kind is parameter.KEYWORD_ONLY or place >= len(by_place)


def test_the_package_names_what_it_offers():
    released = {"InputError", "Ron", "RunError", "Scene", "Simulation", "__version__", "examples", "ron", "sweep"}
    assert released <= set(morula.__all__)
    printed = subprocess.check_output([sys.executable, "-m", "morula", "--version"], text=True)
    assert printed.split() == ["morula", morula.__version__]
    assert "amoeboid" in examples() and "1 cell" in Scene.example(name="amoeboid").check()
    assert ron("Scatter", kind="a", from_=[1, 2]) == Ron(text='Scatter(kind: "a", from: [1, 2])')


def test_a_scene_is_read_copied_and_pickled(tmp_path):
    scene = two_cells()
    (tmp_path / "scene.ron").write_text(str(scene))
    copies = [scene.copy(), copy.copy(scene), copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))]
    for same in [Scene.load(path=tmp_path / "scene.ron"), Scene.from_text(text=scene.text), *copies]:
        assert same.text == scene.text
        assert same.set("steps", 9).text != scene.text
    assert "2 cells" in scene.check()


def test_every_way_to_start_and_step_ends_in_one_state(tmp_path):
    (tmp_path / "scene.ron").write_text(two_cells().text)
    halfway = Simulation(scene=tmp_path / "scene.ron", overrides={"temperature": 50}, seed=7, threads=1)
    halfway.step()
    halfway.step(steps=1)
    assert halfway.time == 2 and halfway.finished is False
    assert repr(halfway) == "<Simulation at step 2 with 2 cells>"
    halfway.save_checkpoint(path=tmp_path / "half.bin")
    others = [
        Simulation(halfway.scene),
        Simulation.resume(checkpoint=halfway.checkpoint(), threads=1),
        Simulation.resume(tmp_path / "half.bin"),
        pickle.loads(pickle.dumps(halfway)),
    ]
    assert halfway.run() is halfway and halfway.finished
    assert {other.run().state_hash() for other in others} == {halfway.state_hash()}


def test_the_state_is_read_as_arrays_tables_and_pictures():
    simulation = Simulation(two_cells())
    arrays = [simulation.lattice(), simulation.activity(), simulation.field(name="food")]
    assert [array.dtype for array in arrays] == [np.uint32, np.uint32, np.float64]
    assert {array.shape for array in arrays} == {(12, 24)}
    assert [array[2, 12] for array in arrays] == [2, 0, 2]
    assert simulation.select(kind="b").tolist() == simulation.select(when="centre.x > 10").tolist() == [2]
    assert simulation.values(name="2 * volume").tolist() == [32, 32]

    cells = simulation.cells("age")
    assert ",".join(cells.columns) == "step,cell,kind,parent,x,y,z,volume,perimeter,age"
    assert cells.x.tolist() == [3.5, 13.5] and cells.parent.dtype == "Int64"
    assert simulation.table(name="populations").sites.tolist() == [16, 16]
    assert ",".join(simulation.events().columns[:11]) == "step,event,cell,kind,other,other_kind,former_kind,age,x,y,z"
    assert simulation.tree().startswith("world (0)")
    assert simulation.png().startswith(b"\x89PNG")
    assert simulation._repr_png_() == simulation.png() != simulation.png(colour_by="volume")


def test_the_state_is_edited():
    simulation = Simulation(two_cells())
    simulation.step()
    simulation.set(path="kinds.b.volume.target", value=20)
    simulation.set_parameter(path="volume.target", values=[12], cells=[1])
    assert simulation.values("volume.target").tolist() == [12, 20]
    simulation.set_field(name="food", values=3)
    assert (simulation.field("food") == 3).all()
    simulation.dose(into="world", species="salt", amount=5)
    assert simulation.table("compartments").salt.sum() == 5

    assert simulation.divide(cell=1) == 3
    assert simulation.place(ron("Scatter", kind="b", count=1), 'Scatter(kind: "b", count: 1)') == [4, 5]
    assert simulation.remove(cells=[4, 5]) == 2
    assert simulation.relabel(to={"a": 1}, kind="b", when="volume > 0") == 1
    assert simulation.remove(kind="a", when="centre.x > 10") == 1
    events = ["division", "placed", "placed", "removed", "removed", "transition", "removed"]
    assert simulation.events().event.tolist() == events


def test_a_recording_begins_and_ends_when_asked(tmp_path):
    simulation = Simulation(two_cells())
    for force in (False, True):
        assert simulation.record(folder=tmp_path, force=force) is simulation
        simulation.step()
        simulation.finish_recording()
    assert pd.read_csv(tmp_path / "cells.csv").step.tolist() == [1, 1, 2, 2]
    assert json.loads((tmp_path / "run.json").read_text())["state_hash"] == simulation.state_hash()


def test_errors_keep_their_classes(tmp_path):
    assert issubclass(InputError, ValueError) and issubclass(RunError, RuntimeError)
    with pytest.raises(InputError):
        Simulation(two_cells(), {"temperatur": 1})
    with pytest.raises(RunError):
        Simulation(two_cells(), {"kinds.a.rules": [ron("Formula", parameter="volume.target", value="1 - time")]}).run()
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        Simulation(two_cells()).save_checkpoint(tmp_path / "file" / "saved.bin")


def test_a_scan_takes_its_table_in_any_form(tmp_path):
    (tmp_path / "settings.csv").write_text("temperature\n2\n")
    tables = [tmp_path / "settings.csv", [{"temperature": 2}], pd.DataFrame({"temperature": [2]})]
    options = {"vary": {"kinds.b.death.rate": [0, 100]}, "replicates": 2, "client": None, "threads": 1}
    for number, table in enumerate(tables):
        runs = sweep(scene=two_cells(), out=tmp_path / str(number), table=table, **options)
        assert ",".join(runs.columns) == "run,folder,replicate,seed,status,steps,cells,temperature,kinds.b.death.rate"
        assert runs.cells.tolist() == [2, 2, 1, 1]
    shorter = sweep(two_cells().set("steps", 1), out=tmp_path / "0", table=tables[0], force=True, **options)
    assert shorter.steps.tolist() == [1] * 4
