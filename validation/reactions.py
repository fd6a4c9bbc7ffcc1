"""Solves reaction networks with SciPy, for crates/solve/tests/reactions.rs to compare with.

Run it from the project's root. It needs SciPy, and rewrites crates/solve/tests/data/reference.json.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Array = NDArray[np.float64]
OUTPUT = Path(__file__).parents[1] / "crates/solve/tests/data/reference.json"


@dataclass
class Reaction:
    """Mass action. The lists hold a count for each species."""

    reactants: list[float]
    products: list[float]
    rate: float


@dataclass
class Case:
    name: str
    start: list[float]
    reactions: list[Reaction]
    steps: int
    every: int


def lotka_volterra(name: str, speed: float, size: float, steps: int, every: int) -> Case:
    """A cycle takes 8.3 / speed steps. Prey and predators are about `size`, beside a salt at 140."""
    reactions = [
        Reaction([1, 0, 0], [2, 0, 0], speed),
        Reaction([1, 1, 0], [0, 2, 0], speed / size),
        Reaction([0, 1, 0], [0, 0, 0], speed),
        Reaction([0, 0, 1], [0, 0, 0], 1e-6),
    ]
    return Case(name, [4 * size, size, 140], reactions, steps, every)


def oregonator(name: str, seconds_a_step: float, steps: int, every: int) -> Case:
    """Field and Noyes's model of HBrO2, bromide and cerium, in molar. A cycle takes 49 seconds."""
    bromate = 0.06
    reactions = [
        Reaction([0, 1, 0], [1, 0, 0], 1.34 * bromate * seconds_a_step),
        Reaction([1, 1, 0], [0, 0, 0], 1.6e9 * seconds_a_step),
        Reaction([1, 0, 0], [2, 0, 1], 8e3 * bromate * seconds_a_step),
        Reaction([2, 0, 0], [0, 0, 0], 4e7 * seconds_a_step),
        Reaction([0, 0, 1], [0, 1, 0], seconds_a_step),
    ]
    return Case(name, [5e-11, 6e-7, 7e-8], reactions, steps, every)


def ligand_beside_salt() -> Case:
    """A picomolar ligand binds a receptor and is taken up with it, while a molar buffer settles."""
    reactions = [
        Reaction([1, 1, 0, 0, 0], [0, 0, 1, 0, 0], 2e11),
        Reaction([0, 0, 1, 0, 0], [1, 1, 0, 0, 0], 3),
        Reaction([0, 0, 1, 0, 0], [0, 1, 0, 0, 0], 1.5),
        Reaction([0, 0, 0, 1, 0], [0, 0, 0, 0, 1], 40),
        Reaction([0, 0, 0, 0, 1], [0, 0, 0, 1, 0], 10),
    ]
    return Case("ligand beside salt", [1e-12, 2e-11, 0, 1, 0], reactions, 20, 1)


def solve(case: Case, method: Literal["Radau", "LSODA"]) -> Array:
    orders = np.array([reaction.reactants for reaction in case.reactions])
    changes = np.array([reaction.products for reaction in case.reactions]) - orders
    constants = np.array([reaction.rate for reaction in case.reactions])

    def derivative(_: float, amounts: Array) -> Array:
        return np.asarray(changes.T @ (constants * np.prod(amounts**orders, axis=1)))

    times = np.arange(case.every, case.steps + 1, case.every)
    result = solve_ivp(derivative, (0, case.steps), case.start, method, times, rtol=1e-11, atol=1e-32)
    if not result.success:
        raise RuntimeError(f"{case.name}: {result.message}")
    return np.asarray(result.y.T)


def main() -> None:
    cases = [
        lotka_volterra("slow Lotka-Volterra", 0.1, 1, 850, 17),
        lotka_volterra("picomolar Lotka-Volterra", 1, 1e-12, 85, 2),
        lotka_volterra("fast Lotka-Volterra", 10, 1e-9, 9, 1),
        oregonator("Oregonator", 1, 500, 7),
        oregonator("fast Oregonator", 25, 20, 1),
        ligand_beside_salt(),
    ]
    lines = []
    for case in cases:
        amounts = solve(case, "Radau")
        print(f"{case.name}: Radau and LSODA differ by {np.abs(solve(case, 'LSODA') / amounts - 1).max():.0e}")
        rounded = [[float(f"{amount:.7e}") for amount in row] for row in amounts]
        lines.append(json.dumps(asdict(case) | {"amounts": rounded}))
    OUTPUT.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
