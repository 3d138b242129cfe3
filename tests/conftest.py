import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import teachopt as to
from teachopt.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job inherits an ignored Ctrl-C, and several tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def outside_data():
    """Real inputs that the project may not redistribute."""
    if not os.environ.get("TEACHOPT_DATA"):
        pytest.skip("TEACHOPT_DATA is not set")
    return Path(os.environ["TEACHOPT_DATA"])


@pytest.fixture(params=["highs", "glpk", "cbc", "scip"])
def solver(request):
    if request.param not in to.available_solvers():
        pytest.skip(f"{request.param} is not installed")
    return request.param


@pytest.fixture
def cli(capsys):
    """Run a command; return its exit code, standard output and standard error."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return (code, *capsys.readouterr())

    return run
