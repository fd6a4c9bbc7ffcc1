"""Arrays that a run wrote at many steps, read when they are asked for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arguments
from ._native import InputError


def numbered(folder: Path, suffix: str) -> dict[int, Path]:
    """The files of a series, by step."""
    return dict(sorted((int(file.stem), file) for file in folder.glob(f"*{suffix}") if file.stem.isdecimal()))


class Series:
    """An array indexed `[sample, y, x]` or `[sample, z, y, x]`. Only the part that is indexed is read."""

    def __init__(self, files: Mapping[int, Path], shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._files = list(files.values())
        #: The step of each sample.
        self.steps = list(files)
        self.shape = (len(files), *shape)
        self.dtype = np.dtype(dtype)
        self.ndim = len(self.shape)
        self.size = int(np.prod(self.shape))

    def at(self, step: int) -> NDArray[Any]:
        """The sample of a step."""
        if step not in self.steps:
            _arguments.refuse("step", f"a step that was written, from {self.steps[0]} to {self.steps[-1]}", step)
        return self[self.steps.index(step)]

    def __getitem__(self, key: Any) -> NDArray[Any]:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        if first is Ellipsis:
            first, rest = slice(None), [Ellipsis, *rest]
        chosen = np.arange(len(self))[first]
        if chosen.ndim == 0:
            return np.array(self._open(int(chosen))[tuple(rest)])
        part = np.broadcast_to(self.dtype.type(0), self.shape[1:])[tuple(rest)].shape
        samples = [np.array(self._open(int(index))[tuple(rest)]) for index in chosen.flat]
        return np.array(samples, self.dtype).reshape(*chosen.shape, *part)

    def __len__(self) -> int:
        return len(self._files)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __repr__(self) -> str:
        return f"<Series of shape {self.shape}, from step {self.steps[0]} to {self.steps[-1]}>"

    def _latest_at(self, steps: list[int]) -> Series:
        """For each of these steps, the last sample that is no later."""
        places = np.searchsorted(self.steps, steps, side="right").clip(min=1) - 1
        files = {step: self._files[place] for step, place in zip(steps, places, strict=True)}
        return Series(files, self.shape[1:], self.dtype)

    def _open(self, index: int) -> NDArray[Any]:
        file = self._files[index]
        try:
            array: NDArray[Any] = np.load(file, mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"cannot read {file}: {error}") from error
        if array.shape != self.shape[1:]:
            raise InputError(f"{file} has the shape {array.shape}, and the lattice {self.shape[1:]}")
        return array
