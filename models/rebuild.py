"""Write each formulation's tiny.lp and tiny.mps with the command on its page."""

import contextlib
import re
import shlex
from pathlib import Path

from teachopt.cli import main

ROOT = Path(__file__).resolve().parents[1]


def export(page: Path, target: Path) -> None:
    (command,) = re.findall(r"^\$ teachopt (.*) -o ", page.read_text(encoding="utf-8"), re.M)
    with contextlib.chdir(ROOT):
        if main([*shlex.split(command), "-o", str(target)]):
            raise SystemExit(f"the command of {page} failed")


if __name__ == "__main__":
    for page in ROOT.glob("models/*/README.md"):
        for name in ("tiny.lp", "tiny.mps"):
            export(page, page.with_name(name))
