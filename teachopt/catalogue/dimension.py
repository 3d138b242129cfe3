"""Measuring a concept class."""

import math
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace

from teachopt.catalogue.measures import MEASURES, PROFILE
from teachopt.concepts.answer import Question
from teachopt.core.arguments import non_negative, one_of
from teachopt.core.errors import SolverError
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import PRIORS
from teachopt.results.dimension import Dimension
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def dimension(
    concepts: ConceptClass,
    measure: str,
    *,
    empty_witness: bool = True,
    prior: str = "free",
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
    executor
        Works on several concepts at once, for the `td`, `btd`, `rtd` and `pbtd` measures.
    solver, presolve, time_limit, seed, progress
        As for `teach`. After an early stop the bounds are true, and `value` is None.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 4}, "d": {4, 1}})
    >>> dimension(ring, "nctd+")
    Dimension(nctd+ = 1, status='optimal')
    """
    run = Run(solver, presolve, time_limit, seed, progress, executor)
    require_concepts(concepts, "dimension")
    record = MEASURES[one_of(measure, MEASURES, "measure")]
    one_of(prior, PRIORS, "prior")
    question = Question(
        concepts, record.examples, bool(empty_witness), run, record.aggregate, prior
    )
    with run.stage(measure):
        result = record.algorithm(question).dimension(question, measure)
    with run.stage("check"):
        if (fault := record.checker.fault_in_answer(record, concepts, result)) is not None:
            raise SolverError(f"the answer failed its check: {fault.reason}")
    return replace(result, stats={**result.stats, **run.stats()})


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
    deadline = time.monotonic() + (
        math.inf if time_limit is None else non_negative(time_limit, "time_limit")
    )
    results = {}
    for done, name in enumerate(names):
        results[name] = dimension(
            concepts,
            name,
            empty_witness=empty_witness,
            prior=prior,
            executor=executor,
            solver=solver,
            presolve=presolve,
            time_limit=max(0, deadline - time.monotonic()) / (len(names) - done),
            seed=seed,
            progress=progress,
        )
        if results[name].stats["stopped"] == "interrupt":
            break
    return results
