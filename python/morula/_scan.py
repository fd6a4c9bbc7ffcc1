"""Scans of many settings, on this machine or on a Dask cluster."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._ron import at_path
from ._scene import Scene, as_scene

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client


def sweep(
    scene: Scene | str | os.PathLike[str],
    vary: Mapping[str, Iterable[object]] | None = None,
    *,
    out: str | os.PathLike[str],
    table: str | os.PathLike[str] | Iterable[Mapping[str, object]] | pd.DataFrame | None = None,
    replicates: int = 1,
    client: Client | None = None,
    threads: int = 0,
    force: bool = False,
) -> pd.DataFrame:
    """Runs the grid of `vary`, within each row of `table`, into `out`, and returns its `runs.csv`.

    It does only the runs that `out` lacks. With a Dask `client` they run on its workers, which need this package and
    no shared file system. The folder is the same as that of `morula sweep`.
    """
    import pandas as pd

    if isinstance(table, str | os.PathLike):
        rows = _native.Scan.read_table(table)
    else:
        records = table.to_dict("records") if isinstance(table, pd.DataFrame) else [{}] if table is None else table
        rows = [[(str(path), at_path(str(path), value)) for path, value in row.items()] for row in records]
    axes = [(path, [at_path(path, value) for value in values]) for path, values in (vary or {}).items()]
    plan = _native.Scan(as_scene(scene)._native, rows, axes, replicates, out)
    plan.open(force)
    try:
        if client is None:
            plan.run_here(force, threads)
        else:
            _run_on(client, plan.missing(force), Path(out))
    finally:
        plan.close()
    return pd.read_csv(Path(out) / "runs.csv", dtype={"folder": "str", "steps": "Int64", "cells": "Int64"})


def _run_on(client: Client, runs: list[tuple[str, bytes]], out: Path) -> None:
    from distributed import as_completed

    folders = {client.submit(_run_elsewhere, scene, pure=False): out / folder for folder, scene in runs}
    try:
        for future in as_completed(list(folders)):
            try:
                files = future.result()
            except Exception as error:  # the run killed its workers, or they lack this package
                files = {"error.txt": f"{type(error).__name__}: {error}".encode()}
            _native.Scan.store(folders.pop(future), list(files.items()))
    finally:
        client.cancel(list(folders))


def _run_elsewhere(scene: bytes) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        _native.run_packed(scene, folder)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
