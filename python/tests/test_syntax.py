"""Python can write all that a scene file can."""

import warnings

import morula
import pytest
from morula import Scene, Simulation, ron
from morula._ron import at_path

CLOCK = """<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2"><model>
<listOfParameters><parameter id="clock" value="0" constant="false"/></listOfParameters>
<listOfRules><rateRule variable="clock"><math xmlns="http://www.w3.org/1998/Math/MathML"><cn>1</cn></math></rateRule>
</listOfRules></model></sbml>"""


def test_units_equations_triggers_and_reacting_fields(tmp_path):
    (tmp_path / "clock.xml").write_text(CLOCK)
    scene = Scene(
        size=["0.1 mm", 20],
        units={"site": "5 um", "step": "6 min"},
        temperature=5,
        steps="1 hour",
        seed=1,
        constants={"area": "400 um^2", "kill": "1000 / hour"},
        formulas={"ripe": "cyclin > 4.5"},
        variables={"hormone": 0},
        equations={"hormone": 2},
        measures={"dead": "cells.dead", "level": "hormone"},
        fields={"food": {"diffusion": "5 um^2 / min", "reaction": "-0.1 * food", "flux": {"x_min": 0.1}, "every": 2}},
        outputs={"cells": "30 min", "fields": "1 hour", "measures": "6 min"},
        timeline=[{"when": "cells.dead > 0", "actions": [ron("Set", path="constants", value={"area": 9, "kill": 0})]}],
    )
    scene.add_kind(
        "tumour",
        volume={"target": "area", "strength": 5},
        custom={"cyclin": 0, "jitter": 0},
        equations={"custom.cyclin": 1, "custom.jitter": 0},
        noise={"custom.jitter": 0.1},
        sbml={"path": tmp_path / "clock.xml", "time_per_step": 0.5},
        triggers=[{"when": "ripe", "actions": [ron("Divide")]}],
        at_division={"custom.cyclin": "-10 - half"},
    )
    attack = [ron("Other", [ron("Die", cause="killed")]), ron("Assign", {"custom.kills": 1}), ron("Become", "dead")]
    scene.add_kind(
        "T", frozen=True, custom={"kills": 0}, triggers=[{"rate": "kill", "with": "prey", "actions": attack}]
    )
    scene.add_kind("prey", frozen=True).add_kind("dead", frozen=True)
    scene.add_cells(ron("Box", kind="tumour", from_=["50 um", "50 um"], size=[4, 4]))
    scene.add_cells(ron("Box", kind="T", from_=[0, 0], size=[2, 2]))
    scene.add_cells(ron("Box", kind="prey", from_=[2, 0], size=[2, 2]))
    scene.set("kinds.tumour.equations.custom.jitter", "-jitter").set("outputs.cells", "12 min")
    assert "steps: 1 hour = 10 steps" in scene.check()

    simulation = Simulation(scene).run()
    cells = simulation.cells("cyclin", "clock", "volume.target")
    tumour = cells[cells.kind == "tumour"]
    assert sorted(cells.kind) == ["dead", "tumour", "tumour"]
    assert sorted(tumour.cyclin) == pytest.approx([-6, -5])
    assert list(tumour.clock) == pytest.approx([5, 5])
    assert list(tumour["volume.target"]) == [9, 9]
    assert simulation.table("measures").level[0] == pytest.approx(20)
    assert simulation.field("food")[:, 0].min() > 0


def test_the_hexagonal_lattice():
    scene = Scene(size=[8, 6], shape="hexagonal", temperature=1, steps=1, fields={"c": {"initial": "x"}})
    assert "hexagonal" in scene.check()
    assert list(Simulation(scene).field("c")[:3, 0]) == [0.5, 0, 0.5]
    assert "hexagonal" not in scene.set("lattice.shape", "Square").check()


def test_a_name_of_ones_own_is_no_field_of_the_scene():
    assert at_path("kinds.a.equations.custom.effect", "1 - effect") == '"1 - effect"'
    assert at_path("outputs", {"cells": "1 min"}) == '(cells: "1 min")'


def test_a_warning_is_a_python_warning():
    scene = Scene(size=[9, 9], temperature=1, steps=1)
    scene.add_kind("a", rules=[ron("Formula", parameter="custom.n", value="n + 1")])
    for call in [scene.check, lambda: Simulation(scene)]:
        with pytest.warns(morula.SceneWarning, match="equations"):
            call()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        scene.set("kinds.a.rules.0.value", "2 * n").check()
