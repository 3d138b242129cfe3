"""Switch off each piece of presolve, or those whose names hold the given words, and time it.

A piece stays only while switching it off makes a real input three times slower and also a second
slower, or leaves a worse answer or bound.
"""

import math
import multiprocessing
import resource
import signal
import warnings
from contextlib import ExitStack
from functools import cache
from multiprocessing.connection import Connection
from unittest.mock import patch

import click
from measuring import AbsentError
from presolve_inputs import TRIALS, Job, job_of
from presolve_pieces import SWITCHES, Patches
from threadpoolctl import threadpool_limits

import teachopt as to

NEEDED_RATIO = 3
NEEDED_SECONDS = 1
# Quick work is repeated for this long, and its least time counts.
_REPEAT_SECONDS = 0.25


def _clock() -> float:
    # `time.process_time` moves in whole ticks while a CPU timer is set.
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _report_runs(job: Job, patches: Patches, limit: float, pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    with ExitStack() as stack:
        for name, stand_in in patches.items():
            stack.enter_context(patch(f"teachopt.{name}", stand_in))
        # The signal ends the process, even inside a solver.
        signal.setitimer(signal.ITIMER_PROF, limit + _REPEAT_SECONDS)
        spent = 0.0
        while spent < _REPEAT_SECONDS:
            started = _clock()
            answer = job()
            seconds = _clock() - started
            pipe.send((seconds, answer))
            spent += seconds


def cpu_seconds(work: str, patches: Patches, limit: float) -> tuple[float, object]:
    """The time and the answer, or infinity past the limit. A fork has paid for its imports."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_report_runs, args=(job_of(work), patches, limit, writer))
    child.start()
    child.join()
    if child.exitcode not in (0, -signal.SIGPROF):
        raise click.ClickException(f"{work} failed with {list(patches)} patched")
    runs = []
    while reader.poll():
        runs.append(reader.recv())
    return min(runs, key=lambda run: run[0], default=(math.inf, None))


@cache
def as_shipped(work: str, limit: float) -> tuple[float, object]:
    return cpu_seconds(work, {}, limit)


def line(piece: str, work: str, limit: float) -> tuple[str, bool]:
    """A row of the table, and whether this work is slow enough without the piece."""
    seconds, answer = as_shipped(work, limit)
    if seconds > limit:
        raise AbsentError(f"it takes over {limit:g} s")
    needed = max(NEEDED_RATIO * seconds, seconds + NEEDED_SECONDS)
    without, other_answer = cpu_seconds(work, SWITCHES[piece], needed)
    is_needed = without >= needed
    shown = f"over {needed:.2g}" if is_needed else f"{without:.2g}"
    verdict = "Yes" if is_needed else "No"
    if not is_needed and other_answer != answer:
        verdict = f"If {other_answer} is worse than {answer}"
    return f"| {piece} | `{work}` | {seconds:.2g} | {shown} | {verdict} |", is_needed


@click.command(help=__doc__)
@click.argument("words", nargs=-1)
@click.option("--on", "works", multiple=True, help='Other work to try, such as "nctd warmuth".')
@click.option("--limit", default=10.0, show_default=True, help="Skip work that takes longer.")
def main(words: tuple[str, ...], works: tuple[str, ...], limit: float) -> None:
    threadpool_limits(1)
    # A fork would lose the solver's other threads.
    alone = to.Solver("highs", options={"threads": 1})
    to.teach(to.families.polygon_tower(3), solver=alone, presolve=False)
    to.dimension(to.families.warmuth(), "nctd", solver=alone, presolve=False)
    click.echo("| Piece | Input | CPU seconds | Without it | Meets the rule |\n" + "|---" * 5 + "|")
    for piece in SWITCHES:
        if words and not any(word in piece for word in words):
            continue
        for work in works or [TRIALS[piece]]:
            try:
                text, is_needed = line(piece, work, limit)
            except AbsentError as reason:
                click.echo(f"Skipped {work}: {reason}", err=True)
                continue
            click.echo(text)
            if is_needed:
                break


if __name__ == "__main__":
    main()
