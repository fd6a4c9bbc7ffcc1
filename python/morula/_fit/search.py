"""The rounds of a fit, and the box of settings that each tries."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._native import RunError
from .._range import Range
from .._space import Array
from .surface import Estimate, Surface, is_felt, terms
from .targets import Points

if TYPE_CHECKING:
    import pandas as pd


class Search:
    def __init__(
        self,
        ranges: dict[str, Range],
        points: list[Points],
        samples: int,
        run_round: Callable[[int, list[dict[str, object]]], tuple[Path, pd.DataFrame]],
        read: Callable[[Path], Array],
    ) -> None:
        self._ranges = ranges
        self._targets = np.concatenate([target.values for target in points])
        self._errors = np.concatenate([target.errors for target in points])
        self._samples = samples
        self._run_round = run_round
        self._read = read
        self._low, self._high = np.zeros(len(ranges)), np.ones(len(ranges))
        #: A row for each run that gave all its numbers.
        self._places = np.empty((0, len(ranges)))
        self._observed = np.empty((0, len(self._targets)))
        self._felt = np.zeros(len(ranges), bool)
        self.unusable = 0
        self.is_at_edge_of_box = False

    def take_round(self, number: int) -> Estimate:
        self._run(number)
        width = self._high - self._low
        # A whole number may have been rounded to just outside the box.
        is_near = (np.abs(self._places - (self._low + self._high) / 2) <= 0.55 * width).all(axis=1)
        places, observed = self._places[is_near], self._observed[is_near]
        if len(places) <= terms(np.zeros((1, len(width)))).shape[1]:
            raise RunError(
                f"round {number + 1} has only {len(places)} runs that finished with a number at each target point: "
                "see its runs.csv, and whether the runs reach the last point of each curve"
            )
        misfits = np.abs((observed - self._targets) / (observed.std(axis=0) + 1e-100)).sum(axis=1)
        starts = places[np.argsort(misfits)[:5]].clip(self._low, self._high)
        self._felt |= is_felt(places, observed)
        box = (self._low, self._high)
        estimate = Surface(places, observed).nearest(self._targets, self._errors, starts, box, self._felt)
        self._move_box(estimate)
        return estimate

    def _run(self, number: int) -> None:
        from scipy.stats import qmc

        shares = self._low + qmc.LatinHypercube(len(self._low), rng=number).random(self._samples) * (
            self._high - self._low
        )
        ranges = self._ranges.values()
        values = list({tuple(map(Range._at, ranges, place)): None for place in shares})
        rows = [dict(zip(self._ranges, map(Range._written, ranges, row), strict=True)) for row in values]
        folder, runs = self._run_round(number, rows)
        replicates = len(runs) // len(rows)
        for index, (name, status) in enumerate(zip(runs["folder"], runs["status"], strict=True)):
            observed = self._read(folder / name) if status == "ok" else np.array([np.nan])
            if np.isfinite(observed).all():
                place = list(map(Range._share_of, ranges, values[index // replicates]))
                self._places = np.vstack([self._places, place])
                self._observed = np.vstack([self._observed, observed])
            else:
                self.unusable += 1

    def _move_box(self, estimate: Estimate) -> None:
        """It halves, unless the best place lies beyond it, or the noise would hide the slopes within it."""
        width = self._high - self._low
        is_beyond = (np.isclose(estimate.place, self._low, atol=1e-6) & (self._low > 0)) | (
            np.isclose(estimate.place, self._high, atol=1e-6) & (self._high < 1)
        )
        self.is_at_edge_of_box = bool(is_beyond.any())
        grain = np.array(
            [4 / of._slope(at) * of.whole for of, at in zip(self._ranges.values(), estimate.place, strict=True)]
        )
        least = np.maximum(8 * np.sqrt(np.diag(estimate.covariance)), grain)
        width = np.where(is_beyond, width, np.maximum(width / 2, least)).clip(max=1)
        self._low = (estimate.place - width / 2).clip(0, 1 - width)
        self._high = self._low + width
