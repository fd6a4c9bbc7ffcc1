"""A run or a sweep as one page."""

from __future__ import annotations

import os
from pathlib import Path

from . import _native


def report(folder: str | os.PathLike[str]) -> Path:
    """Writes `report.html` into the folder of a run or a sweep, as `morula report` does, and returns its path.

    The page is one file of under 10 MB that needs no network.
    """
    return _native.report(folder)
