"""The `Lesson` of a named learner's solved model."""

from dataclasses import replace

from teachopt.learners.judge import Bounds, Judge
from teachopt.learners.learner import Task
from teachopt.learners.search import Search
from teachopt.learners.teach import EFFORT, learner_on, lesson_of
from teachopt.lessons.lesson import Lesson
from teachopt.models.cover import read_shown
from teachopt.solvers.formulation import Solved

# For the rows that stand in where no lesson reaches the goal. A tuning value.
_IMPROVING_EFFORT = EFFORT / 20


def lesson(source: Task, solved: Solved) -> Lesson | None:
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
