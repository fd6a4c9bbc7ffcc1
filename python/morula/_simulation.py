"""Simulations."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._ron import Ron, at_path, to_ron
from ._scene import Scene, as_scene, warn
from ._tables import with_whole_ids

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh. A row of `positions` or `normals` is a vertex's x, y and z; one of `triangles` is three vertices."""

    positions: NDArray[np.float32]
    triangles: NDArray[np.uint32]
    normals: NDArray[np.float32]


class Simulation:
    """A running scene. Arrays are copies, indexed `[y, x]` or `[z, y, x]`; lists over cells go by id.

    `overrides` maps paths of the scene to values. `threads` changes no result; 0 is one for each core.
    """

    def __init__(
        self,
        scene: Scene | str | os.PathLike[str],
        overrides: Mapping[str, object] | None = None,
        *,
        seed: int | None = None,
        threads: int = 0,
    ) -> None:
        scene = as_scene(scene)
        for path, value in _arguments.by_name("overrides", overrides).items():
            scene.set(path, value)
        if seed is not None:
            scene.set("seed", _arguments.whole("seed", seed, most=2**64 - 1))
        self._native = _native.Simulation(scene._native, _arguments.whole("threads", threads))
        warn(self._native.warnings())

    @classmethod
    def resume(cls, checkpoint: bytes | str | os.PathLike[str], *, threads: int = 0) -> Simulation:
        """Goes on from a checkpoint: its bytes, or its file."""
        threads = _arguments.whole("threads", threads)
        simulation = cls.__new__(cls)
        if isinstance(checkpoint, bytes):
            simulation._native = _native.Simulation.from_checkpoint(checkpoint, threads)
        else:
            simulation._native = _native.Simulation.resume(_arguments.path("checkpoint", checkpoint), threads)
        return simulation

    def step(self, steps: int = 1) -> None:
        """Computes steps, also past the scene's last. Other threads run meanwhile, and Ctrl-C stops between two."""
        self._native.step(_arguments.whole("steps", steps))

    def run(self) -> Simulation:
        """Steps until the scene's `steps` are done or its `stop` holds, and closes any recording."""
        self._native.run()
        return self

    @property
    def time(self) -> int:
        """The number of steps done."""
        return self._native.time()

    @property
    def finished(self) -> bool:
        """Whether the scene's `steps` are done or its `stop` holds."""
        return self._native.finished()

    @property
    def scene(self) -> Scene:
        """A copy of the scene, with its seed and every change made since the start."""
        return Scene._of(self._native.scene())

    def state_hash(self) -> str:
        """A digest of the whole simulated state."""
        return self._native.state_hash()

    def lattice(self) -> NDArray[np.uint32]:
        """The id of each site's cell; 0 is the medium."""
        return self._native.lattice().reshape(self._native.shape())

    def activity(self) -> NDArray[np.uint32]:
        """Each site's activity."""
        return self._native.activity().reshape(self._native.shape())

    def field(self, name: str) -> NDArray[np.float64]:
        """A field's concentrations."""
        return self._native.field(name).reshape(self._native.shape())

    def select(self, kind: str | None = None, when: str | None = None) -> NDArray[np.uint32]:
        """The ids of the cells of a kind, or of any, for which a formula holds."""
        return self._native.select(kind, when)

    def values(self, name: str) -> NDArray[np.float64]:
        """Each cell's value of a parameter (the effective one), a signal or a formula."""
        return self._native.values(name)

    def base_values(self, path: str) -> NDArray[np.float64]:
        """Each cell's value of a parameter before rules act on it, which is what `set_parameter` sets."""
        return self._native.base_values(path)

    def variable(self, name: str) -> float:
        """The present value of one of the scene's `variables`. `set("variables.NAME", value)` changes it."""
        return self._native.variable(name)

    def table(self, name: str) -> pd.DataFrame:
        """The present rows of `cells`, `populations`, `contacts`, `touching`, `links`, `compartments` or `events`."""
        import pandas as pd  # slow to import, and the command line does not need it

        columns, rows = self._native.table(name)
        return with_whole_ids(pd.DataFrame(rows, columns=columns))

    def cells(self, *columns: str) -> pd.DataFrame:
        """The table `cells`, with these parameters, signals or formulas as further columns."""
        frame = self.table("cells")
        for name in columns:
            frame[name] = self.values(name)
        return frame

    def links(self) -> pd.DataFrame:
        """Each link's cell `a`, its cell `b` or its anchor `x`, `y`, `z`, and `strength`, `length` and `breaks_at`.

        `length` is that at rest. The present one and the tension are in `table("links")`, in the same order.
        """
        import pandas as pd

        rows = [[a, b, *(anchor or [np.nan] * 3), *values] for a, b, anchor, values in self._native.links()]
        frame = pd.DataFrame(rows, columns=["a", "b", "x", "y", "z", "strength", "length", "breaks_at"])
        return frame.astype({"b": "Int64"})

    def events(self) -> pd.DataFrame:
        """What has happened since the last call of `step` or `run` began."""
        return self.table("events")

    def tree(self) -> str:
        """The compartment tree, drawn as text."""
        return self._native.tree()

    def surface(self, cell: int) -> Surface:
        """A cell's smooth shape: closed in 3D, flat in 2D, and in one piece across periodic edges."""
        positions, triangles, normals = self._native.surface(cell)
        return Surface(positions.reshape(-1, 3), triangles.reshape(-1, 3), normals.reshape(-1, 3))

    def png(self, colour_by: str | None = None) -> bytes:
        """A picture, coloured by `kind`, `cell`, `activity`, a parameter or a signal."""
        return self._native.png(colour_by)

    def set(self, path: str, value: object) -> None:
        """Changes the scene at a path. A kind's parameter is also set in its living cells."""
        self._native.set(path, at_path(path, value))

    def set_parameter(self, path: str, values: ArrayLike, cells: Iterable[int] | None = None) -> None:
        """Sets a parameter's base value in the cells with these ids, or in all: one value, or one for each."""
        ids = _ids(self.select() if cells is None else cells)
        self._native.set_parameter(path, ids, _spread(values, [len(ids)]).tolist())

    def set_cluster(self, cells: Iterable[int], leader: int | None) -> None:
        """Makes the cells with these ids parts of the cluster of `leader`. With `None` they leave theirs."""
        self._native.set_cluster(
            [(cell, cell if leader is None else _ids([leader], "leader")[0]) for cell in _ids(cells)]
        )

    def set_field(self, name: str, values: ArrayLike) -> None:
        """Sets a field to one value, or to an array of the lattice's shape."""
        self._native.set_field(name, _spread(values, self._native.shape()))

    def relabel(self, to: str | Mapping[str, float], *, kind: str | None = None, when: str | None = None) -> int:
        """Changes the chosen cells into a kind, or into kinds drawn by weight. Returns how many were chosen."""
        return self._native.relabel(kind, when, [(to, 1.0)] if isinstance(to, str) else list(to.items()))

    def remove(self, cells: Iterable[int] | None = None, *, kind: str | None = None, when: str | None = None) -> int:
        """Removes the cells with these ids, or else the chosen ones. Returns their number."""
        if cells is not None and (kind or when):
            raise _native.InputError("give either the cells' ids, or `kind` and `when`")
        ids = sorted(set(_ids(self.select(kind, when) if cells is None else cells)))
        self._native.remove(ids)
        return len(ids)

    def place(self, *placements: str | Ron) -> list[int]:
        """Carries out placements, each as RON text or from `ron`. Returns the new cells' ids."""
        return self._native.place(to_ron(placements, "cells"))

    def divide(self, cell: int) -> int:
        """Divides a cell now. Returns the new cell's id."""
        return self._native.divide(_arguments.whole("cell", cell))

    def link(
        self,
        cell: int,
        to: int | Sequence[float],
        *,
        strength: float | None = None,
        length: float | None = None,
        breaks_at: float | None = None,
    ) -> None:
        """Links a cell to another, or anchors it to a point `(x, y)` or `(x, y, z)`; or changes the link that is there.

        A value that a link has never been given follows the entry of the scene's `links` for its two cells.
        """
        self._native.link(_arguments.whole("cell", cell), _other_end(to), [strength, length, breaks_at])

    def unlink(self, cell: int, to: int | Sequence[float]) -> None:
        """Removes the link between a cell and another, or a point."""
        self._native.unlink(_arguments.whole("cell", cell), _other_end(to))

    def dose(self, into: str, species: str, amount: float) -> None:
        """Adds an amount to a fixed compartment, or shares it by volume between the cells or organelles of a name."""
        self._native.dose(into, species, amount)

    def record(self, folder: str | os.PathLike[str], *, force: bool = False) -> Simulation:
        """Writes the scene's outputs into a folder from now on. `force` replaces an earlier run there.

        No other run can write to the folder until the recording is finished.
        """
        self._native.record(_arguments.path("folder", folder), force)
        return self

    def finish_recording(self) -> None:
        """Writes the last step's outputs and closes the folder. `run` does this by itself."""
        self._native.finish_recording()

    def checkpoint(self) -> bytes:
        """The bytes of a checkpoint."""
        return self._native.checkpoint()

    def save_checkpoint(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint file, which `morula resume` also reads."""
        self._native.save_checkpoint(_arguments.path("path", path))

    def __reduce__(self) -> tuple[Callable[[bytes], Simulation], tuple[bytes]]:
        return Simulation.resume, (self.checkpoint(),)

    def __repr__(self) -> str:
        return f"<Simulation at step {self.time} with {len(self.select())} cells>"

    def _repr_png_(self) -> bytes:
        return self.png()


def _ids(cells: Iterable[int], argument: str = "cells") -> list[int]:
    try:
        ids = [int(cell) for cell in cells]
    except (TypeError, ValueError, OverflowError):
        _arguments.refuse(argument, "cells' ids", cells)
    if ids and not 0 <= min(ids) <= max(ids) < 2**32:
        _arguments.refuse(argument, "cells' ids", cells)
    return ids


def _spread(values: ArrayLike, shape: Sequence[int]) -> NDArray[np.float64]:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        _arguments.refuse("values", "numbers", values)
    if array.shape not in ((), tuple(shape)):
        raise _native.InputError(f"`values`: expected one value or the shape {tuple(shape)}, not {array.shape}")
    return np.array(np.broadcast_to(array, shape), order="C").reshape(-1)


def _other_end(to: int | Sequence[float]) -> int | list[float]:
    if isinstance(to, int | np.integer):
        return int(to)
    point = np.asarray(to, dtype=np.float64)
    if point.shape not in ((2,), (3,)):
        raise _native.InputError(f"`to`: a link goes to a cell's id, or to a point of 2 or 3 numbers, not to {to!r}")
    return [*map(float, point), 0.0][:3]
