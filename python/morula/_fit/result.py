"""What a fit has found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._scene import Scene

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class FitWarning(UserWarning):
    """A fit has an answer, but one that should not be trusted as it stands."""


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """The best settings, and how well they are known."""

    #: By path: the best value, and its standard error.
    values: dict[str, float]
    errors: dict[str, float]
    #: Between the settings' errors. Near 1 or -1, the targets fix only a combination of the two.
    correlations: pd.DataFrame
    #: A row for each target point: its `name`, its `place` on a curve, the `target`, what is `fitted`, and the `spread`
    #: that their difference is set against.
    points: pd.DataFrame
    #: The scene with the best values.
    scene: Scene

    def plot(self) -> Figure:
        """A panel for each target, with what is fitted."""
        import matplotlib.pyplot as plt

        targets = self.points.groupby("name", sort=False)
        size = (3.6 * targets.ngroups, 3.2)
        figure, panels = plt.subplots(1, targets.ngroups, figsize=size, layout="constrained", squeeze=False)
        for panel, (name, points) in zip(panels[0], targets, strict=True):
            places = points["place"].fillna(0)
            panel.errorbar(places, points["target"], points["spread"], fmt="o", color="black", label="target")
            panel.plot(places, points["fitted"], "-" if len(points) > 1 else "x", label="fitted")
            panel.set_ylabel(str(name))
            panel.xaxis.set_visible(len(points) > 1)
        panels[0, 0].legend(frameon=False)
        return figure

    def __repr__(self) -> str:
        return "\n".join(f"{path} = {value:.4g} ± {self.errors[path]:.2g}" for path, value in self.values.items())
