"""What the analyses return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def axes_or_new(axes: Axes | None) -> Axes:
    if axes is not None:
        return axes
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(4.5, 3.2), layout="constrained")[1]


@dataclass(frozen=True, repr=False, eq=False)
class Distribution:
    """A value for each cell or clone, by its id."""

    values: pd.Series[float] | pd.Series[int]
    #: What they are, with the unit.
    title: str

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def error(self) -> float:
        """The standard error of the mean, if the values are independent."""
        return float(self.values.std() / np.sqrt(len(self.values)))

    def plot(self, axes: Axes | None = None, **style: Any) -> Axes:
        """A histogram. `style` goes to Matplotlib."""
        axes = axes_or_new(axes)
        values = self.values.to_numpy()
        is_few_whole = values.dtype.kind in "iu" and np.ptp(values) < 60
        bins = np.arange(values.min() - 0.5, values.max() + 1) if is_few_whole else "sturges"
        axes.hist(values, **{"bins": bins, "rwidth": 0.9, **style})
        axes.set(xlabel=self.title, ylabel="count")
        return axes

    def __repr__(self) -> str:
        return f"<{self.title}: {self.mean:.4g} ± {self.error:.2g}, n = {len(self.values)}>"


@dataclass(frozen=True, repr=False, eq=False)
class Curve:
    """A `table` with the columns `mean`, `error` and `count`, against its index."""

    table: pd.DataFrame
    #: What is along each axis, with the unit.
    x_title: str
    y_title: str
    is_logarithmic: bool = False

    def plot(self, axes: Axes | None = None, **style: Any) -> Axes:
        """The mean, within a band of one standard error. `style` goes to Matplotlib."""
        axes = axes_or_new(axes)
        mean, error = self.table["mean"], self.table["error"]
        (line,) = axes.plot(self.table.index, mean, **style)
        axes.fill_between(self.table.index, mean - error, mean + error, color=line.get_color(), alpha=0.25, linewidth=0)
        axes.set(xlabel=self.x_title, ylabel=self.y_title)
        if self.is_logarithmic:
            axes.set(xscale="log", yscale="log")
        return axes

    def __repr__(self) -> str:
        return f"<{self.y_title} against {self.x_title}>\n{self.table}"


@dataclass(frozen=True, repr=False, eq=False)
class Persistence:
    """The `time` in which the moves' autocovariance falls by a factor of e, with its standard `error`."""

    time: float
    error: float
    autocovariance: Curve
    #: The fitted curve at a lag of 0.
    amplitude: float

    def plot(self, axes: Axes | None = None, **style: Any) -> Axes:
        """The autocovariance, with the fitted exponential. `style` goes to Matplotlib."""
        axes = self.autocovariance.plot(axes, **style)
        lags = np.linspace(0, self.autocovariance.table.index[-1], 200)
        axes.plot(lags, self.amplitude * np.exp(-lags / self.time), "--", color=axes.lines[-1].get_color())
        return axes

    def __repr__(self) -> str:
        return f"<persistence time: {self.time:.4g} ± {self.error:.2g}>"
