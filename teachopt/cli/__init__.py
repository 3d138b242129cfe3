"""The `teachopt` command.

`--help` must not wait for NumPy, SciPy, pandas or Pyomo. So the modules of this package reach the
public names through `teachopt`, which loads each on first use, and import any other module that
needs one of these libraries inside the function that uses it.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import click

from teachopt import __version__
from teachopt.cli.commands.bench import bench
from teachopt.cli.commands.classes import (
    census,
    dimension,
    find_class,
    teach_concept,
    teach_learner,
)
from teachopt.cli.commands.export import export
from teachopt.cli.commands.generate import generate
from teachopt.cli.commands.listing import list_names
from teachopt.cli.commands.prove import prove
from teachopt.cli.commands.teach import teach
from teachopt.cli.commands.verify import verify
from teachopt.cli.output import EXPECTED_ERRORS, Exit, complain
from teachopt.core.files import as_path, require_writable

_OUTPUTS = ("output", "plot", "report", "results", "save_class")


@click.group(
    commands=[
        teach,
        teach_concept,
        dimension,
        teach_learner,
        find_class,
        census,
        verify,
        export,
        prove,
        bench,
        generate,
        list_names,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="The exit code is 0 for an answer, 1 if a check fails or no lesson reaches the goal, "
    "2 for bad input, 3 at the time limit, 4 if a solver is missing or fails, and 130 on Ctrl-C.",
)
@click.version_option(__version__, prog_name="teachopt")
def teachopt() -> None:
    """Find the fewest examples that make a learner learn.

    Most commands take a SOURCE: a file, a built-in family such as maze:5, or a problem of the
    library such as library:taxi.

    Try: teachopt teach maze:5
    """


def _sparing_inputs(callback: Callable[..., object], /, **values: Any) -> object:
    """Any argument but an output may name a file to read, so a new flag is covered unasked."""
    outputs = {name: values.get(name) for name in _OUTPUTS}
    if values.get("suite"):
        del outputs["output"]  # a folder, and then nothing is read
    texts = [
        text
        for name, value in values.items()
        for text in (value if isinstance(value, tuple) else [value])
        if name not in _OUTPUTS and isinstance(text, str)
    ]
    files = list(filter(os.path.isfile, map(as_path, texts)))
    if files:
        from teachopt.formats.svmlight import group_file

        files += [groups for groups in map(group_file, files) if groups]
    require_writable(outputs.values(), files)
    return callback(**values)


for _command in teachopt.commands.values():
    assert _command.callback is not None
    _command.callback = partial(_sparing_inputs, _command.callback)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments)
    except OSError as error:
        # Such as help on a full disk, or a solver's temporary file. Standard error may be full too.
        with suppress(OSError):
            complain(error)
        return Exit.BAD_INPUT
    finally:
        _drop_unwritten_output()


def _drop_unwritten_output() -> None:
    """Python would try it again at exit, report that, and change the exit code."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())


def _run(arguments: Sequence[str] | None) -> int:
    try:
        code = teachopt.main(arguments, "teachopt", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return Exit.BAD_INPUT
    except click.ClickException as error:
        one_line = " ".join(error.format_message().split())
        click.echo(f"error: {one_line}", err=True)
        return Exit.BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
        return Exit.INTERRUPTED
    except EXPECTED_ERRORS as error:
        return complain(error)
    return int(code or Exit.ANSWERED)
