"""Measuring a concept class."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.claims import checking_own_answer
from teachopt.classes.check.rules import PREFERENCE
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Aggregate, Dimension, Guesser
from teachopt.classes.examples import PRIORS
from teachopt.classes.question import STOPPED_EARLY, Answer, Measure, Question
from teachopt.classes.recursive import plan_of
from teachopt.classes.teacher import Teacher
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.pacing import Check, never_stop
from teachopt.core.verdict import FalseClaimError
from teachopt.probabilistic.best import with_learner
from teachopt.registry import MEASURES, PROFILE
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# About what a quick teacher and its check take, in a large class. A tuning value.
_FINISHING_SECONDS_A_CONCEPT = 1.2e-4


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
    return measured(concepts, measure, run, empty_witness=empty_witness, prior=prior, start=start)


def measured(
    concepts: ConceptClass,
    measure: str,
    run: Run,
    *,
    empty_witness: bool = True,
    prior: str = "free",
    start: object = None,
) -> Dimension:
    """After a stop, the teacher and then the learner are kept if there is time to check them."""
    require_concepts(concepts, "dimension")
    record = MEASURES[one_of(measure, MEASURES, "measure")]
    one_of(prior, PRIORS, "prior")
    question = Question(
        concepts, record.examples, bool(empty_witness), run, record.aggregate, prior
    )
    if start is not None:
        question = _with_start(question, record, start)
    with run.stage(measure):
        answer = _no_worse_than_start(question, record, _answer(record, question))
    with run.stage("check"):
        result = run.finish(partial(_checked, record, question, answer, run.check))
        if result is None:
            answer = answer.without_teacher() if answer.samples else answer
            answer = _no_worse_than_start(question, record, answer)
            result = _checked(record, question, answer, never_stop)
    if record.learner is not None and not answer.untaught:
        with run.stage("learner"):
            answer = _with_learner_if_time(question, answer, record.learner)
    return replace(result, learner=answer.learner, stats=run.stats(**answer.counts))


def _answer(record: Measure, question: Question) -> Answer:
    run, count = question.run, len(question.matrix)
    if isinstance(record.checker, TeacherChecker):
        if not run.remaining and not run.grace_left:
            # Earlier measures of a profile have used it all, and even setting up takes a while.
            run.stopped = "time_limit"
            return Answer(lower=question.least, untaught=dict.fromkeys(range(count), STOPPED_EARLY))
        run.reserve(count * _FINISHING_SECONDS_A_CONCEPT)
    with run.stoppable():
        return record.algorithm(question)
    # Ctrl-C came outside the search. Now that the run is stopped, this returns at once.
    return record.algorithm(question)


def _checked(record: Measure, question: Question, answer: Answer, check: Check) -> Dimension:
    result = answer.dimension(question, record.name, check)
    with checking_own_answer():
        record.checker.require_answer(record, question.concepts, result, check)
    return result


def _with_learner_if_time(
    question: Question, answer: Answer, build: Callable[[Teacher], Guesser]
) -> Answer:
    run = question.run
    try:
        return run.finish(partial(with_learner, question, answer, build, run.check)) or answer
    except LimitError:
        # The quick teacher that a stop leaves may have witnesses too long for a learner.
        if run.stopped:
            return answer
        raise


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
        results[name] = measured(concepts, name, run, empty_witness=empty_witness, prior=prior)
        if run.stopped == "interrupt":
            break
        # Before the deadline, a measure's overtime comes out of the later measures' shares.
        if share == 0:
            whole.grace_left = max(0.0, whole.grace_left - run.elapsed)
        elif not whole.remaining:
            whole.grace_left = run.grace_left
    return results


# --------------------------------------------------------------------------------------------------
# Beginning from a teacher that the user has.


def _with_start(question: Question, record: Measure, start: object) -> Question:
    if not isinstance(record.checker, TeacherChecker):
        raise InputError(
            f"start does not apply to {record.name}, which no choice of teacher lowers"
        )
    concepts = question.concepts
    try:
        record.checker.check_answer(
            record, concepts, start, question.empty_witness, question.prior, never_stop
        )
    except FalseClaimError as error:
        raise InputError(f"start is no teacher for {record.name}: {error}") from None
    shown = Teacher(concepts, start, record.examples).shown
    samples = {row: tuple(column for column, _ in shown[row].elements()) for row in shown}
    return replace(question, start=samples)


def _no_worse_than_start(question: Question, record: Measure, answer: Answer) -> Answer:
    if question.start_value >= answer.upper:
        return answer
    samples = dict(question.start)
    untaught = {row: why for row, why in answer.untaught.items() if row not in samples}
    upper = None if record.aggregate is Aggregate.LARGEST else question.start_value
    plan = None
    if isinstance(record.checker, TeacherChecker) and record.checker.rule is PREFERENCE:
        plan = plan_of(Teacher.of_columns(question.concepts, samples, question.examples))
    better = replace(answer, samples=samples, untaught=untaught, fixed_upper=upper, plan=plan)
    better.leave_untaught(set(range(len(question.matrix))).difference(samples))
    return better
