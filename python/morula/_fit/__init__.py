"""Fitting settings to targets.

Each round is a sweep over a box of settings. A quadratic surface through its runs smooths their noise, and the next
box is a smaller one around the best place on it. All of that follows from the arguments and the runs, so a fit that is
called again finds its sweeps done, and goes on where it stopped.
"""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import _arguments
from .._native import InputError
from .._range import Bounds, Range, as_range
from .._run import Run, Units
from .._scan import sweep
from .._scene import Scene, as_scene
from .._space import Array
from .result import Fit, FitWarning
from .search import Search
from .surface import PRIOR_VARIANCE, Estimate, terms
from .targets import Observer, Points, Target, measures

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

__all__ = ["Fit", "FitWarning", "fit"]

_MOST_SETTINGS = 12


def fit(
    scene: Scene | str | os.PathLike[str],
    settings: Mapping[str, Bounds],
    targets: Mapping[str, Target],
    *,
    out: str | os.PathLike[str],
    observe: Observer | None = None,
    units: Units = False,
    replicates: int = 2,
    rounds: int = 4,
    samples: int | None = None,
    client: Client | None = None,
    threads: int = 0,
) -> Fit:
    """Finds the values of `settings`, within their bounds, at which the scene's runs are nearest to `targets`.

    A target is named after one of the scene's `measures`. It is a last value, `(value, standard error)`, or a curve: a
    pandas series against the step, or a data frame with the columns `mean` and `error`. To fit anything else, give
    `observe`, which takes a `Run`, loaded with these `units`, and returns values and series by name.

    Each of the `rounds` tries `samples` settings, `replicates` times each, here or on a Dask `client`. Called again
    with the same `out`, it does only the runs that are missing.
    """
    scene = as_scene(scene)
    ranges = {
        path: as_range(f"settings[{path!r}]", of) for path, of in _arguments.by_name("settings", settings).items()
    }
    points = [Points.of(name, target) for name, target in _arguments.by_name("targets", targets).items()]
    if not 1 <= len(ranges) <= _MOST_SETTINGS:
        _arguments.refuse("settings", f"from 1 to {_MOST_SETTINGS} paths with their bounds", settings)
    if sum(len(target.values) for target in points) < len(ranges):
        _arguments.refuse("targets", "at least as many numbers as there are settings", targets)
    if observe is not None and not callable(observe):
        _arguments.refuse("observe", "a function of a `Run`", observe)
    if observe is None and units is not False:
        _arguments.refuse("units", "False without `observe`: the measures are fitted in sites and steps", units)
    fewest = terms(np.zeros((1, len(ranges)))).shape[1] + 1
    samples = 2 * fewest if samples is None else _arguments.whole("samples", samples, fewest)
    folder = _arguments.path("out", out)
    tried = scene if observe else _writing_measures_only(scene, points)

    def run_round(number: int, rows: list[dict[str, object]]) -> tuple[Path, pd.DataFrame]:
        own = folder / f"round-{number + 1}"
        return own, sweep(tried, table=rows, out=own, replicates=replicates, client=client, threads=threads)

    def read(run: Path) -> Array:
        observed = (observe or measures)(Run(run, units=units))
        return np.concatenate([target.pick(observed) for target in points])

    search = Search(ranges, points, samples, run_round, read)
    estimates = [search.take_round(number) for number in range(_arguments.whole("rounds", rounds, 1, 100))]
    found = _result(scene, ranges, points, estimates[-1])
    for doubt in _doubts(ranges, found, estimates[-1], search):
        warnings.warn(doubt, FitWarning, stacklevel=2)
    return found


def _writing_measures_only(scene: Scene, points: list[Points]) -> Scene:
    steps = [step for target in points if target.places is not None for step in target.places]
    if any(step < 0 or step % 1 for step in steps):
        raise InputError("`targets` has a curve whose index is not in whole steps")
    lean = scene.copy().set("outputs", {"measures": math.gcd(*map(int, steps))})
    known = lean._native.measures()
    for target in points:
        _arguments.one_of("targets", target.name, known)
    return lean


def _result(scene: Scene, ranges: dict[str, Range], points: list[Points], estimate: Estimate) -> Fit:
    import pandas as pd

    deviations = np.sqrt(np.diag(estimate.covariance))
    values, errors, best = {}, {}, scene.copy()
    for (path, of), share, deviation in zip(ranges.items(), estimate.place, deviations, strict=True):
        values[path] = of._at(share)
        errors[path] = float(deviation * of._slope(share))
        best.set(path, of._written(values[path]))
    correlations = estimate.covariance / np.outer(deviations, deviations).clip(min=1e-300)
    table = {
        "name": [target.name for target in points for _ in target.values],
        "place": np.concatenate([[np.nan] if target.places is None else target.places for target in points]),
        "target": np.concatenate([target.values for target in points]),
        "fitted": estimate.values,
        "spread": estimate.spreads,
    }
    return Fit(values, errors, pd.DataFrame(correlations, list(ranges), list(ranges)), pd.DataFrame(table), best)


def _doubts(ranges: dict[str, Range], found: Fit, estimate: Estimate, search: Search) -> list[str]:
    doubts = []
    for path, share, variance in zip(ranges, estimate.place, np.diag(estimate.covariance), strict=True):
        if variance > PRIOR_VARIANCE / 2:
            doubts.append(f"the targets say little about `{path}`: nearly any value within its bounds fits")
        elif not 1e-4 < share < 1 - 1e-4:
            doubts.append(f"`{path}` is at one of its bounds, and the best value may lie beyond it")
    if search.is_at_edge_of_box:
        doubts.append("the fit was still moving in its last round: give it more `rounds`")
    if (((found.points["fitted"] - found.points["target"]) / found.points["spread"]) ** 2).mean() > 9:
        doubts.append("the best settings miss the targets by far more than their spread, so the errors mean little")
    if search.unusable:
        doubts.append(f"{search.unusable} runs were left out, since they failed or had no number at a target point")
    return doubts
