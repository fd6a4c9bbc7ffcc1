"""Who came from whom, from a run's events."""

from __future__ import annotations

from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class _Life:
    life: int
    mother: int | None
    cell: int
    clone: int
    generation: int
    kind: str
    began: int
    ended: int | None = None
    fate: str = "alive"


class _Lives:
    def __init__(self) -> None:
        self.all: list[_Life] = []
        self.by_cell: dict[int, _Life] = {}

    def begin(self, cell: int, kind: str, step: int, mother: _Life | None = None) -> None:
        life = _Life(len(self.all) + 1, None, cell, cell, 0, kind, step)
        if mother is not None:
            life.mother, life.clone, life.generation = mother.life, mother.clone, mother.generation + 1
        self.all.append(life)
        self.by_cell[cell] = life


def lineage(events: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Both tables are in steps. The cells at the first step of `cells` are the founders."""
    import pandas as pd

    lives = _Lives()
    first = cells[cells["step"] == cells["step"].min()]
    for step, cell, kind in zip(first["step"], first["cell"], first["kind"], strict=True):
        lives.begin(cell, kind, step)
    columns = (events[name] for name in ["step", "event", "cell", "kind", "other", "other_kind"])
    for step, event, cell, kind, other, other_kind in zip(*columns, strict=True):
        if event == "placed":
            lives.begin(cell, kind, step)
        elif (life := lives.by_cell.get(cell)) is None:
            continue
        elif event == "transition":
            life.kind = kind
        else:
            life.ended, life.fate = step, event
            if event == "division":
                lives.begin(cell, kind, step, life)
                lives.begin(int(other), other_kind, step, life)
    frame = pd.DataFrame(map(astuple, lives.all), columns=[field.name for field in fields(_Life)])
    return frame.astype({"life": "int64", "cell": "int64", "began": "int64", "mother": "Int64", "ended": "Int64"})


def lives_of(cells: pd.DataFrame, lineage: pd.DataFrame) -> pd.Series[int]:
    """The life that each row of `cells` belongs to. A row at the step of a division shows a daughter."""
    import pandas as pd

    lives = lineage[["cell", "began", "life"]].sort_values(["began", "life"])
    found = pd.merge_asof(cells[["step", "cell"]], lives, left_on="step", right_on="began", by="cell")
    return found["life"].set_axis(cells.index)
