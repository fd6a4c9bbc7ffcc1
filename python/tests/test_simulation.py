"""A script can do all that a scene can, and gets the same results as the other front doors."""

import json
import pickle
import re
import runpy
import subprocess
import sys
from pathlib import Path

import morula
import numpy as np
import pandas as pd
import pytest
from morula import Scene, Simulation, ron

ROOT = Path(__file__).parents[2]


def tissue():
    scene = Scene(size=[60, 40], periodic="xy", temperature=10, steps=20, seed=1, fate_mode="Weights")
    scene.set("fields.food", {"diffusion": 1, "initial": 2}).set("chemistry.species", ["drug"])
    scene.add_kind("a", adhesion={"*": 8}, volume={"target": 30, "strength": 5}, custom={"mark": 0})
    scene.add_kind("b", adhesion={"*": 8}, volume={"target": 20, "strength": 5})
    return scene.add_cells(ron("Grid", kinds={"a": 1}, side=5, pitch=10, from_=[0, 0], count=[4, 2]))


def test_every_front_door_gives_one_hash(tmp_path):
    command = [sys.executable, "-m", "morula", "run", "drug", "--steps", "400", "--out", tmp_path, "--quiet"]
    subprocess.run(command, check=True)
    embedded = ["cargo", "run", "--quiet", "--example", "headless"]
    hashes = re.findall(r"\b[0-9a-f]{32}\b", subprocess.check_output(embedded, cwd=ROOT, text=True))
    assert len(hashes) == 3  # `Simulation`, and the plugin at two frame rates
    ours = Simulation(Scene.example("drug"), {"steps": 400}).run().state_hash()
    assert {json.loads((tmp_path / "run.json").read_text())["state_hash"], *hashes} == {ours}


def test_arrays_and_tables_agree():
    simulation = Simulation(tissue()).run()
    cells = simulation.cells("age")
    assert simulation.lattice().shape == simulation.field("food").shape == (40, 60)
    assert np.bincount(simulation.lattice().ravel())[1:].tolist() == cells.volume.tolist()
    assert cells.age.eq(20).all() and cells.parent.isna().all()
    assert simulation._repr_png_().startswith(b"\x89PNG")


def test_a_script_does_what_the_timeline_does():
    actions = [
        ron("Set", path="kinds.a.volume.target", value=40),
        ron("Relabel", to={"b": 1}, when="centre.x < 10"),
        ron("Remove", when="centre.x > 30"),
        ron("Place", cells=[ron("Scatter", kind="b", count=2)]),
        ron("Dose", into="world", species="drug", amount=5),
    ]
    timed = Simulation(tissue(), {"timeline": [{"at": 5, "actions": actions}]}).run()
    scripted = Simulation(tissue())
    scripted.step(5)
    scripted.set("kinds.a.volume.target", 40)
    scripted.relabel("b", when="centre.x < 10")
    scripted.remove(when="centre.x > 30")
    scripted.place('Scatter(kind: "b", count: 2)')
    scripted.dose("world", "drug", 5)
    assert set(scripted.events().event) == {"transition", "removed", "placed"}
    assert scripted.run().state_hash() == timed.state_hash()


def test_arrays_set_parameters_and_fields():
    simulation = Simulation(tissue())
    simulation.set_parameter("custom.mark", np.arange(8))
    simulation.set_parameter("custom.mark", -1, cells=[2])
    assert simulation.values("custom.mark").tolist() == [0, -1, 2, 3, 4, 5, 6, 7]
    ramp = np.arange(2400.0).reshape(60, 40).T
    simulation.set_field("food", ramp)
    assert (simulation.field("food") == ramp).all()
    for wrong in (lambda: simulation.set_field("food", ramp.T), lambda: simulation.set_parameter("act.max", -1)):
        with pytest.raises(morula.InputError):
            wrong()


def test_a_pickle_goes_on_as_the_original():
    simulation = Simulation(pickle.loads(pickle.dumps(tissue())))
    simulation.step(7)
    assert pickle.loads(pickle.dumps(simulation)).run().state_hash() == simulation.run().state_hash()


