"""Cells' centroids at even intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _arguments
from .._lineage import lives_of
from .._native import InputError
from .._run import Run
from .._space import Array

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "Run | pd.DataFrame"


def of_kind(cells: pd.DataFrame, kind: str | None) -> pd.DataFrame:
    if kind is None:
        return cells
    known = cells["kind"].unique().tolist() if "kind" in cells else []
    return cells[cells["kind"] == _arguments.one_of("kind", kind, known)]


@dataclass(frozen=True)
class Tracks:
    """A row for each sample, track by track. A track has no gap, and ends at a division, where the centroid jumps."""

    places: Array
    #: From 0.
    track: NDArray[np.int64]
    cell: NDArray[np.int64]
    #: It tells apart cells of several runs that have the same id.
    owner: NDArray[np.int64]
    interval: float
    length_unit: str
    time_unit: str

    @classmethod
    def of(cls, source: Source, kind: str | None, start: int) -> Tracks:
        cells = of_kind(_cells(source), kind)
        cells = cells[cells["step"] >= _arguments.whole("start", start)]
        steps = np.unique(cells["step"])
        if len(steps) < 2:
            raise InputError(f"`source` has no two steps from `start`, which is {start}")
        # A run's last step, and those in `outputs.at`, fall between the others.
        gaps, counts = np.unique(np.diff(steps), return_counts=True)
        every = gaps[::-1][counts[::-1].argmax()]
        cells = cells[cells["step"] % every == np.bincount(steps % every).argmax()]
        owner = [column for column in ("run", "cell") if column in cells]
        life = [*owner, "track"] if "track" in cells else owner
        cells = cells.sort_values([*life, "step"])
        begins = cells[life].diff().ne(0).any(axis=1) | cells["step"].diff().ne(every)
        if begins.all():
            raise InputError("`source` has no cell that is in two samples in a row")
        last = cells.loc[cells["step"] == cells["step"].max()].iloc[0]
        return cls(
            places=cells[[axis for axis in "xyz" if axis in cells]].to_numpy(dtype=np.float64),
            track=begins.cumsum().to_numpy() - 1,
            cell=cells["cell"].to_numpy(),
            owner=cells.groupby(owner).ngroup().to_numpy(),
            interval=float(every * (last["time"] / last["step"] if "time" in cells else 1)),
            length_unit=cells.attrs.get("length_unit", "sites"),
            time_unit=cells.attrs.get("time_unit", "steps"),
        )

    def moves(self, lag: int) -> tuple[Array, NDArray[np.intp]]:
        """Each displacement over this many samples, and the row at which it begins."""
        rows = np.flatnonzero(self.track[lag:] == self.track[:-lag])
        return self.places[rows + lag] - self.places[rows], rows

    @property
    def longest(self) -> int:
        """The most samples that a track has."""
        return int(np.bincount(self.track).max())


def _cells(source: Source) -> pd.DataFrame:
    import pandas as pd

    if isinstance(source, Run):
        cells = source.table("cells")
        return cells.assign(track=lives_of(cells, source.lineage()))
    if not isinstance(source, pd.DataFrame) or not {"step", "cell", "x", "y"} <= set(source.columns):
        _arguments.refuse("source", "a `Run`, or a data frame with the columns step, cell, x and y", source)
    numbers = source[[column for column in ("step", "cell", "x", "y", "z") if column in source]]
    if not all(map(pd.api.types.is_numeric_dtype, numbers.dtypes)) or not np.isfinite(numbers.to_numpy(float)).all():
        raise InputError("`source` must have finite numbers in its columns step, cell, x, y and z")
    if (source["step"] % 1 != 0).any():
        raise InputError("`source` must have whole numbers in its column step; put real times in a column `time`")
    return source.astype({"step": "int64"})
