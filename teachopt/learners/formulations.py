"""A named learner's problems as Pyomo models, with their names explained."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.learners.judge import Bounds, Judge
from teachopt.learners.learner import Labelled, Task, task_for
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.nearest_neighbor import NearestNeighbor
from teachopt.learners.proofs import FactBook, RowGeneration
from teachopt.learners.search import Search
from teachopt.learners.teach import EFFORT, learner_on, lesson_of
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool
from teachopt.lessons.question import Question
from teachopt.models import cover
from teachopt.models.cover import read_shown
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.solvers.formulation import Formulation, Solved
from teachopt.solvers.run import Run, Solving

# For the rows that stand in where no lesson reaches the goal. A tuning value.
_IMPROVING_EFFORT = EFFORT / 20


def read_lesson(source: Task, solved: Solved) -> Lesson | None:
    """None if the point does not reach the goal, or breaks `budget` or `per_class`."""
    task = Task(source.instance, replace(source.question, changed_model=solved.changed))
    judge = Judge(task, learner_on(task.instance, task.question.learner), solved.run)
    bounds = Bounds(task.least_size, len(task.targets))
    if solved.point is None:
        bounds.most_right = task.needed - 1
        search = Search(judge)
        search.grow(EFFORT)
        search.improve(_IMPROVING_EFFORT, bounds)
        search.drop_spare_rows(_IMPROVING_EFFORT)
        if judge.has_reached or task.question.budget is not None:
            raise solved.wrongly_infeasible()
    else:
        rows = tuple(read_shown(solved.point).tolist())
        if len(rows) > task.most_size or not task.is_balanced(rows):
            return None
        trial = judge.offer(rows)
        if task.question.budget is None and not judge.has_reached:
            return None
        bound = max(solved.whole_bound(), 0) if solved.has_bound else 0
        bounds.take_optimum(bound, task)
        bounds.require_true_of(trial, task, solved.solution.stats["solver"])
    found = lesson_of(judge, bounds, may_shorten=False)
    return replace(found, stats=solved.stats(found.stats))


_Limits = tuple[int | None, int | None]


def nearest_neighbor(
    pool: Pool,
    *,
    accuracy: float | None = None,
    budget: int | None = None,
    per_class: _Limits | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    targets: Iterable[int] | None = None,
) -> Model:
    """The complete model, of which `teach` generates only some rows."""
    question = Question.of(
        pool,
        learner=NearestNeighbor.text,
        accuracy=accuracy,
        budget=budget,
        per_class=per_class,
        shown=shown,
        forbidden=forbidden,
        targets=targets,
    )
    task = task_for(pool, question)
    book = FactBook(task)
    for cut in NearestNeighbor(pool).every_cut(task.targets):
        book.add([cut])
        require_within(book.nonzeros, MAX_MODEL_SIZE, "nonzeros in the complete model, so far")
    return _explained(book.model(NearestNeighbor.formulation), task)


def margin_cover(
    instance: Labelled,
    *,
    accuracy: float | None = None,
    budget: int | None = None,
    per_class: _Limits | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    targets: Iterable[int] | None = None,
    **solving: Unpack[Solving],
) -> Model:
    """The rows that a fixed effort of solving generates."""
    run = Run(**solving)
    question = Question.of(
        instance,
        learner=MaxMargin.text,
        accuracy=accuracy,
        budget=budget,
        per_class=per_class,
        shown=shown,
        forbidden=forbidden,
        targets=targets,
    )
    task = task_for(instance, question)
    learner = MaxMargin(instance)
    proof = RowGeneration(Judge(task, learner, run), learner, Bounds(0, len(task.targets)))
    with run.stoppable():
        proof.spend_fixed_effort()
    if run.stopped == "interrupt":
        raise run.unfinished("the model had its rows")
    model = proof.book.model(learner.formulation)
    model.doc = f"A relaxation. {model.doc}"
    return _explained(model, task)


def _explained(model: Model, task: Task) -> Model:
    states = task.instance.states
    with_source(model, task)
    return with_legend(
        model,
        show=lambda row: f"show state {states[row]!r}",
        missed=lambda row: f"the learner may err in state {states[row]!r}",
        per_class=lambda label: f"the rows of class {task.classes[label]!r}",
    )


FORMULATIONS = (
    Formulation(
        name="nearest-neighbor",
        takes=Pool,
        build=nearest_neighbor,
        read=cover.read_shown,
        answer=read_lesson,
        question="The fewest rows that teach the nearest-neighbor learner.",
    ),
    Formulation(
        name="margin-cover",
        takes=LinearInstance,
        build=margin_cover,
        read=cover.read_shown,
        answer=read_lesson,
        question="A relaxation: the fewest states that teach the max-margin learner.",
    ),
)
