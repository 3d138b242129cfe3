"""An output never replaces an input, or another output."""

from pathlib import Path

import pytest

import teachopt as to
from teachopt import cli as commands

FILES = {
    "numbers.svg": "1\n",
    "ranks.txt": "1 1:2 2:1\n0 1:1 2:1\n",
    "ranks.txt.group": "2\n",
    "one.lp": "min\n cost: a\nst\n a >= 1\nend\n",
}


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("link.lp").hardlink_to("one.lp")
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"teach tower:2 --{flag} numbers.svg {output} ./numbers.svg"
            for flag in ("costs", "shown", "forbidden", "targets", "episodes")
            for output in ("-o", "--plot")
        ),
        "teach tower:3 ~/ranks.txt -o ranks.txt",
        "teach ranks.txt -o ~/ranks.txt.group",
        "verify tower:3 numbers.svg -o numbers.svg",
        "dimension numbers.svg --plot numbers.svg",
        "export tower:3 --formulation set-cover --shown one.lp -o one.lp",
        "bench one.lp --report link.lp",
        "bench ~/one.lp --results one.lp",
    ],
)
def test_an_input_is_kept(cli, line):
    code, _, err = cli(*line.split())
    assert (code, "it is also an input" in err) == (2, True)


@pytest.mark.parametrize(
    "line", ["teach tower:3 -o a.svg --plot ~/a.svg", "find-class 2 -o a.csv --save-class a.csv"]
)
def test_two_outputs_need_two_files(cli, line):
    assert "a file each" in cli(*line.split())[2]


@pytest.mark.parametrize("keyword", ["report", "results"])
def test_a_benchmark_keeps_its_problems(keyword):
    with pytest.raises(to.InputError, match="also an input"):
        to.benchmark(iter(["~/one.lp"]), "highs", **{keyword: Path("link.lp")})


def test_every_flag_that_takes_only_a_file_is_known_as_an_output():
    options = [option for one in commands.teachopt.commands.values() for option in one.params]
    named = {one.name for one in options if (one.metavar or "").startswith(("FILE", "PATH"))}
    assert named == set(commands._OUTPUTS)
