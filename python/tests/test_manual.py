"""The Python of each page of the manual runs, from top to bottom, in a folder of its own."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()]
BLOCK = re.compile(r"```(?P<language>\w+) ?(?P<name>.*)\n(?P<code>[\s\S]*?)```")


def test_some_pages_have_python():
    assert len(PAGES) >= 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for block in BLOCK.finditer(page.read_text()):
        if block["name"] or block["language"] == "ron":
            file = Path(block["name"] or "scene.ron")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block["code"])
        if block["language"] == "python":
            exec(compile(block["code"], str(page), "exec"), variables)
