"""What a fit is to reproduce, and what a run gives for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from .. import _arguments
from .._native import InputError
from .._run import Run
from .._space import Array

if TYPE_CHECKING:
    import pandas as pd

Target: TypeAlias = "float | tuple[float, float] | pd.Series[float] | pd.DataFrame"
Observer: TypeAlias = "Callable[[Run], Mapping[str, float | pd.Series[float]]]"


@dataclass(frozen=True)
class Points:
    """The points of one target."""

    name: str
    #: Where they lie on their curve. `None` for a single value.
    places: Array | None
    values: Array
    #: NaN where none was given.
    errors: Array

    @classmethod
    def of(cls, name: str, target: Target) -> Points:
        import pandas as pd

        argument = f"targets[{name!r}]"
        if isinstance(target, pd.Series):
            target = target.to_frame("mean")
        if not isinstance(target, pd.DataFrame):
            value, error = target if isinstance(target, tuple) and len(target) == 2 else (target, None)
            errors = [np.nan if error is None else _arguments.positive(argument, error)]
            return cls(name, None, np.array([_arguments.finite(argument, value)]), np.array(errors))
        if "mean" not in target or target.empty:
            _arguments.refuse(argument, "a curve with points in a column `mean`, and perhaps `error`", target)
        places = np.array([_arguments.finite(argument, place) for place in target.index])
        values = np.array([_arguments.finite(argument, value) for value in target["mean"]])
        errors = [_arguments.positive(argument, error) for error in target.get("error", [])] or [np.nan] * len(values)
        return cls(name, places, values, np.array(errors))

    def pick(self, observed: Mapping[str, float | pd.Series[float]]) -> Array:
        """A run's values at these points. Of a curve, a single target takes the last."""
        import pandas as pd

        if not isinstance(observed, Mapping):
            _arguments.refuse("observe", "a function that returns a dict", observed)
        found = observed[_arguments.one_of("targets", self.name, observed)]
        if not isinstance(found, pd.Series):
            if self.places is not None:
                raise InputError(f"`targets` has a curve for `{self.name}`, and `observe` gives a single value")
            return np.array([found], dtype=np.float64)
        found = found.sort_index()
        if found.empty:
            return np.full(len(self.values), np.nan)
        if self.places is None:
            return np.array([found.iloc[-1]], dtype=np.float64)
        return np.asarray(np.interp(self.places, found.index, found, left=np.nan, right=np.nan))


def measures(run: Run) -> dict[str, pd.Series[float]]:
    """The scene's own, against the step."""
    table = run.table("measures").set_index("step")
    return {name: table[name] for name in table.columns}
