"""A quadratic surface through noisy runs, and the place on it that is nearest to the targets.

Places are shares of the settings' ranges, so the whole space is a cube of side 1.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._space import Array

#: Of a place that is known only to lie somewhere in the cube.
PRIOR_VARIANCE = 1 / 12
#: How often noise alone may pass for a setting's effect.
FALSE_ALARMS = 0.002


def terms(places: Array) -> Array:
    """1, each coordinate, and each product of two."""
    padded = np.column_stack([np.ones(len(places)), places])
    first, second = np.triu_indices(padded.shape[1])
    return np.asarray(padded[:, first] * padded[:, second])


def is_felt(places: Array, observed: Array) -> NDArray[np.bool_]:
    """For each setting, whether the surface of some target point is clearly worse without it (an F test)."""
    from scipy.stats import f

    def unexplained(places: Array) -> tuple[Array, int]:
        design = terms(places - places.mean(axis=0))
        coefficients, _, rank, _ = np.linalg.lstsq(design, observed, rcond=None)
        return ((observed - design @ coefficients) ** 2).sum(axis=0), len(places) - int(rank)

    squares, freedom = unexplained(places)
    rounding = 1e-20 * (observed**2).sum(axis=0) + 1e-300
    felt = []
    for setting in range(places.shape[1]):
        without, more_freedom = unexplained(np.delete(places, setting, axis=1))
        dropped = max(more_freedom - freedom, 1)
        ratio = (without - squares) / dropped / (squares / freedom + rounding)
        felt.append(f.sf(ratio.max(), dropped, freedom) * len(ratio) < FALSE_ALARMS)
    return np.array(felt)


@dataclass(frozen=True)
class Estimate:
    place: Array
    covariance: Array
    #: For each target point: the surface's value there, and the spread that its misfit was set against.
    values: Array
    spreads: Array


class Surface:
    def __init__(self, places: Array, observed: Array) -> None:
        """A row for each run."""
        self._middle = places.mean(axis=0)
        self._reach = np.ptp(places, axis=0).clip(min=1e-9)
        design = self._terms(places)
        self._coefficients, _, rank, _ = np.linalg.lstsq(design, observed, rcond=None)
        self._leverage = np.linalg.pinv(design.T @ design)
        residuals = observed - design @ self._coefficients
        #: Their outer product with themselves is the covariance from one run to the next.
        self._noise = residuals / np.sqrt(max(len(places) - int(rank), 1))

    def __call__(self, place: Array) -> Array:
        return np.asarray(self._terms(place[np.newaxis])[0] @ self._coefficients)

    def nearest(
        self, targets: Array, errors: Array, starts: Array, box: tuple[Array, Array], felt: NDArray[np.bool_]
    ) -> Estimate:
        """A target without an error is taken for one run, with the noise of one.

        The slopes along settings that were never `felt` are noise, and do not narrow their errors.
        """
        from scipy.optimize import least_squares

        is_given = np.isfinite(errors)
        floor = 1e-3 * np.maximum(np.abs(targets), 1e-3 * np.abs(targets).max()) + 1e-100
        spreads = np.where(is_given, errors, np.maximum(np.linalg.norm(self._noise, axis=0), floor))

        def misfit(place: Array) -> Array:
            return np.asarray((self(place) - targets) / spreads)

        best = min((least_squares(misfit, start, bounds=box) for start in starts), key=lambda found: found.cost)
        slopes = np.asarray(best.jac) * felt
        identity = np.eye(len(felt))
        gain = np.linalg.solve(slopes.T @ slopes + identity / PRIOR_VARIANCE, slopes.T)
        # How the place would move with the targets' errors, with the runs' noise, and where no target holds it.
        scatter = self._noise / spreads
        of_runs = scatter @ gain.T
        of_unknown = (scatter * ~is_given) @ gain.T
        unheld = identity - gain @ slopes
        at_best = self._terms(best.x[np.newaxis])[0]
        covariance = (
            gain[:, is_given] @ self._correlations()[np.ix_(is_given, is_given)] @ gain[:, is_given].T
            + of_unknown.T @ of_unknown
            + (at_best @ self._leverage @ at_best) * of_runs.T @ of_runs
            + PRIOR_VARIANCE * unheld @ unheld.T
        )
        return Estimate(best.x, covariance, self(best.x), spreads)

    def _correlations(self) -> Array:
        """Between target points, from run to run: a culture that is ahead on one day is still ahead on the next."""
        directions = self._noise / np.linalg.norm(self._noise, axis=0).clip(min=1e-300)
        correlations = np.asarray(directions.T @ directions)
        np.fill_diagonal(correlations, 1)
        return correlations

    def _terms(self, places: Array) -> Array:
        return terms((places - self._middle) / self._reach)
