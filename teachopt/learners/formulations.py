"""A named learner's problems as Pyomo models, with their names explained."""

from dataclasses import replace
from typing import Any

from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.learners.by_name import learner_on
from teachopt.learners.judge import Bounds, Judge, counted_bounds
from teachopt.learners.learner import Labelled, Task, task_for
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.nearest_neighbor import NearestNeighbor
from teachopt.learners.proofs import Enumeration, FactBook, RowGeneration
from teachopt.learners.report import lesson_of
from teachopt.learners.search import Search
from teachopt.learners.teach import EFFORT, ENUMERATION_EFFORT
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool
from teachopt.lessons.question import Question
from teachopt.models.cover import read_shown
from teachopt.models.legend import Axis, Meaning, with_legend
from teachopt.models.origin import with_source
from teachopt.models.parts import Model
from teachopt.solvers.formulation import SOLVING, Formulation, Solved, run_of

# For the rows that stand in where no lesson reaches the goal. A tuning value.
_IMPROVING_EFFORT = EFFORT / 20


def read_lesson(source: Task, solved: Solved) -> Lesson | None:
    """None if the point does not reach the goal, or breaks `budget` or `per_class`."""
    if solved.costs is not None:  # a named learner's lesson counts its rows
        solved = replace(solved, changed=True)
    task = Task(source.instance, replace(source.question, changed_model=solved.changed))
    judge = Judge(task, learner_on(task, task.question.learner, solved.run), solved.run)
    bounds = Bounds(task.least_size, task.total)
    if solved.point is None:
        bounds.most_right = task.needed - 1
        search = Search(judge)
        search.grow(EFFORT)
        search.improve(_IMPROVING_EFFORT, bounds)
        search.drop_spare_rows(_IMPROVING_EFFORT)
        if judge.has_answer:
            raise solved.wrongly_infeasible()
    else:
        rows = tuple(task.allowed[read_shown(solved.point)].tolist())
        if len(rows) > task.most_size or not task.is_balanced(rows):
            return None
        trial = judge.offer(rows)
        if not judge.has_answer:
            return None
        bounds.take_optimum(solved.solution.bound if solved.has_bound else 0, task)
        bounds.require_true_of(trial, task, solved.solution.stats["solver"])
    if solved.seeks_bound and not solved.changed:
        bounds = counted_bounds(judge)
        # On a copy, since a better lesson that turns up is not the model's.
        Enumeration(judge.on(solved.run), bounds).spend(ENUMERATION_EFFORT, len(judge.best_rows))
    found = lesson_of(judge, bounds, may_shorten=False)
    return replace(found, stats=solved.stats(found.stats))


def nearest_neighbor(pool: Pool, **options: Any) -> Model:
    """The complete model, of which `teach` generates only some rows."""
    question = Question.of(pool, learner=NearestNeighbor.text, **options)
    task = task_for(pool, question)
    book = FactBook(task)
    for cut in NearestNeighbor(pool).every_cut(task.targets):
        book.add(cut)
        require_within(book.nonzeros, MAX_MODEL_SIZE, "nonzeros in the complete model, so far")
    return _explained(book.model(NearestNeighbor.text), task)


def margin_cover(instance: Labelled, **options: Any) -> Model:
    """The rows that a fixed effort of solving generates."""
    run = run_of(options)
    question = Question.of(instance, learner=MaxMargin.text, **options)
    task = task_for(instance, question)
    proof = RowGeneration(Judge(task, MaxMargin(instance), run), Bounds(0, task.total))
    with run.stoppable():
        proof.spend_fixed_effort()
    if run.stopped == "interrupt":
        raise run.unfinished("the model had its rows")
    model = proof.book.model("margin-cover")
    model.doc = f"A relaxation. {model.doc}"
    return _explained(model, task)


def _explained(model: Model, task: Task) -> Model:
    by_label = task.question.labels is not None
    states = Axis(task.instance.states, by_label)
    return with_legend(
        with_source(model, task),
        show=Meaning("show state {!r}", states),
        missed=Meaning("the learner may err in state {!r}", states),
        per_class=Meaning("the rows of class {!r}", Axis(task.classes, by_label)),
    )


_ASKED = ("accuracy", "budget", "per_class", "scoring", "shown", "forbidden", "targets", "by_label")
FORMULATIONS = (
    Formulation(
        name="nearest-neighbor",
        takes=Pool,
        build=nearest_neighbor,
        passed_on=_ASKED,
        answer=read_lesson,
        question="The fewest rows that teach the nearest-neighbor learner.",
    ),
    Formulation(
        name="margin-cover",
        takes=LinearInstance,
        build=margin_cover,
        passed_on=(*_ASKED, *SOLVING),
        answer=read_lesson,
        question="A relaxation: the fewest states that teach the max-margin learner.",
    ),
)
