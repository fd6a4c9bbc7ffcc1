"""What runs and sweeps have written."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np

from . import _arguments, _display, _lineage, _napari, _tables
from ._native import InputError
from ._scene import Scene
from ._series import Series, numbered
from ._space import Scale, Space

if TYPE_CHECKING:
    import pandas as pd

Units = bool | tuple[str, str]


def load(folder: str | os.PathLike[str], *, units: Units = False) -> Run | Sweep:
    """Opens the folder of a run or of a sweep.

    With `units=True`, tables and analyses are in micrometres and minutes. `units=("mm", "day")` chooses others.
    """
    path = _arguments.path("folder", folder)
    if (path / "run.json").is_file():
        return Run(path, units=units)
    if (path / "runs.csv").is_file():
        return Sweep(path, units=units)
    _arguments.refuse("folder", "that of a run, with a run.json, or of a sweep, with a runs.csv", str(path))


class Run:
    """A run's folder. Nothing is read until it is asked for. In a notebook it plays its frames."""

    def __init__(self, folder: str | os.PathLike[str], *, units: Units = False) -> None:
        self.folder = _arguments.path("folder", folder)
        file = self.folder / "run.json"
        try:
            #: The contents of `run.json`: `seed`, `status`, `steps`, `kinds` and more.
            self.info: dict[str, Any] = json.loads(file.read_bytes())
            self._space = Space.of(self.info)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"`folder` has no run in it: cannot read {file}: {error}") from error
        self._scale = Scale.of(self.info, units)

    @property
    def scene(self) -> Scene:
        """The scene as it ran."""
        return Scene.load(self.folder / "scene.ron")

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return [name.removesuffix(".csv") for name in self.info["files"] if name.endswith(".csv") and "/" not in name]

    def table(self, name: str) -> pd.DataFrame:
        """One of the CSV files. In real units, it gains the column `time`."""
        frame = self._in_steps(name)
        if self._scale.is_real:
            own = self.info["units"].get("columns", {}).get(name, {})
            frame = _tables.in_real_units(frame, name, self._scale, self._space, own)
        frame.attrs.update(length_unit=self._scale.length_unit, time_unit=self._scale.time_unit)
        return frame

    @property
    def lattice(self) -> Series:
        """The id of each site's cell, at each step that `outputs.lattice` wrote."""
        return self._series(self.folder / "lattice", "lattice", np.uint32)

    @property
    def fields(self) -> list[str]:
        """The names that `field` takes."""
        return list(self._field_folders())

    def field(self, name: str) -> Series:
        """A field's concentrations, at each step that `outputs.fields` wrote."""
        folders = self._field_folders()
        if not folders:
            raise self._lacks("fields")
        return self._series(folders[_arguments.one_of("name", name, folders)], "fields", np.float64)

    def lineage(self) -> pd.DataFrame:
        """A row for each `life`: a cell from its birth to its division or its end.

        It has its `mother`'s life, its `cell` id, its founder's id as `clone`, its `generation` and last `kind`, the
        steps at which it `began` and `ended`, and its `fate`: `division`, `death`, `lost`, `removed` or `alive`.
        """
        return _lineage.lineage(self._in_steps("events"), self._in_steps("cells"))

    def napari_layers(self) -> list[_napari.Layer]:
        """The labels, fields and tracks, each as napari's `(data, options, type)`."""
        return _napari.layers(self)

    def to_napari(self, viewer: Any = None) -> Any:
        """Adds the labels, fields and tracks to a napari viewer, or to a new one. Returns the viewer."""
        return _napari.show(self.napari_layers(), viewer)

    def __repr__(self) -> str:
        return f"<Run in {self.folder}: {self.info['status']} at step {self.info['steps']}, {self.info['cells']} cells>"

    def _repr_html_(self) -> str | None:
        return _display.player(numbered(self.folder / "frames", ".png"), repr(self))

    def _in_steps(self, name: str) -> pd.DataFrame:
        if name in ("cells", "populations", "contacts", "touching", "links", "compartments", "measures"):
            if name not in self.tables:
                raise self._lacks(name)
        return _tables.read(self.folder / f"{_arguments.one_of('name', name, self.tables)}.csv", "step")

    def _field_folders(self) -> dict[str, Path]:
        names = [name for name in self.info["files"] if name.startswith("fields/")]
        return {unquote(name.split("/")[1]): self.folder / name for name in names}

    def _series(self, folder: Path, output: str, dtype: type) -> Series:
        files = numbered(folder, ".npy")
        if not files:
            raise self._lacks(output)
        return Series(files, self._space.size[::-1], dtype)

    def _lacks(self, output: str) -> InputError:
        return InputError(f"the run in {self.folder} has no `{output}`: give `outputs.{output}` an interval")


class Sweep:
    """A sweep's folder. It is a sequence of its finished runs."""

    def __init__(self, folder: str | os.PathLike[str], *, units: Units = False) -> None:
        self.folder = _arguments.path("folder", folder)
        #: `runs.csv`, as it is: a row for each run, with its setting, its status and its last measures.
        self.runs = _tables.read(self.folder / "runs.csv", "run")
        self._finished = self.runs[self.runs["status"] == "ok"]
        self._units = units
        if len(self):
            self[0]  # so that wrong `units` are refused here

    def table(self, name: str) -> pd.DataFrame:
        """A table of all finished runs, with each one's `run`, `replicate` and setting as further columns."""
        import pandas as pd

        if not len(self):
            raise InputError(f"the sweep in {self.folder} has no finished run")
        varied = self.runs.columns[7:].difference([*self[0].info.get("measures", {})], sort=False)
        labels = self._finished[["run", "replicate", *(path for path in varied if not path.startswith("measures."))]]
        frames = [run.table(name).assign(run=number) for run, number in zip(self, labels["run"], strict=True)]
        whole = pd.concat(frames, ignore_index=True).merge(labels, on="run", suffixes=("", ".set"))
        whole.attrs = frames[0].attrs
        return whole

    def __len__(self) -> int:
        return len(self._finished)

    def __getitem__(self, index: int) -> Run:
        return Run(self.folder / self._finished["folder"].iloc[index], units=self._units)

    def __iter__(self) -> Iterator[Run]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Sweep in {self.folder}: {len(self)} of {len(self.runs)} runs finished>"
