"""How cells move.

Each function takes a run, or a data frame like its table `cells`, with unwrapped positions. `kind` chooses cells, and
`start` leaves out the steps before it.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from .. import _arguments
from .._native import InputError
from .._space import Array
from ._results import Curve, Distribution, Persistence
from ._tracks import Source, Tracks

#: Errors come from leaving out one of so many stretches of the data at a time.
_GROUPS = 20
#: The curve of the mean squared displacement has no more points than this.
_MOST_LAGS = 60


def speed(source: Source, *, kind: str | None = None, start: int = 0, lag: int = 1) -> Distribution:
    """Each cell's mean speed, from its positions `lag` samples apart. A shorter time sees more of its jitter."""
    import pandas as pd

    tracks = Tracks.of(source, kind, start)
    moves, rows = tracks.moves(_arguments.whole("lag", lag, 1, tracks.longest - 1))
    speeds = pd.Series(np.linalg.norm(moves, axis=1) / (lag * tracks.interval))
    by_cell = speeds.groupby(tracks.owner[rows]).mean()
    ids = pd.Series(tracks.cell[rows]).groupby(tracks.owner[rows]).first()
    title = f"speed ({tracks.length_unit} / {tracks.time_unit.replace('steps', 'step')})"
    return Distribution(by_cell.set_axis(pd.Index(ids, name="cell")), title)


def mean_squared_displacement(source: Source, *, kind: str | None = None, start: int = 0) -> Curve:
    """Over all pairs of a track's samples, at lags up to half of the longest track."""
    tracks = Tracks.of(source, kind, start)
    groups = _groups(tracks)
    lags = np.unique(np.geomspace(1, max(tracks.longest // 2, 1), _MOST_LAGS).round().astype(int))
    if lags[-1] <= _MOST_LAGS:
        lags = np.arange(1, lags[-1] + 1)
    sums, counts = np.zeros((2, groups[-1] + 1, len(lags)))
    for column, lag in enumerate(lags):
        moves, rows = tracks.moves(lag)
        sums[:, column] = np.bincount(groups[rows], (moves**2).sum(axis=1), len(sums))
        counts[:, column] = np.bincount(groups[rows], minlength=len(sums))
    title = f"mean squared displacement ({tracks.length_unit}²)"
    return _curve(tracks, lags, sums, counts, title, is_logarithmic=True)


def move_autocovariance(source: Source, *, kind: str | None = None, start: int = 0) -> Curve:
    """The mean dot product of two moves of a cell, each from one sample to the next, against the time between them."""
    tracks = Tracks.of(source, kind, start)
    return _autocovariance(tracks, *_products(tracks))


def persistence_time(source: Source, *, kind: str | None = None, start: int = 0) -> Persistence:
    """How long a cell keeps its direction, from an exponential fitted to `move_autocovariance`.

    The first two lags are left out, since the centroid's jitter is in them. So sample several times within that time.
    """
    tracks = Tracks.of(source, kind, start)
    sums, counts = _products(tracks)
    covariance = sums.sum(axis=0) / counts.sum(axis=0)
    fitted = np.arange(2, len(covariance) // 2)
    if len(fitted) < 3:
        raise InputError("`source` has too few samples for a persistence time: a track needs at least 11")
    # Below a fifth of where it began, the curve is mostly noise.
    fitted = fitted[np.minimum.accumulate(covariance[fitted]) > max(covariance[2] / 5, 0)]
    if len(fitted) < 2:
        raise InputError("`source` shows no persistence from one sample to the next but one: sample it more often")

    def fit(covariance: Array) -> Array:
        """The rate of decay, and the logarithm of the amplitude."""
        values = covariance[fitted].clip(min=1e-300)
        return np.polyfit(fitted * tracks.interval, np.log(values), 1, w=values) * [-1, 1]

    rate, height = fit(covariance)
    others = [fit(without)[0] for without in _leaving_out(sums, counts) if np.isfinite(without[fitted]).all()]
    time = 1 / rate if rate > 0 else math.inf
    shown = slice(0, 3 * fitted[-1])
    curve = _autocovariance(tracks, sums[:, shown], counts[:, shown])
    return Persistence(time, float(_jackknife_error(np.array(others)) * time**2), curve, math.exp(height))


def _groups(tracks: Tracks) -> NDArray[np.int64]:
    """For each row. Where there are enough tracks, a group has whole ones."""
    count = int(tracks.track[-1]) + 1
    if count >= _GROUPS:
        return tracks.track * _GROUPS // count
    return np.arange(len(tracks.track)) * _GROUPS // len(tracks.track)


def _products(tracks: Tracks) -> tuple[Array, Array]:
    """By group and lag: the sum of the dot products of two moves, and their number."""
    moves, rows = tracks.moves(1)
    groups = _groups(tracks)[rows]
    sums, counts = np.zeros((2, groups[-1] + 1, tracks.longest - 1))
    firsts = np.flatnonzero(np.diff(tracks.track[rows])) + 1
    for own, own_groups in zip(np.split(moves, firsts), np.split(groups, firsts), strict=True):
        length = len(own)
        later = np.fft.rfft(own, 2 * length, axis=0)
        for group in range(own_groups[0], own_groups[-1] + 1):
            is_first = own_groups == group
            earlier = np.fft.rfft(own * is_first[:, np.newaxis], 2 * length, axis=0)
            sums[group, :length] += np.fft.irfft((earlier.conj() * later).sum(axis=1))[:length]
            counts[group, :length] += np.cumsum(is_first)[::-1]
    return sums, counts


def _autocovariance(tracks: Tracks, sums: Array, counts: Array) -> Curve:
    return _curve(tracks, np.arange(sums.shape[1]), sums, counts, f"autocovariance of moves ({tracks.length_unit}²)")


def _curve(
    tracks: Tracks, lags: NDArray[np.int64], sums: Array, counts: Array, title: str, is_logarithmic: bool = False
) -> Curve:
    import pandas as pd

    columns = {
        "mean": sums.sum(axis=0) / counts.sum(axis=0),
        "error": _jackknife_error(_leaving_out(sums, counts)),
        "count": counts.sum(axis=0).astype(int),
    }
    table = pd.DataFrame(columns, index=pd.Index(lags * tracks.interval, name="lag"))
    return Curve(table, f"lag ({tracks.time_unit})", title, is_logarithmic)


def _leaving_out(sums: Array, counts: Array) -> Array:
    """The means without each group in turn."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts))


def _jackknife_error(estimates: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(estimates.std(axis=0) * math.sqrt(len(estimates) - 1) if len(estimates) > 1 else math.nan)
