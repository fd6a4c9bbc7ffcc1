"""Python values as RON."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from . import _native

_MAPS = frozenset(_native.map_fields())
#: The fields whose values are variants, such as `Weights` or `Box(...)`; a string there is RON as it stands.
_CHOICES = frozenset(_native.choice_fields())
#: The maps whose keys are the paths of parameters, dots and all.
_BY_PATH = frozenset({"equations", "noise", "at_division"})
#: The variants that have no brackets.
_BARE = frozenset({"Divide"})
#: The variants that hold one value, and the field that it is written like.
_HOLDERS = {"Assign": "at_division", "Other": "actions"}


@dataclass(frozen=True)
class Ron:
    """RON text that is used as it stands."""

    text: str


def ron(variant: str, value: object = None, /, **fields: object) -> Ron:
    """A variant with fields, `ron("Scatter", kind="cell", count=5)`, or with one value, `ron("Become", "dead")`.

    Write `from_` for the field `from`, and `with_` for `with`.
    """
    if value is not None:
        if fields:
            raise TypeError(f"`{variant}` takes either one value or fields")
        return Ron(f"{variant}({to_ron(value, _HOLDERS.get(variant, ''))})")
    if variant in _BARE and not fields:
        return Ron(variant)
    if variant == "Set" and isinstance(fields.get("value"), Mapping):
        fields["value"] = Ron(at_path(str(fields.get("path")), fields["value"]))
    return Ron(variant + to_ron(fields, ""))


def _within(field: str, key: str) -> str:
    """The field that decides for a struct's member. `outputs.cells` is an interval, and no placement."""
    return "" if (field, key) == ("outputs", "cells") else key


def to_ron(value: object, field: str) -> str:
    """`field` is the name under which the value stands, which decides what a dict or a string becomes."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, Ron):
        return value.text
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, int | float):
        return repr(value).replace("nan", "NaN")
    if isinstance(value, str):
        return value if field in _CHOICES else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        if field in _MAPS:
            return "{" + ", ".join(f"{to_ron(key, '')}: {to_ron(item, '')}" for key, item in value.items()) + "}"
        named = ((str(key).removesuffix("_"), item) for key, item in value.items())
        return "(" + ", ".join(f"{key}: {to_ron(item, _within(field, key))}" for key, item in named) + ")"
    if isinstance(value, Iterable):
        return "[" + ", ".join(to_ron(item, field) for item in value) + "]"
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")


def at_path(path: str, value: object) -> str:
    """The RON for a value at a path of the scene."""
    field = ""
    for key in path.split("."):
        if field in _BY_PATH:
            return to_ron(value, "")
        # The key of a map is a user's name, and an index stands for its list.
        field = "" if field in _MAPS else field if key.isdigit() else _within(field, key)
    return to_ron(value, field)
