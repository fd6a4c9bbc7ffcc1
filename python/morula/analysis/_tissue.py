"""How cells are arranged, at one step of a run: the last that was written, unless `step` is given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .. import _arguments
from .._native import InputError
from .._run import Run
from .._space import Array
from ._results import Curve, Distribution
from ._tracks import of_kind

if TYPE_CHECKING:
    import pandas as pd

_RINGS = 20
_MOST_RINGS = 100_000


def neighbour_numbers(run: Run, *, kind: str | None = None, step: int | None = None) -> Distribution:
    """How many others each cell touches. The run needs the outputs `cells` and `touching`."""
    import pandas as pd

    pairs = _checked(run).table("touching")
    cells = run.table("cells")
    # A step at which no cells touch has no rows, but both tables are written at the last.
    step = _chosen(step, set(cells["step"]) & {*pairs["step"], run.info["steps"]})
    pairs = pairs[pairs["step"] == step]
    ids = pd.Index(_present(cells, kind, step)["cell"])
    counts = pd.concat([pairs["cell_a"], pairs["cell_b"]]).value_counts()
    return Distribution(counts.reindex(ids, fill_value=0), "neighbours")


def clone_sizes(run: Run, *, step: int | None = None, surviving: bool = False) -> Distribution:
    """How many living cells each founder has given. With `surviving`, clones that have died out do not count."""
    last = _checked(run).info["steps"]
    step = last if step is None else _arguments.whole("step", step, most=last)
    lives = run.lineage()
    lives = lives[lives["began"] <= step]
    sizes = (lives["ended"].fillna(step + 1) > step).groupby(lives["clone"]).sum().astype("int64")
    sizes = sizes[sizes > 0] if surviving else sizes
    if sizes.empty:
        raise InputError(f"`run` has no clone at step {step}")
    return Distribution(sizes.rename(None), "cells in a clone")


def radial_profile(
    run: Run,
    of: str = "density",
    *,
    kind: str | None = None,
    step: int | None = None,
    centre: Sequence[float] | None = None,
    width: float | None = None,
) -> Curve:
    """A mean against the distance from a `centre`, by default that of all cells, in rings or shells of a `width`.

    It is `of` a field, of a column of the table `cells`, or the `density`: the cells in a unit of area or volume.
    """
    import pandas as pd

    space, site = _checked(run)._space, run._scale.site
    cells = run.table("cells") if "cells" in run.tables or of not in run.fields or centre is None else pd.DataFrame()
    _arguments.one_of("of", of, ["density", *run.fields, *cells.select_dtypes("number").columns])
    is_field = of in run.fields
    steps = set(run.field(of).steps) if is_field else set(cells["step"])
    step = _chosen(step, steps & set(cells["step"]) if centre is None else steps)
    middle = _middle(run, cells, step, centre)

    def distances(places: Array) -> Array:
        return np.asarray(np.linalg.norm(space.nearest(places - middle), axis=1) * site)

    if is_field:
        radii, values = distances(space.positions()), run.field(of).at(step).ravel()
    else:
        chosen = _present(cells, kind, step)
        radii = distances(chosen[space.axes].to_numpy() / site)
        values = np.ones(len(radii)) if of == "density" else chosen[of].to_numpy(dtype=np.float64)
    width = max(radii.max() / _RINGS * 1.001, site) if width is None else _arguments.positive("width", width)
    if radii.max() / width > _MOST_RINGS:
        _arguments.refuse("width", f"enough for at most {_MOST_RINGS} rings", width)
    rings = (radii // width).astype(int)
    table = pd.Series(values).groupby(rings).agg(["mean", "sem", "count"]).rename(columns={"sem": "error"})
    if of == "density" and not is_field:
        sites = np.bincount((distances(space.positions()) // width).astype(int))[: rings.max() + 1]
        volumes = pd.Series(sites * space.row_spacing * site ** len(space.size))[sites > 0]
        counts = table["count"].reindex(volumes.index, fill_value=0)
        table = pd.DataFrame({"mean": counts / volumes, "error": counts**0.5 / volumes, "count": counts})
        of = f"cells / {run._scale.length_unit}{'²' if len(space.size) == 2 else '³'}"
    table.index = pd.Index((table.index + 0.5) * width, name="radius")
    return Curve(table, f"distance from the centre ({run._scale.length_unit})", of)


def _checked(run: Run) -> Run:
    if not isinstance(run, Run):
        _arguments.refuse("run", "a `Run`, as `morula.load` gives", run)
    return run


def _chosen(step: int | None, written: Iterable[int]) -> int:
    steps = sorted(written)
    if not steps:
        raise InputError("`run` has no step with cells at which all that this needs was written")
    if step is not None and step not in steps:
        _arguments.refuse("step", f"one at which all that this needs was written, such as {steps[-1]}", step)
    return int(steps[-1] if step is None else step)


def _present(cells: pd.DataFrame, kind: str | None, step: int) -> pd.DataFrame:
    return of_kind(cells[cells["step"] == step], kind)


def _middle(run: Run, cells: pd.DataFrame, step: int, centre: Sequence[float] | None) -> Array:
    """In sites."""
    space, site = run._space, run._scale.site
    if centre is None:
        present = _present(cells, None, step)
        return space.middle_of(present[space.axes].to_numpy() / site, present["volume"].to_numpy())
    if np.shape(centre) != (len(space.size),):
        _arguments.refuse("centre", f"a point of {len(space.size)} numbers", centre)
    return np.array([_arguments.finite("centre", along) / site for along in centre])
