"""Checks on arguments, which name the one that is wrong."""

import math
import numbers
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NoReturn, TypeVar

from ._native import InputError

T = TypeVar("T")


def refuse(argument: str, wanted: str, value: object) -> NoReturn:
    shown = repr(value)
    raise InputError(f"`{argument}` must be {wanted}, not {shown if len(shown) < 80 else type(value).__name__}")


def whole(argument: str, value: object, least: int = 0, most: int = 2**32 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        refuse(argument, f"a whole number from {least} to {most}", value)
    return int(value)


def finite(argument: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        refuse(argument, "a finite number", value)
    return float(value)


def positive(argument: str, value: object) -> float:
    if finite(argument, value) <= 0:
        refuse(argument, "above 0", value)
    return finite(argument, value)


def one_of(argument: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        refuse(argument, f"one of {', '.join(known)}" if known else "one of those that exist, and none does", value)
    return value


def path(argument: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        refuse(argument, "a path", value)
    return Path(value)


def by_name(argument: str, value: Mapping[str, T] | None) -> dict[str, T]:
    if value is not None and not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        refuse(argument, "a dict with text for its keys", value)
    return dict(value or {})
