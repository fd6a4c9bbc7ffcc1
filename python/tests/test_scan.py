"""A scan on a cluster leaves what a local one does, also when a worker dies."""

import json
import subprocess
import sys
import threading
import time

import morula
import pytest
from distributed import Client, LocalCluster

SCENE = """(lattice: (size: [60, 60]), temperature: 10, steps: 3000, seed: 1, outputs: (cells: 1000),
    kinds: {"a": (adhesion: {"*": 8}, volume: (target: 30, strength: 5), custom: {"end": 1e9},
        rules: [Formula(parameter: "custom.left", value: "sqrt(custom.end - time)")])},
    cells: [Csv(path: "cells.csv", kind: "a")])"""
VARY = {"temperature": [5, 10.5], "kinds.a.custom.end": [10, 1e9]}


def contents(folder):
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {
        name: {**json.loads(data), "seconds": 0} if name.endswith(".json") else data for name, data in files.items()
    }


def test_ctrl_c_stops_a_scan_and_frees_its_folder(tmp_path, ctrl_c):
    scene = morula.Scene.example("amoeboid").set("outputs", morula.Ron("()"))
    ctrl_c(after=0.5)
    with pytest.raises(KeyboardInterrupt):
        morula.sweep(scene, {"steps": [2_000_000_000]}, out=tmp_path)
    assert morula.sweep(scene, {"steps": [2]}, out=tmp_path).status.tolist() == ["ok"]


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    (tmp_path / "cells.csv").write_text("x,y\n10,10\n30,30\n50,20\n")
    (tmp_path / "scene.ron").write_text(SCENE)
    local = morula.sweep(tmp_path / "scene.ron", VARY, replicates=4, out=tmp_path / "local")
    assert local.status.value_counts().to_dict() == {"ok": 8, "failed": 8}

    # Once the scene has its files, no worker can find them on disk.
    scene = morula.Simulation(tmp_path / "scene.ron").scene
    (tmp_path / "cells.csv").unlink()
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        flags = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(start + flags) for _ in range(2)]
        done_at_kill = []

        def kill_one_midway():
            deadline = time.monotonic() + 120
            while not any((tmp_path / "cluster").glob("*/run.json")) and time.monotonic() < deadline:
                time.sleep(0.005)
            workers[0].kill()
            done_at_kill.append(len(list((tmp_path / "cluster").glob("*/run.json"))))

        try:
            client.wait_for_workers(2, timeout=120)
            killer = threading.Thread(target=kill_one_midway)
            killer.start()
            remote = morula.sweep(scene, VARY, replicates=4, out=tmp_path / "cluster", client=client)
            killer.join()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert 0 < done_at_kill[0] < 16
    assert remote.equals(local) and contents(tmp_path / "cluster") == contents(tmp_path / "local")
