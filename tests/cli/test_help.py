"""Help comes at once."""

import subprocess
import sys

import pytest

from teachopt.cli import teachopt

HEAVY = {
    "charset_normalizer",
    "matplotlib",
    "multiprocessing",
    "networkx",
    "numpy",
    "pandas",
    "pyomo",
    "rich",
    "scipy",
}


@pytest.mark.parametrize("command", ["", *teachopt.commands])
def test_help_loads_no_heavy_package(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "teachopt", *command.split(), "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"Usage: teachopt {command}" in done.stdout
    # Each line of the log ends with the name of a module.
    packages = {line.split()[-1].partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in packages
    assert not packages & HEAVY


def test_the_flags_are_grouped_by_purpose(cli):
    text = cli("teach", "--help")[1]
    marks = ["Limits on the lesson:", "--costs", "How to solve:", "--seed", "the file:", "--wide"]
    assert sorted(marks, key=text.index) == marks


@pytest.mark.parametrize("topic", ["families", "instances", "measures", "formulations", "solvers"])
def test_a_list_fits_the_page(cli, topic):
    assert max(map(len, cli("list", topic)[1].splitlines())) <= 100
