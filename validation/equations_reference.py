"""Writes crates/solve/tests/data/equations.json: time courses by SciPy's Radau, for the tests of the integrator."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Rates = Callable[[float, NDArray[np.float64]], list[float]]

PROBLEMS: dict[str, tuple[Rates, list[float]]] = {
    "Robertson": (
        lambda t, y: [
            1e4 * y[1] * y[2] - 0.04 * y[0],
            0.04 * y[0] - 1e4 * y[1] * y[2] - 3e7 * y[1] ** 2,
            3e7 * y[1] ** 2,
        ],
        [1, 0, 0],
    ),
    "van der Pol": (lambda t, y: [0.2 * y[1], 0.2e4 * ((1 - y[0] ** 2) * y[1] - y[0])], [2, 0]),
    "Oregonator": (
        lambda t, y: [
            10 * 77.27 * (y[1] + y[0] * (1 - 8.375e-6 * y[0] - y[1])),
            10 / 77.27 * (y[2] - (1 + y[0]) * y[1]),
            10 * 0.161 * (y[0] - y[2]),
        ],
        [1, 2, 3],
    ),
    "Brusselator": (lambda t, y: [1 + y[0] ** 2 * y[1] - 4 * y[0], 3 * y[0] - y[0] ** 2 * y[1]], [1.5, 3]),
}


def course(rates: Rates, start: list[float], steps: int = 40) -> list[list[float]]:
    states = [start]
    for step in range(steps):
        solved = solve_ivp(rates, (step, step + 1), states[-1], method="Radau", rtol=1e-11, atol=1e-16)
        states.append([float(f"{value:.11e}") for value in solved.y[:, -1]])
    return states


lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(course(*problem))}" for name, problem in PROBLEMS.items())
(Path(__file__).parent.parent / "crates/solve/tests/data/equations.json").write_text(f"{{\n{lines}\n}}\n")
