"""A run's lattice as a space, and its units."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments

Array = NDArray[np.float64]

_MICROMETRES = {"nm": 1e-3, "um": 1.0, "mm": 1e3}
_SECONDS = {"s": 1.0, "min": 60.0, "hour": 3600.0, "day": 86_400.0}


@dataclass(frozen=True)
class Scale:
    """What a site's spacing and a step are, in the units that results are given in."""

    site: float = 1.0
    step: float = 1.0
    length_unit: str = "sites"
    time_unit: str = "steps"

    @classmethod
    def of(cls, report: Mapping[str, Any], units: object) -> Scale:
        if units is False:
            return cls()
        if "units" not in report:
            _arguments.refuse("units", "False for a scene that has no `units`", units)
        names = ("um", "min") if units is True else units
        if not isinstance(names, tuple | list) or len(names) != 2:
            _arguments.refuse("units", 'True, False, or a length and a time such as ("um", "hour")', units)
        length = _arguments.one_of("units[0]", names[0], _MICROMETRES)
        time = _arguments.one_of("units[1]", names[1], _SECONDS)
        site = report["units"]["site_um"] / _MICROMETRES[length]
        return cls(site, report["units"]["step_s"] / _SECONDS[time], length, time)

    @property
    def is_real(self) -> bool:
        return self != Scale()


@dataclass(frozen=True)
class Space:
    """Its axes are in the order x, y, z, and its lengths in sites."""

    size: tuple[int, ...]
    periodic: tuple[bool, ...]
    hexagonal: bool

    @classmethod
    def of(cls, report: Mapping[str, Any]) -> Space:
        lattice = report["lattice"]
        size = tuple(map(int, lattice["size"]))
        periodic = tuple(axis in lattice["periodic"] for axis in "XYZ"[: len(size)])
        return cls(size, periodic, lattice.get("shape") == "Hexagonal")

    @property
    def axes(self) -> list[str]:
        return list("xyz"[: len(self.size)])

    @property
    def row_spacing(self) -> float:
        """It is also a site's volume."""
        return math.sqrt(3) / 2 if self.hexagonal else 1.0

    @property
    def extent(self) -> Array:
        return np.array(self.size, dtype=np.float64) * [1, self.row_spacing, 1][: len(self.size)]

    def positions(self) -> Array:
        """Of all sites, a row for each, in the order of a flattened array."""
        places = np.indices(self.size[::-1], dtype=np.float64).reshape(len(self.size), -1)[::-1].T
        if self.hexagonal:
            places[:, 0] += 0.5 * (places[:, 1] % 2 == 0)
            places[:, 1] *= self.row_spacing
        return places

    def laps(self, places: Array) -> Array:
        """How often unwrapped places have gone round each periodic axis."""
        return np.where(self.periodic, np.floor((places + 0.5) / self.extent), 0.0)

    def nearest(self, apart: Array) -> Array:
        """Vectors between places, made those between their nearest images."""
        return apart - np.where(self.periodic, np.round(apart / self.extent), 0.0) * self.extent

    def middle_of(self, places: Array, weights: Array) -> Array:
        """The weighted mean of places that may lie across periodic edges."""
        turns = np.average(np.exp(2j * np.pi * places / self.extent), axis=0, weights=weights)
        rough = np.angle(turns) / (2 * np.pi) * self.extent
        return np.asarray(rough + np.average(self.nearest(places - rough), axis=0, weights=weights))
