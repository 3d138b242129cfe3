"""Work that release 0.1.0 was slow at, against that release installed from git.

Each side runs in a fresh Python, which times the call alone.
"""

import json
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from measuring import AbsentError, Row, Timing, compared, outside_data

RELEASE = "58f1d45"
ROOT = Path(__file__).resolve().parents[1]
CHILD = Path(__file__).with_name("release_child.py")
LONGEST_WAIT = 100


@cache
def release_folder() -> tempfile.TemporaryDirectory:
    folder = tempfile.TemporaryDirectory()
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder.name]
    if subprocess.run([*install, f"git+{ROOT.as_uri()}@{RELEASE}"], capture_output=True).returncode:
        raise AbsentError("the release could not be installed from this checkout's history")
    return folder


def in_version(folder: str, *arguments: str) -> Timing:
    command = [sys.executable, CHILD, folder, *arguments]
    try:
        output = subprocess.check_output(command, timeout=LONGEST_WAIT, text=True)
    except subprocess.TimeoutExpired:
        return Timing(LONGEST_WAIT, None, finished=False)
    return Timing(*json.loads(output))


def against_release(case: str, file: str | None = None, *, same_answer: bool = True) -> Row:
    arguments = [case] if file is None else [case, str(outside_data(file))]
    ours, theirs = in_version(str(ROOT), *arguments), in_version(release_folder().name, *arguments)
    return (compared if same_answer else Row)(case, ours, "release 0.1.0", theirs)


CASES = {
    "release-digits-pca5": partial(against_release, "digits-pca5", "linear/digits_pca5_logreg.npz"),
    **{
        f"release-{case}": partial(against_release, case)
        for case in ("rank-40", "rank-100", "texts", "targets")
    },
    **{
        f"release-{case}": partial(against_release, case, same_answer=False)
        for case in ("budget", "digits-64")
    },
}
