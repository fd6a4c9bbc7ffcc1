"""A Python loop of single steps on the one-cell workload, as a ratio to the same loop in Rust."""

import statistics
import subprocess
import time
from pathlib import Path

import morula

HERE = Path(__file__).parent


def ratio() -> float:
    in_rust = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", "figures", "step-loop"], cwd=HERE)
    simulation = morula.Simulation(HERE / "workloads/single.ron")
    simulation.step(48)
    began = time.perf_counter()
    for _ in range(20_000):
        simulation.step()
    return (time.perf_counter() - began) / float(in_rust)


if __name__ == "__main__":
    print(f"Python over Rust: {statistics.median(ratio() for _ in range(7)):.2f}")
