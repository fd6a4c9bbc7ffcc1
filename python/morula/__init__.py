"""Morula: a fast, exactly repeatable Cellular Potts tissue simulator."""

from ._native import InputError, RunError, __version__
from ._report import report
from ._ron import Ron, ron
from ._scan import sweep
from ._scene import Scene, SceneWarning, examples
from ._simulation import Simulation, Surface

__all__ = [
    "InputError",
    "Ron",
    "RunError",
    "Scene",
    "SceneWarning",
    "Simulation",
    "Surface",
    "__version__",
    "examples",
    "report",
    "ron",
    "sweep",
]
