"""What is usually measured on a run. Each result has its numbers, their standard errors, and a `plot`.

Results are in the units that the run was loaded with.
"""

from ._motion import mean_squared_displacement, move_autocovariance, persistence_time, speed
from ._results import Curve, Distribution, Persistence
from ._tissue import clone_sizes, neighbour_numbers, radial_profile

__all__ = [
    "Curve",
    "Distribution",
    "Persistence",
    "clone_sizes",
    "mean_squared_displacement",
    "move_autocovariance",
    "neighbour_numbers",
    "persistence_time",
    "radial_profile",
    "speed",
]
