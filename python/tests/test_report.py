import morula
import pytest


def test_a_sweep_and_its_runs_are_reported(tmp_path):
    runs = morula.sweep(morula.Scene.example("amoeboid"), {"steps": [2, 4]}, out=tmp_path)
    page = morula.report(tmp_path)
    assert page == tmp_path / "report.html"
    assert "cells against steps" in page.read_text(encoding="utf-8")
    of_a_run = morula.report(str(tmp_path / runs.folder[0]))
    assert f"--seed {runs.seed[0]}" in of_a_run.read_text(encoding="utf-8")


def test_a_folder_without_a_run_is_refused(tmp_path):
    with pytest.raises(morula.InputError, match="no run and no sweep"):
        morula.report(tmp_path)
