"""Output is the same whatever console it goes to."""

import builtins
import io
import json
import sys

import pytest

from teachopt.cli import local_pool, main


@pytest.mark.parametrize("style", ["json", "csv"])
def test_json_and_csv_are_utf8(tmp_path, monkeypatch, style):
    (tmp_path / "a.csv").write_text("state,action,chosen,x\né😀,a,1,1\né😀,b,0,0\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw := io.BytesIO(), "cp1252"))
    assert main(["teach", str(tmp_path / "a.csv"), "--format", style, "--by-label"]) == 0
    assert "é😀" in raw.getvalue().decode("utf-8")
    assert sys.stdout.encoding == "cp1252"


def test_a_dumb_terminal_crops_nothing(cli, monkeypatch):
    plain = cli("list", "instances")[1]
    for name, value in {"FORCE_COLOR": "1", "TERM": "dumb", "COLUMNS": "20"}.items():
        monkeypatch.setenv(name, value)
    assert cli("list", "instances")[1] == plain


def test_a_notebook_gets_its_files(cli, monkeypatch, tmp_path):
    shell = type("ZMQInteractiveShell", (), {})
    monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    for name in ("a.txt", "a.json"):
        assert "optimal" in cli("teach", "tower:4", "-o", tmp_path / name)[1]
    assert "optimal" in (tmp_path / "a.txt").read_text()
    assert json.loads((tmp_path / "a.json").read_text())[0]["size"] == 2


@pytest.mark.parametrize(("platform", "most"), [("win32", 61), ("linux", 100)])
def test_workers_on_windows(monkeypatch, platform, most):
    asked = []
    monkeypatch.setattr(
        local_pool, "ProcessPoolExecutor", lambda count, *_, **__: asked.append(count)
    )
    monkeypatch.setattr(local_pool, "_worker_variables", lambda _: {})
    monkeypatch.setattr(sys, "platform", platform)
    local_pool.LocalPool(100)
    assert asked == [most]
