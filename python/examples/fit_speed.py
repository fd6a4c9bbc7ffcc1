"""Finds the Act strength at which a cell crawls at a measured speed, by bisection."""

import morula
import numpy as np

#: Sites per step, from positions five steps apart.
MEASURED = 0.08


def speed(strength: float, samples: int = 4000) -> float:
    cell = morula.Simulation(morula.Scene.example("amoeboid"), {"kinds.cell.act": {"max": 30, "strength": strength}})
    cell.step(500)
    track = []
    for _ in range(samples):
        cell.step(5)
        track.append([cell.values("centre.x")[0], cell.values("centre.y")[0]])
    moves = (np.diff(track, axis=0) + 100) % 200 - 100
    return float(np.linalg.norm(moves, axis=1).mean() / 5)


def fit(measured: float, low: float = 0, high: float = 400) -> float:
    while high - low > 2:
        middle = (low + high) / 2
        low, high = (middle, high) if speed(middle) < measured else (low, middle)
    return (low + high) / 2


if __name__ == "__main__":
    strength = fit(MEASURED)
    print(f"act.strength = {strength:.0f} gives {speed(strength):.4f} sites per step; measured {MEASURED}")
