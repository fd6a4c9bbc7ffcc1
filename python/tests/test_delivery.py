"""The wheel and the notebook, as a user gets them."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import morula
import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_where_there_is_no_rust(tmp_path):
    subprocess.run([ROOT / "scripts/wheel", "--profile", "dev", "--out", tmp_path], check=True)
    (wheel,) = tmp_path.glob("morula-*-abi3-*.whl")
    venv.create(tmp_path / "fresh")
    programs = tmp_path / "fresh/bin"
    bare = {"env": {**os.environ, "PATH": str(programs)}, "cwd": tmp_path, "check": True, "text": True}
    assert shutil.which("cargo", path=programs) is None
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-index", "--no-deps", wheel], **bare)
    # NumPy is borrowed, which spares a download.
    (packages,) = (tmp_path / "fresh").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    code = "import morula as m; print(m.__file__, m.Simulation(m.Scene.example('niche'), seed=1).state_hash())"
    file, state = subprocess.run(["python", "-c", code], stdout=subprocess.PIPE, **bare).stdout.split()
    assert file.startswith(str(packages))
    assert state == morula.Simulation(morula.Scene.example("niche"), seed=1).state_hash()
    subprocess.run(["morula", "run", "amoeboid", "--steps", "2", "--out", "run"], **bare)
    assert morula.load(tmp_path / "run").info["status"] == "finished"


def test_the_notebook_runs_and_finds_the_rate_that_made_its_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "python/examples/image_to_fit.ipynb", as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    report = "print(TRUE_RATE, *found.values.values(), *found.errors.values())"
    notebook.cells.append(nbformat.v4.new_code_cell(report))
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    true, value, error = map(float, notebook.cells[-1].outputs[0].text.split())
    assert abs(value - true) < 3 * error and error < 0.05 * true
    assert (tmp_path / "colony.pdf").exists()
