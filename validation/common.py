"""What the studies share."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import morula
import numpy as np
from numpy.typing import ArrayLike, NDArray

ROOT = Path(__file__).parents[1]
Array = NDArray[np.float64]
T = TypeVar("T")


def start(scene: str, seed: int, overrides: dict[str, object] | None = None) -> morula.Simulation:
    return morula.Simulation(ROOT / "scenes" / f"{scene}.ron", overrides, seed=seed, threads=1)


def each(work: Callable[[T], Array], cases: Iterable[T]) -> Array:
    """The results of `work`, computed on all cores."""
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(work, cases)))


def with_error(values: ArrayLike, digits: int) -> str:
    """The mean and its standard error."""
    array = np.asarray(values, dtype=float)
    return f"{array.mean():.{digits}f} ± {array.std(ddof=1) / np.sqrt(len(array)):.{digits}f}"


def row(*fields: object) -> None:
    print("| " + " | ".join(map(str, fields)) + " |", flush=True)
