"""Many cells: Glazier and Graner 1993, Merks et al. 2008, and the OpenVT monolayer. Their figures are second-hand."""

import morula
import numpy as np
from common import Array, each, row, start, with_error
from matplotlib.axes import Axes
from matplotlib.path import Path

#: For each case, the pair of kinds that is followed, and its share of unlike bonds by the paper's step.
GLAZIER: dict[str, tuple[set[str], dict[int, float | None]]] = {
    "sorting": ({"light", "dark"}, {1: 0.43, 10: 0.37, 100: 0.25, 1000: 0.14, 10_000: 0.05}),
    "engulfment": ({"dark", "medium"}, {1: 0.03, 100: None, 1000: None}),
    "checkerboard": ({"light", "dark"}, {1: 0.58, 100: None, 2000: 0.82}),
}
CYCLE = 775
BY_TARGET = morula.ron("Formula", parameter="division.min_volume", value="division.min_volume * volume / volume.target")
#: The monolayer's cases, each with its settings and the reference's cycles.
MONOLAYERS: dict[str, tuple[dict[str, object], str]] = {
    "no inhibition": ({}, "13.6"),
    "dividing by target area": ({"kinds.cell.rules": [BY_TARGET]}, ""),
    "beta 0.94": ({"constants.beta": 0.94}, "about 27"),
    "gamma 0.1": ({"constants.gamma": 0.1}, "over 60"),
}
COUNTS = [10, 100, 1000, 10_000]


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
        ours = each(shares, [(name, seed) for seed in range(6 * effort)])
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


def clusters(case: tuple[float, int]) -> Array:
    """The number of clusters of touching cells, and the share of the cells that touch the medium."""
    weight, seed = case
    cells = start("vessels", seed, {"kinds.cell.chemotaxis.signal.gaining.cell": weight}).run()
    pairs, cluster = cells.table("touching"), np.arange(cells.select().max() + 1)
    for a, b in zip(pairs.cell_a, pairs.cell_b, strict=True):
        cluster[cluster == cluster[a]] = cluster[b]
    return np.array([len(np.unique(cluster[cells.select()])), cells.values("free_surface > 0").mean()])


def merks(plot: Axes, effort: int) -> None:
    published, means = {0.0: 0.35, 1.0: 0.9}, []
    for weight, theirs in published.items():
        ours = each(compactness, [(weight, seed) for seed in range(10 * effort)])
        scattered = each(clusters, [(weight, seed) for seed in range(6 * effort)])
        row(weight, with_error(ours[:, 0], 2), theirs, with_error(scattered[:, 0], 1), with_error(scattered[:, 1], 2))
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


def cycles(case: tuple[str, int]) -> Array:
    """When each of the counts is reached, and then the cells' mean area over their target."""
    name, seed = case
    cells, found = start("published/openvt-monolayer", seed, MONOLAYERS[name][0]), []
    for count in COUNTS:
        while len(cells.select()) < count:
            cells.step(10)
        found.append([cells.time / CYCLE, cells.values("volume / volume.target").mean()])
    return np.array(found)


def monolayer(plot: Axes, effort: int) -> None:
    for name, (_, theirs) in MONOLAYERS.items():
        ours = each(cycles, [(name, seed) for seed in range(2 * effort)])
        row(name, with_error(ours[:, -1, 0], 1), theirs, *(with_error(ours[:, count, 1], 2) for count in (1, 3)))
        plot.semilogy(ours[:, :, 0].mean(axis=0), COUNTS, label=name)
    plot.semilogy(13.6, 10_000, "oC0")
    plot.set(title="OpenVT monolayer", xlabel="cycles", ylabel="cells")
