"""Doses a tumour only while it is large, and compares that with dosing all the time.

Sensitive cells that are spared keep the resistant ones in check, so the pumps stay weaker on less drug.
"""

import morula


def treat(threshold: int, steps: int = 2400) -> tuple[int, int, float]:
    """Doses every 150 steps while there are more cells than `threshold`. Returns doses, cells and the mean pump."""
    tumour = morula.Simulation(morula.Scene.example("drug"), {"timeline": []})
    doses = 0
    while tumour.time < steps:
        if len(tumour.select()) > threshold:
            tumour.dose("blood", "drug", 8e5)
            doses += 1
        tumour.step(150)
    return doses, len(tumour.select()), float(tumour.values("custom.pump").mean())


if __name__ == "__main__":
    for name, threshold in [("continuous", 0), ("adaptive", 500)]:
        doses, cells, pump = treat(threshold)
        print(f"{name}: {doses} doses, {cells} cells, mean pump {pump:.2f}")
