"""Checking a lesson for one concept, from the definition of its learner."""

import math

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.core.labels import position
from teachopt.core.matrices import Floats, Mask
from teachopt.core.status import ANSWERED, Status
from teachopt.core.verdict import Verdict, gives_verdict, require
from teachopt.core.wording import count_of
from teachopt.lessons.concept_lesson import ROUNDING, ConceptLesson, Goal


@gives_verdict
def check_concept_lesson(concepts: ConceptClass, lesson: ConceptLesson) -> Verdict:
    goal = Goal.stored(lesson.question)
    row = position(concepts.concepts, goal.target, "target")
    labels, states = concepts.matrix[row], list(lesson.states)
    is_in_domain = states == sorted(set(states) & set(range(len(labels))))
    require(is_in_domain, "its states must be distinct elements of the class, in order")
    examples = tuple((concepts.domain[i], bool(labels[i])) for i in states)
    require(lesson.demonstrations == examples, "its examples are not those of the target")
    require(lesson.cost == len(states), "its cost is not its size")
    order = list(lesson.order or ())
    require(sorted(order) == states, "its order has other elements than its states")
    prior = np.ones(len(concepts)) if goal.prior is None else np.array(goal.prior)
    require(len(prior) == len(concepts) and prior[row] > 0, "its prior does not fit this class")

    differs = concepts.matrix != labels
    belief, shares = prior / prior.sum(), differs.sum(axis=1) / max(len(labels), 1)
    errors = [float(belief @ shares)]
    for element in order:
        belief = np.where(differs[:, element], belief * (goal.noise or 0), belief)
        errors.append(float(belief @ shares / belief.sum()))
    curve = lesson.curve or ()
    is_right = len(curve) == len(order) and np.allclose(curve, errors[1:], rtol=1e-9, atol=1e-300)
    require(is_right, "its curve is not the learner's expected error")
    is_right = math.isclose(1 - (lesson.agreement or 0), errors[-1], abs_tol=1e-9)
    require(is_right, "its agreement is not 1 minus the learner's expected error")

    if goal.error is None:
        fault, least = _of_refutations(concepts, goal, differs, row, states)
    else:
        is_met = errors[-1] <= goal.error * (1 + 2 * ROUNDING)
        fault = None if is_met else f"the expected error is {errors[-1]:.6g}, above {goal.error:g}"
        least = _fewest_for_noise(goal, differs, prior / prior.sum() * (shares - goal.error))
    return _of_status(lesson, fault, least)


def _of_refutations(
    concepts: ConceptClass, goal: Goal, differs: Mask, row: int, states: list[int]
) -> tuple[str | None, float]:
    """What is wrong with the lesson, if anything, and a size that no lesson is below."""
    rivals = np.delete(np.arange(len(differs)), row)
    if len(rivals) == 0:
        return None, 0
    is_possible = differs[rivals].sum(axis=1).min() >= goal.refutations
    least, times = goal.refutations if is_possible else math.inf, differs[rivals][:, states].sum(1)
    if times.min() >= goal.refutations:
        return None, least
    rival, count = concepts.concepts[rivals[times.argmin()]], count_of(int(times.min()), "example")
    return f"{rival!r} is contradicted by {count}, but the goal needs {goal.refutations}", least


def _fewest_for_noise(goal: Goal, differs: Mask, worth: Floats) -> float:
    """Suppose that each example refutes every concept that errs too much, and no other."""
    distances = differs.sum(axis=1) * (worth > 0)
    for size in range(distances.max() + 1):
        terms = worth * float(goal.noise or 0) ** np.minimum(size, distances)
        if terms.sum() <= 1e-9 * abs(terms).sum():
            return size
    return math.inf


def _of_status(lesson: ConceptLesson, fault: str | None, least: float) -> Verdict:
    bound, is_proved = lesson.lower_bound, lesson.lower_bound <= least
    word = "" if is_proved else "; its lower bound rests on the solver's word"
    if lesson.status in ANSWERED:
        require(fault is None, str(fault))
        require(bound <= lesson.size, "its lower bound is above its size")
        is_optimal = lesson.status is Status.OPTIMAL
        require(
            bound == lesson.size or not is_optimal,
            "it is called optimal, yet its lower bound is below its size",
        )
        return Verdict(True, f"the lesson reaches the goal{word}", proved=is_proved and is_optimal)
    require(lesson.status is Status.INFEASIBLE, str(fault or "it says that it found no lesson"))
    require(
        fault is not None and bound == math.inf,
        "it is called infeasible, yet it reaches the goal or has a finite lower bound",
    )
    require(is_proved or "noise" in lesson.question, "it is called infeasible, yet a lesson exists")
    return Verdict(True, f"it is true that no lesson reaches the goal{word}", proved=is_proved)
