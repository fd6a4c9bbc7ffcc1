"""Many cells: Glazier and Graner 1993, Merks et al. 2008, and the OpenVT monolayer. Their figures are second-hand."""

import morula
import numpy as np
from common import Array, each, row, start, with_error
from matplotlib.axes import Axes
from matplotlib.path import Path

#: For each case, the pair of kinds that is followed, and its share of unlike bonds by the paper's step.
GLAZIER: dict[str, tuple[set[str], dict[int, float | None]]] = {
    "sorting": ({"light", "dark"}, {1: 0.43, 10: 0.37, 100: 0.25, 1000: 0.14}),
    "engulfment": ({"dark", "medium"}, {1: 0.03, 100: None, 1000: None}),
    "checkerboard": ({"light", "dark"}, {1: 0.58, 100: None, 2000: 0.82}),
}
CYCLE = 775


def shares(case: tuple[str, int]) -> Array:
    name, seed = case
    tissue, (pair, times), found = start(f"published/glazier-{name}", seed), GLAZIER[name], []
    for time in times:
        tissue.step(6400 + 16 * time - tissue.time)
        quenched = morula.Simulation.resume(tissue.checkpoint(), threads=1)
        quenched.set("temperature", 0)
        quenched.step(32)
        contacts = quenched.table("contacts")
        chosen = contacts.kind_a.isin(pair) & contacts.kind_b.isin(pair) & (contacts.kind_a != contacts.kind_b)
        found.append(contacts.pairs[chosen].sum() / contacts.pairs.sum())
    return np.array(found)


def glazier(plot: Axes, effort: int) -> None:
    for name, (_, published) in GLAZIER.items():
        ours = each(shares, [(name, seed) for seed in range(2 * effort)])
        for (time, share), values in zip(published.items(), ours.T, strict=True):
            row(name, time, with_error(values, 3), share or "")
        (line,) = plot.semilogx(list(published), ours.mean(axis=0), label=name)
        plot.semilogx(list(published), np.array(list(published.values()), dtype=float), "o", color=line.get_color())
    plot.set(title="Glazier and Graner 1993", xlabel="the paper's steps", ylabel="share of unlike bonds")


def compactness(case: tuple[float, int]) -> Array:
    """The cells' area over that of their convex hull."""
    weight, seed = case
    # Between two cells only one responds in the paper's model, so the weight goes to the one that gains.
    cells = start("published/merks-sprouting", seed, {"kinds.cell.chemotaxis.signal.gaining.cell": weight})
    occupied = cells.run().lattice() > 0
    sites, angles = np.argwhere(occupied), np.linspace(0, 2 * np.pi, 720)
    hull = Path(sites[(sites @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)])
    inside = hull.contains_points(np.argwhere(np.ones_like(occupied))) | occupied.ravel()
    return np.array([occupied.sum() / inside.sum()])


def merks(plot: Axes, effort: int) -> None:
    published, means = {0.0: 0.35, 1.0: 0.9}, []
    for weight, theirs in published.items():
        ours = each(compactness, [(weight, seed) for seed in range(2 * effort)])
        row(weight, with_error(ours[:, 0], 2), theirs)
        means.append(ours.mean())
    plot.plot(list(published), means, "x-", label="ours")
    plot.plot(list(published), list(published.values()), "oC0")
    plot.set(title="Merks et al. 2008", xlabel="chemotaxis between cells / to medium", ylabel="compactness")


def widths(case: tuple[int, int]) -> Array:
    strength, seed = case
    cells = start("published/openvt-relaxation", seed, {"kinds.cell.volume.strength": strength})
    cells.step(100)
    found = []
    for _ in range(600):
        found.append(np.ptp(cells.values("centre.x")))
        cells.step()
    return np.array(found)


def relaxation(plot: Axes, effort: int) -> None:
    for strength, theirs in {1: 290, 2: 155, 3: 110, 5: 75}.items():
        ours = each(widths, [(strength, seed) for seed in range(100 * effort)])
        by_group = (ours.reshape(10, -1, 600).mean(axis=1) >= 90).argmax(axis=1)
        row(strength, with_error(by_group, 0), theirs)
        (line,) = plot.plot(ours.mean(axis=0), label=f"strength {strength}")
        plot.plot(theirs, 90, "o", color=line.get_color())
    plot.set(title="OpenVT relaxation", xlabel="steps", ylabel="distance between the end cells")


def cycles(seed: int) -> Array:
    """When there are first 10, 100, 1,000 and 10,000 cells."""
    cells, found = start("published/openvt-monolayer", seed), []
    for count in (10, 100, 1000, 10_000):
        while len(cells.select()) < count:
            cells.step(10)
        found.append(cells.time / CYCLE)
    return np.array(found)


def monolayer(plot: Axes, effort: int) -> None:
    ours = each(cycles, range(2 * effort))
    row("cycles to 10,000 cells", with_error(ours[:, -1], 1), 13.6)
    plot.semilogy(ours.mean(axis=0), [10, 100, 1000, 10_000], label="no inhibition")
    plot.semilogy(13.6, 10_000, "oC0")
    plot.set(title="OpenVT monolayer", xlabel="cycles", ylabel="cells")
