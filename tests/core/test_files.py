"""A file's scratch copy is never more open than the file."""

import os
import shutil
import stat

import pytest

from teachopt.core.files import replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")


def mode_of(file):
    return stat.S_IMODE(os.stat(file).st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400, 0o666])
def test_the_mode_is_set_before_the_first_byte(tmp_path, monkeypatch, mode):
    path, at_first, copymode = tmp_path / "lesson.json", [], shutil.copymode
    path.touch()
    path.chmod(mode)
    monkeypatch.setattr(
        shutil, "copymode", lambda old, new: (at_first.append(mode_of(new)), copymode(old, new))
    )
    with replacing(path) as stream:
        assert (at_first, mode_of(stream.fileno())) == ([0o600], mode)
        stream.write(b"new")
    assert (mode_of(path), path.read_bytes()) == (mode, b"new")


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    with replacing(tmp_path / "new"):
        pass
    assert mode_of(tmp_path / "new") == mode_of(tmp_path / "usual")
