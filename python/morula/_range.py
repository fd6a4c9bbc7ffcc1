"""Ranges of settings."""

from __future__ import annotations

import math
from dataclasses import dataclass

from . import _arguments


@dataclass(frozen=True)
class Range:
    """The values that a setting may take. With `log` each decade counts alike; `whole` keeps to whole numbers.

    A `unit` such as `"hour"` or `"um^2 / min"` is that of both ends.
    """

    low: float
    high: float
    log: bool = False
    whole: bool = False
    unit: str = ""

    def __post_init__(self) -> None:
        low = _arguments.positive("low", self.low) if self.log else _arguments.finite("low", self.low)
        if _arguments.finite("high", self.high) <= low:
            _arguments.refuse("high", f"above `low`, which is {low:g}", self.high)

    def __str__(self) -> str:
        words = [f"{float(self.low)}..{float(self.high)}", "log" * self.log, "whole" * self.whole, self.unit]
        return " ".join(word for word in words if word)

    def _at(self, share: float) -> float:
        value = self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)
        return round(value) if self.whole else float(f"{value:.10g}")

    def _share_of(self, value: float) -> float:
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def _slope(self, share: float) -> float:
        """How fast the value changes with the share."""
        return self._at(share) * math.log(self.high / self.low) if self.log else self.high - self.low

    def _written(self, value: float) -> object:
        return f"{value} {self.unit}" if self.unit else value


Bounds = Range | tuple[float, float]


def as_range(argument: str, bounds: object) -> Range:
    if isinstance(bounds, Range):
        return bounds
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        _arguments.refuse(argument, "(low, high) or a `morula.Range`", bounds)
    if _arguments.finite(argument, bounds[0]) >= _arguments.finite(argument, bounds[1]):
        _arguments.refuse(argument, "(low, high), with `low` below `high`", bounds)
    return Range(*bounds)
