"""Morula: a fast, exactly repeatable Cellular Potts tissue simulator."""

from . import analysis
from ._fit import Fit, FitWarning, fit
from ._native import InputError, RunError, __version__
from ._range import Range
from ._report import report
from ._ron import Ron, ron
from ._run import Run, Sweep, load
from ._scan import sweep
from ._scene import Scene, SceneWarning, examples
from ._simulation import Simulation, Surface

__all__ = [
    "Fit",
    "FitWarning",
    "InputError",
    "Range",
    "Ron",
    "Run",
    "RunError",
    "Scene",
    "SceneWarning",
    "Simulation",
    "Surface",
    "Sweep",
    "__version__",
    "analysis",
    "examples",
    "fit",
    "load",
    "report",
    "ron",
    "sweep",
]
