"""Every example in the manual runs, and every shipped instance has its stated value."""

import csv
import doctest
import re
import shlex
from pathlib import Path

import pytest

import teachopt as to

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("models/**/*.md")),
]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pages
def test_examples(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "instances").symlink_to(ROOT / "instances")
    text = page.read_text(encoding="utf-8")
    # A block that is given a file's name is there for the examples that follow.
    for name, block in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', text, re.S):
        (tmp_path / name).write_text(block, encoding="utf-8")
    outcome = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert outcome.failed == 0
    if page.parent.name == "tutorials":
        drawn = {path.name for path in tmp_path.glob("*.png")}
        assert drawn == set(re.findall(r"\]\((\w+\.png)\)", text))
    for command in re.findall(r"^\$ teachopt (.*)", text, re.M):
        assert cli(*shlex.split(command))[0] == 0, command


@pages
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_shipped_instances():
    with (ROOT / "instances" / "index.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    files = {path.name for path in (ROOT / "instances").iterdir() if path.is_file()}
    assert {row["file"] for row in rows} == files - {"index.csv", "rebuild.py"}
    for row in rows:
        instance = to.read(ROOT / "instances" / row["file"])
        if row["question"] == "teach":
            assert to.teach(instance).size == int(row["value"])
        elif row["question"] == "teach-learner":
            assert to.teach_learner(instance).value == int(row["value"])
        else:
            assert to.dimension(instance, row["question"]).value == int(row["value"])
