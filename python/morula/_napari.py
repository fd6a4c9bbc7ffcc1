"""A run as napari's layers. Their first axis counts the samples of the lattice."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import numpy as np

from ._lineage import lives_of

if TYPE_CHECKING:
    from ._run import Run

Layer = tuple[Any, dict[str, Any], str]


def layers(run: Run) -> list[Layer]:
    lattice = run.lattice
    spacing = [1.0, run._space.row_spacing, 1.0][: len(run._space.size)][::-1]
    scale = {"scale": [1.0, *(run._scale.site * along for along in spacing)]}
    found: list[Layer] = []
    for name in run.fields:
        field = run.field(name)._latest_at(lattice.steps)
        found.append((field, {"name": name, "colormap": "magma", "blending": "additive", **scale}, "image"))
    found.append((lattice, {"name": "cells", "metadata": {"steps": lattice.steps}, **scale}, "labels"))
    if "cells" in run.tables:
        tracks, graph = _tracks(run, lattice.steps)
        if len(tracks):
            found.append((tracks, {"name": "tracks", "graph": graph, **scale}, "tracks"))
    return found


def _tracks(run: Run, steps: list[int]) -> tuple[Any, dict[int, list[int]]]:
    """Rows of track, sample and place; and each track's mother. A track ends at a division and at a periodic edge."""
    space = run._space
    lineage = run.lineage()
    cells = run._in_steps("cells")
    cells = cells[cells["step"].isin(steps)]
    cells = cells.assign(life=lives_of(cells, lineage)).sort_values(["life", "step"])
    places = cells[space.axes].to_numpy()
    laps = space.laps(places)
    lives = cells["life"].to_numpy()
    begins = np.diff(np.column_stack([lives, laps]), axis=0, prepend=np.nan).any(axis=1)
    tracks = np.cumsum(begins)
    first = dict(zip(lives[::-1], tracks[::-1], strict=True))
    last = dict(zip(lives, tracks, strict=True))
    mothers = zip(lineage["life"], lineage["mother"].fillna(0), strict=True)
    graph = {int(first[life]): [int(last[mother])] for life, mother in mothers if life in first and mother in last}
    indices = (places - laps * space.extent) * space.size / space.extent
    return np.column_stack([tracks, np.searchsorted(steps, cells["step"]), indices[:, ::-1]]), graph


def show(layers: list[Layer], viewer: Any) -> Any:
    if viewer is None:
        viewer = importlib.import_module("napari").Viewer()
    for data, options, kind in layers:
        getattr(viewer, f"add_{kind}")(data, **options)
    return viewer
