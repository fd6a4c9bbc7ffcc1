"""A script makes, reads, changes and removes links and clusters."""

import pickle

import morula
import numpy as np
import pytest
from morula import Scene, Simulation, ron


def row_of_three():
    scene = Scene(size=[40, 10], temperature=10, steps=5, seed=1)
    scene.add_kind("c", adhesion={"*": 4}, volume={"target": 16, "strength": 5})
    scene.set("links", [{"between": ["c", "c"], "strength": 2, "length": 7, "most": 0}])
    return Simulation(scene.add_cells(ron("Grid", kinds={"c": 1}, side=4, pitch=10, from_=[0, 0], count=[3, 1])))


def test_links_are_made_read_changed_and_removed():
    simulation = row_of_three()
    assert simulation.links().empty
    simulation.link(2, simulation.select()[0])
    simulation.link(3, (21.5, 5.5), strength=0.5)
    assert simulation.table("links").tension.tolist() == [12, 4]
    assert simulation.table("links").cell_b.isna().tolist() == [False, True]

    simulation.link(1, 2, length=9)
    simulation.link(1, 2, breaks_at=30)
    links = simulation.links()
    assert links.loc[0, ["a", "b", "strength", "length", "breaks_at"]].tolist() == [1, 2, 2, 9, 30]
    assert links.loc[1, ["a", "x", "y", "z", "length", "breaks_at"]].tolist() == [3, 21.5, 5.5, 0, 0, np.inf]
    assert pickle.loads(pickle.dumps(simulation)).run().state_hash() == simulation.run().state_hash()

    simulation.unlink(3, (21.5, 5.5))
    assert simulation.values("links").tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("to", "cause"), [(1, "itself"), (9, "no living cell"), ((1, 2), "needs a `strength`"), ((1,), "2 or 3 numbers")]
)
def test_a_link_without_meaning_is_refused(to, cause):
    with pytest.raises(morula.InputError, match=cause):
        row_of_three().link(1, to)


def test_cells_join_and_leave_a_cluster():
    simulation = row_of_three()
    simulation.set_cluster([1, 3], leader=2)
    assert simulation.values("cluster").tolist() == [2, 2, 2]
    simulation.set_cluster([3], leader=None)
    assert pickle.loads(pickle.dumps(simulation)).values("cluster").tolist() == [2, 2, 3]
    simulation.remove([2])
    assert simulation.select().tolist() == [3]


def test_a_script_writes_shapes_and_parts_on_the_hexagonal_lattice():
    scene = Scene(size=[60, 60], shape="hexagonal", temperature=10, steps=300, seed=1, pair_adhesion="-own.volume / 99")
    scene.add_kind("nucleus", adhesion={"*": 30}, volume={"target": 20, "strength": 9}, temperature=5)
    scene.add_kind(
        "cell",
        adhesion={"*": 4},
        volume={"target": 80, "strength": 5},
        length={"target": 24, "strength": 9},
        connected="Faces",
        internal_adhesion={"nucleus": 1},
        parts=[{"kind": "nucleus", "share": 0.2}],
    )
    simulation = Simulation(scene.add_cells(ron("Scatter", kind="cell", count=1))).run()
    assert simulation.values("cluster").tolist() == [1, 1]
    assert simulation.values("length")[0] == pytest.approx(24, abs=3)
