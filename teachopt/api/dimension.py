"""Measuring a concept class."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension
from teachopt.classes.measuring import measured
from teachopt.core.arguments import one_of
from teachopt.registry import MEASURES, PROFILE, measure_named
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def dimension(
    concepts: ConceptClass,
    measure: str,
    *,
    empty_witness: bool = True,
    prior: str = "free",
    start: Mapping[Any, object] | Dimension | None = None,
    executor: Executor | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Dimension:
    """Compute a teaching dimension, with a teacher and the evidence that none is smaller.

    Parameters
    ----------
    measure
        A name from `teachopt list measures`. A bare name means labelled examples, `+` sets of
        positive examples, and `++` multisets of them.
    empty_witness
        Whether showing nothing counts as a witness.
    prior
        For `jdtd` and `wsctd`: whether the learner's prior is "free" or must be "uniform".
    start
        A teacher to begin from: concept → witness, or an earlier result. It is checked first, and
        the answer is never worse.
    executor
        Works on several concepts at once, for the `td`, `btd`, `rtd` and `pbtd` measures.
    solver, presolve, time_limit, seed, progress
        As for `teach`. After an early stop the bounds are true, and `value` is None unless
        they meet. A teacher or a learner that there is then no time to check is left out.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 4}, "d": {4, 1}})
    >>> dimension(ring, "nctd+")
    Dimension(nctd+ = 1, status='optimal')
    """
    run = Run(solver, presolve, time_limit, seed, progress, executor)
    record = measure_named(measure)
    return measured(concepts, record, run, empty_witness=empty_witness, prior=prior, start=start)


def profile(
    concepts: ConceptClass,
    measures: Iterable[str] = PROFILE,
    *,
    empty_witness: bool = True,
    prior: str = "free",
    executor: Executor | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> dict[str, Dimension]:
    """Several dimensions at once, by name. Each gets an even share of the time that is left.

    After Ctrl-C, the measures not yet begun are absent.

    Examples
    --------
    >>> from teachopt import families
    >>> {name: d.value for name, d in profile(families.warmuth(), ["vcd", "rtd"]).items()}
    {'vcd': 2, 'rtd': 3}
    """
    names = [measures] if isinstance(measures, str) else measures
    names = [one_of(name, MEASURES, "measure") for name in dict.fromkeys(names)]
    whole = Run(solver, presolve, time_limit, seed, progress, executor)
    results = {}
    for done, name in enumerate(names):
        share = whole.remaining / (len(names) - done)
        run = Run(solver, presolve, share, seed, progress, executor)
        run.grace_left = whole.grace_left
        results[name] = measured(
            concepts, MEASURES[name], run, empty_witness=empty_witness, prior=prior
        )
        if run.stopped == "interrupt":
            break
        # Before the deadline, a measure's overtime comes out of the later measures' shares.
        if share == 0:
            whole.grace_left = max(0.0, whole.grace_left - run.elapsed)
        elif not whole.remaining:
            whole.grace_left = run.grace_left
    return results
