"""Scenes."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence

from . import _arguments, _display, _native
from ._ron import Ron, at_path, to_ron


class SceneWarning(UserWarning):
    """Something in a scene is valid, but almost surely not meant."""


def warn(found: list[str]) -> None:
    """Blames the line that called our caller."""
    for warning in found:
        warnings.warn(warning.removeprefix("warning: "), SceneWarning, stacklevel=3)


def examples() -> list[str]:
    """The names of the bundled scenes."""
    return [name for name, _ in _native.examples()]


class Scene:
    """The description of an experiment. The keywords are the fields of a scene file."""

    def __init__(
        self, *, size: Sequence[int | str], periodic: Sequence[str] = (), shape: str | None = None, **fields: object
    ) -> None:
        lattice: dict[str, object] = {"size": size, "periodic": [axis.upper() for axis in periodic]}
        if shape is not None:
            lattice["shape"] = shape.capitalize()
        self._native = _native.Scene(to_ron({"lattice": lattice, "kinds": {}, **fields}, ""))

    @classmethod
    def _of(cls, native: _native.Scene) -> Scene:
        scene = cls.__new__(cls)
        scene._native = native
        return scene

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Scene:
        """Reads a scene file. The paths in it are relative to that file."""
        return cls._of(_native.Scene.load(path))

    @classmethod
    def from_text(cls, text: str) -> Scene:
        """A scene from RON text. The paths in it are relative to the working directory."""
        return cls._of(_native.Scene(text))

    @classmethod
    def example(cls, name: str) -> Scene:
        """One of the bundled scenes."""
        texts = dict(_native.examples())
        if name not in texts:
            raise _native.InputError(f"unknown bundled scene `{name}`; expected one of {', '.join(texts)}")
        return cls.from_text(texts[name])

    @property
    def text(self) -> str:
        """The RON text, with every change made so far."""
        return self._native.text()

    def set(self, path: str, value: object) -> Scene:
        """Replaces or adds the value at a path such as `kinds.cell.act.max`. Returns the scene itself."""
        self._native.set(path, at_path(path, value))
        return self

    def add_kind(self, name: str, **fields: object) -> Scene:
        """Adds a kind. The keywords are its fields."""
        self._native.add_kind(name, to_ron(fields, ""))
        return self

    def add_cells(self, placement: str | Ron) -> Scene:
        """Adds a placement, as RON text or from `ron`."""
        self._native.add_cells(to_ron(placement, "cells"))
        return self

    def check(self) -> str:
        """Validates the scene, and says what it holds and how much memory it needs."""
        summary = self._native.check()
        warn(self._native.warnings())
        return summary

    def copy(self) -> Scene:
        """A scene that can be changed without changing this one."""
        return self._of(self._native.copy())

    def __copy__(self) -> Scene:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    def __reduce__(self) -> tuple[Callable[[bytes], Scene], tuple[bytes]]:
        return _unpack, (self._native.to_bytes(),)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        try:
            return _display.scene(_native.Simulation(self._native, 1).png(None), self._native.check(), self.text)
        except (_native.InputError, _native.RunError) as error:
            return _display.scene(None, str(error), self.text)


def _unpack(packed: bytes) -> Scene:
    return Scene._of(_native.Scene.from_bytes(packed))


def as_scene(scene: Scene | str | os.PathLike[str]) -> Scene:
    if not isinstance(scene, Scene | str | os.PathLike):
        _arguments.refuse("scene", "a `Scene` or the path of one", scene)
    return scene.copy() if isinstance(scene, Scene) else Scene.load(scene)