def test_errors_keep_their_messages():
    with pytest.raises(morula.InputError, match="did you mean `strength`"):
        Simulation(tissue(), {"kinds.a.volume.strenght": 1})
    rule = ron("Formula", parameter="volume.target", value="3 - time")
    with pytest.raises(morula.RunError, match="step 4: cell 1"):
        Simulation(tissue(), {"kinds.a.rules": [rule]}).run()


def test_events_cover_the_whole_call(tmp_path):
    simulation = Simulation(tissue(), {"kinds.a.transitions": {"b": 0.1}, "kinds.b.transitions": {"a": 0.1}})
    simulation.record(tmp_path)
    simulation.step(12)
    first = simulation.events()
    simulation.run()
    seen = [*first.step, *simulation.events().step]
    assert first.step.nunique() > 1 and seen == pd.read_csv(tmp_path / "events.csv").step.tolist()
    simulation.step(0)
    assert simulation.events().empty
    simulation.remove([1])
    assert simulation.events().event.tolist() == ["removed"]


def test_base_values_do_not_compound_a_rule():
    simulation = Simulation(
        tissue(), {"kinds.a.rules": [ron("Formula", parameter="volume.target", value="2 * volume.target")]}
    )
    for _ in range(3):
        simulation.set_parameter("volume.target", simulation.base_values("volume.target") + 5)
        simulation.step()
    assert set(simulation.base_values("volume.target")) == {45} and set(simulation.values("volume.target")) == {90}
    with pytest.raises(morula.InputError, match="custom.mark|`mark`"):
        simulation.base_values("custom.mak")


def test_a_folder_has_one_writer(tmp_path):
    first = Simulation(tissue()).record(tmp_path)
    with pytest.raises(morula.InputError, match="in use"):
        Simulation(tissue()).record(tmp_path, force=True)
    with pytest.raises(morula.InputError, match="in use"):
        morula.sweep(tissue(), out=tmp_path)
    first.run()
    Simulation(tissue()).record(tmp_path, force=True).run()


def test_ctrl_c_from_another_thread_stops_between_steps(ctrl_c):
    simulation = Simulation(tissue())
    ctrl_c(after=0.2)
    with pytest.raises(KeyboardInterrupt):
        simulation.step(2_000_000_000)
    unbroken = Simulation(tissue())
    unbroken.step(simulation.time)
    assert simulation.time > 0 and unbroken.state_hash() == simulation.state_hash()


def test_vtk_and_numpy_read_the_outputs(tmp_path):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    outputs = {"vtk": 20, "lattice": 20, "fields": 20, "columns": ["volume < 30"]}
    scene = Scene(size=[70, 60, 40], temperature=10, steps=20, seed=1, outputs=outputs)
    scene.set("fields.<a&b>", {"diffusion": 0.1, "gradient": [1, 2, 3]})
    scene.add_kind("a", volume={"target": 27, "strength": 9}).add_cells('Scatter(kind: "a", count: 9)')
    simulation = Simulation(scene).record(tmp_path).run()
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(tmp_path / "vtk/000020.vti"))
    reader.Update()
    data = reader.GetOutput().GetPointData()
    assert reader.GetOutput().GetDimensions() == (70, 60, 40) and data.HasArray("volume < 30")
    assert (vtk_to_numpy(data.GetArray("cell")) == simulation.lattice().ravel()).all()
    assert (vtk_to_numpy(data.GetArray("<a&b>")) == simulation.field("<a&b>").ravel()).all()
    assert (np.load(tmp_path / "lattice/000020.npy") == simulation.lattice()).all()
    assert (np.load(tmp_path / "fields/%3Ca&b%3E/000020.npy") == simulation.field("<a&b>")).all()


def test_the_examples_work():
    doses, cells, _ = runpy.run_path(str(ROOT / "python/examples/adaptive_therapy.py"))["treat"](0, steps=300)
    assert doses == 2 and cells > 0
    speed = runpy.run_path(str(ROOT / "python/examples/fit_speed.py"))["speed"]
    assert speed(300, samples=300) > 1.5 * speed(0, samples=300)
