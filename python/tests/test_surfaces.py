"""A script reads a cell's shape."""

import morula
import numpy as np
import pytest
from morula import Scene, Simulation, ron


def one_block(size, corner, sides):
    scene = Scene(size=size, temperature=1, steps=1, seed=1)
    scene.add_kind("c", volume={"target": 100, "strength": 1})
    return Simulation(scene.add_cells(ron("Box", kind="c", from_=corner, size=sides)))


def test_a_surface_encloses_its_cell():
    surface = one_block([20, 20, 20], [2, 4, 6], [8, 10, 12]).surface(1)
    assert np.linalg.det(surface.positions[surface.triangles]).sum() / 6 == pytest.approx(960, rel=0.05)
    outwards = surface.positions - [5.5, 8.5, 11.5]
    assert outwards.mean(axis=0) == pytest.approx(0, abs=1e-4)
    assert ((outwards * surface.normals).sum(axis=1) > 0).all()


def test_a_flat_cell_has_its_area():
    simulation = one_block([20, 20], [2, 4], [8, 10])
    surface = simulation.surface(1)
    a, b, c = surface.positions[surface.triangles.T]
    assert np.cross(b - a, c - a).sum(axis=0) / 2 == pytest.approx([0, 0, 80], rel=0.05)
    with pytest.raises(morula.InputError, match="7"):
        simulation.surface(7)
