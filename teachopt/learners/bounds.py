"""What no lesson can beat, and what counting the classes proves of that."""

from dataclasses import dataclass

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.learners.task import Task
from teachopt.learners.trials import Judge, Trial


@dataclass
class Bounds:
    """They only tighten.

    Attributes
    ----------
    least_size
        No smaller lesson reaches the goal. With a budget, this is not kept up.
    most_right
        No lesson gets more targets right.
    """

    least_size: int
    most_right: int

    def take_optimum(self, bound: int, task: Task) -> None:
        """From a bound on a model's objective: the size, or with a budget the targets missed."""
        if task.question.budget is None:
            self.least_size = max(self.least_size, bound)
        else:
            self.most_right = min(self.most_right, len(task.targets) - bound)

    def are_beaten_by(self, trial: Trial, task: Task) -> bool:
        is_smaller = trial.right >= task.needed and len(trial.rows) < self.least_size
        return is_smaller or trial.right > self.most_right

    def require_true_of(self, trial: Trial, task: Task, solver: str) -> None:
        if self.are_beaten_by(trial, task):
            raise SolverError(f"solver {solver!r} gave a bound that a lesson beats")

    def rule_out_goal(self, task: Task) -> bool:
        """Whether it is proved that no lesson reaches the goal. A budget sets none."""
        is_out_of_reach = self.most_right < task.needed or self.least_size > task.most_size
        return task.question.budget is None and is_out_of_reach

    def are_met(self, judge: Judge) -> bool:
        """Whether the best lesson is proved best, or the goal out of reach."""
        best, task = judge.best, judge.task
        if best is None:
            return False
        if task.question.budget is not None:
            return best.right >= self.most_right
        return len(best.rows) <= self.least_size if judge.has_reached else self.rule_out_goal(task)


def counted_bounds(task: Task, unseen_classes: int | None) -> Bounds:
    """A learner is right only on the classes that it has seen, and on `unseen_classes` more."""
    if unseen_classes is None:
        return Bounds(task.least_size, len(task.targets))
    wanted = task.counts(task.targets)
    is_seen = task.counts(task.question.shown) > 0
    can_be_seen = (task.counts(task.allowed) > 0) | (unseen_classes > 0)
    gains = np.sort(wanted[~is_seen & can_be_seen])[::-1]
    # Entry k is the most that are right with k more classes.
    right = wanted[is_seen].sum() + np.concatenate([[0], np.cumsum(gains)])
    classes_needed = int(np.searchsorted(right, task.needed))
    most_classes = min(task.most_size + unseen_classes, len(gains))
    return Bounds(max(task.least_size, classes_needed - unseen_classes), int(right[most_classes]))
