"""The papers' command runs, and the manual quotes what it prints."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def steady_rows(text):
    """Table rows, without what depends on the clock or on the number of trials."""
    rows = re.findall(r"^\|.*", re.sub(r"[\d,.]+ ± [\d.]+", "", text), re.M)
    return [row for row in rows if not row.startswith("| Ours")]


def test_the_manual_has_the_commands_tables_and_figures(tmp_path):
    pytest.importorskip("matplotlib")
    pytest.importorskip("sklearn")
    command = [sys.executable, "-X", "utf8", ROOT / "benchmarks" / "papers", "--trials", "2"]
    printed = subprocess.check_output([*command, "--figures", tmp_path], encoding="utf-8")
    assert steady_rows(printed) == steady_rows((ROOT / "docs" / "papers.md").read_text("utf-8"))
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {path.name for path in (ROOT / "docs" / "papers").iterdir()}


def test_one_paper_with_its_progress(tmp_path):
    command = [sys.executable, "-X", "utf8", ROOT / "benchmarks" / "papers", "non-cheating"]
    done = subprocess.run([*command, "--figures", tmp_path], capture_output=True, encoding="utf-8")
    assert ("Step 4 of 4" in done.stderr, "Table 4" in done.stdout) == (True, True)
    assert "Diamonds" not in done.stdout
