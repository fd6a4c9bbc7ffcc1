"""Reruns the published results, prints the rows of the tables in docs/validation.md, and draws its figure."""

import argparse

import migration
import tissues
from common import ROOT
from matplotlib.figure import Figure

STUDIES = [migration.wortel, migration.niculescu, tissues.glazier, tissues.merks, tissues.relaxation, tissues.monolayer]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=int, default=1, help="multiplies the number of runs")
    effort = parser.parse_args().effort
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    for place, study in enumerate(STUDIES, 1):
        print(f"\n{study.__name__}", flush=True)
        plot = figure.add_subplot(2, 3, place)
        study(plot, effort)
        plot.legend(frameon=False)
    figure.suptitle("Lines and crosses: Morula. Dots: published.")
    figure.savefig(ROOT / "docs/images/validation.png", dpi=90)


if __name__ == "__main__":
    main()
