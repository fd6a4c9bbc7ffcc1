"""Scans of many settings, on this machine or on a Dask cluster."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from . import _arguments, _native
from ._range import Bounds, as_range
from ._ron import at_path
from ._scene import Scene, as_scene
from ._simulation import Simulation

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

Start = Scene | Simulation | bytes | str | os.PathLike[str]
Setting = list[tuple[str, str]]


def sweep(
    scene: Start,
    vary: Mapping[str, Iterable[object]] | None = None,
    *,
    out: str | os.PathLike[str],
    table: str | os.PathLike[str] | Iterable[Mapping[str, object]] | pd.DataFrame | None = None,
    sample: Mapping[str, Bounds] | None = None,
    samples: int | None = None,
    steps: int | None = None,
    replicates: int = 1,
    client: Client | None = None,
    threads: int = 0,
    force: bool = False,
) -> pd.DataFrame:
    """Runs the grid of `vary`, within each row of `table`, into `out`, and returns its `runs.csv`.

    `sample` has ranges, from which `samples` points are drawn by Latin hypercube. In place of a scene, the runs may go
    on from a `Simulation`, a checkpoint or a run's folder, until step `steps`, each with its own seed from there.

    It does only the runs that `out` lacks. With a Dask `client` they run on its workers, which need this package and
    no shared file system. The folder is the same as that of `morula sweep`.
    """
    import pandas as pd

    folder = _arguments.path("out", out)
    threads = _arguments.whole("threads", threads)
    if client is not None and not hasattr(client, "submit"):
        _arguments.refuse("client", "a `distributed.Client`", client)
    ranges = _arguments.by_name("sample", sample).items()
    settings = _native.Scan.settings(
        _rows(table),
        [(path, str(as_range(f"sample[{path!r}]", bounds))) for path, bounds in ranges],
        None if samples is None else _arguments.whole("samples", samples, 1),
        [(path, _values(path, values)) for path, values in _arguments.by_name("vary", vary).items()],
    )
    last = None if steps is None else _arguments.whole("steps", steps)
    plan = _native.Scan(_start(scene), last, settings, _arguments.whole("replicates", replicates, 1), folder)
    plan.open(force)
    try:
        if client is None:
            plan.run_here(force, threads)
        else:
            _run_on(client, plan, force, folder)
    finally:
        plan.close()
    return pd.read_csv(folder / "runs.csv", dtype={"folder": "str", "steps": "Int64", "cells": "Int64"})


def _start(scene: Start) -> _native.Scene | bytes | Path:
    if isinstance(scene, Simulation):
        return scene.checkpoint()
    if isinstance(scene, bytes):
        return scene
    if isinstance(scene, str | os.PathLike) and (Path(scene).is_dir() or _native.Scan.is_checkpoint(scene)):
        return Path(scene)
    return as_scene(scene)._native


def _rows(table: object) -> list[Setting]:
    import pandas as pd

    if isinstance(table, str | os.PathLike):
        return _native.Scan.read_table(table)
    records = table.to_dict("records") if isinstance(table, pd.DataFrame) else [{}] if table is None else table
    rows = list(records) if isinstance(records, Iterable) else []
    if not isinstance(records, Iterable) or not all(isinstance(row, Mapping) for row in rows):
        _arguments.refuse("table", "a file, a data frame or a list of dicts", table)
    return [[(str(path), at_path(str(path), value)) for path, value in row.items()] for row in rows]


def _values(path: str, values: object) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        _arguments.refuse(f"vary[{path!r}]", "a list of values", values)
    return [at_path(path, value) for value in values]


def _run_on(client: Client, plan: _native.Scan, force: bool, out: Path) -> None:
    from distributed import as_completed

    jobs: list[tuple[str, tuple[object, ...]]]
    if (checkpoint := plan.checkpoint()) is None:
        jobs = [(folder, (_native.run_packed, scene)) for folder, scene in plan.missing(force)]
    else:
        # A task, so that it is sent once, and outlives the worker that holds it.
        trunk = client.submit(bytes, checkpoint)
        jobs = [(folder, (_native.run_branch, trunk, changes)) for folder, changes in plan.missing_branches(force)]
    folders = {client.submit(_run_elsewhere, *job, pure=False): out / folder for folder, job in jobs}
    try:
        for future in as_completed(list(folders)):
            try:
                files = future.result()
            except Exception as error:  # the run killed its workers, or they lack this package
                files = {"error.txt": f"{type(error).__name__}: {error}".encode()}
            _native.Scan.store(folders.pop(future), list(files.items()))
    finally:
        client.cancel(list(folders))


def _run_elsewhere(run: Callable[..., None], *start: object) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        run(*start, folder)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
