"""A run's CSV files as data frames."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ._native import InputError
from ._space import Scale, Space

if TYPE_CHECKING:
    import pandas as pd

#: The columns that hold users' names, which may look like numbers or like `NA`.
_NAMES = ["kind", "other_kind", "former_kind", "kind_a", "kind_b", "name", "cause", "folder"]
_OPTIONAL_IDS = ["parent", "other", "cell", "cell_b"]
#: What keeps a spreadsheet from running a name.
_GUARD = r"^'(?=[=+\-@])"


def with_whole_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """Ids stay whole numbers where some are missing."""
    gaps = [column for column in _OPTIONAL_IDS if column in frame and frame[column].isna().any()]
    return frame.astype(dict.fromkeys(gaps, "Int64"))


def read(file: Path, first_column: str) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does not need it

    names = [] if file.stem == "measures" else _NAMES
    try:
        frame = pd.read_csv(file, dtype=dict.fromkeys(names, "str"), keep_default_na=False, na_values=["", "NaN"])
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {file}: {error}") from error
    if frame.columns[0] != first_column or not (frame.empty or pd.api.types.is_integer_dtype(frame[first_column])):
        raise InputError(
            f"{file} is not as Morula wrote it: its first line should begin with `{first_column},` "
            "and each other one with a whole number"
        )
    frame.columns = frame.columns.str.replace(_GUARD, "", regex=True)
    for column in frame.columns.intersection(names):
        frame[column] = frame[column].str.replace(_GUARD, "", regex=True)
    return frame if file.stem == "measures" else with_whole_ids(frame)


def in_real_units(
    frame: pd.DataFrame, name: str, scale: Scale, space: Space, own: Mapping[str, Mapping[str, float]]
) -> pd.DataFrame:
    """`own` has the dimensions of the scene's own columns, as in `run.json`."""
    volume = scale.site ** len(space.size) * space.row_spacing
    place = dict.fromkeys("xyz", scale.site)
    fixed = {
        "cells": {**place, "volume": volume},
        "events": {**place, "age": scale.step},
        "links": {"length": scale.site},
        "compartments": {"volume": volume},
    }
    factors = {key: scale.site ** of["length"] * scale.step ** of["time"] * of["factor"] for key, of in own.items()}
    for column, factor in {**factors, **fixed.get(name, {})}.items():
        frame[column] = frame[column] * factor
    if "time" not in frame:
        frame["time"] = frame["step"] * scale.step
    return frame
