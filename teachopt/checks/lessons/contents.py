"""What a lesson shows, what it calls those states, and what they cost."""

import math
from collections.abc import Sequence

import numpy as np

from teachopt.checks.lessons.part import Part
from teachopt.core.costs import COST_PRECISION, are_whole, total_cost
from teachopt.core.labels import Label, are_same_actions, is_same_label, listed
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.problems.linear_instance import best_actions
from teachopt.problems.question import Question
from teachopt.results.lesson import Lesson


def require_allowed(part: Part, states: Sequence[int], question: Question) -> None:
    """The constraints on what is shown, whatever it teaches."""
    added = set(states) - set(question.shown)
    if banned := sorted(added & set(question.forbidden)):
        raise FalseClaimError(f"it shows the forbidden {listed(part.labels(banned))}")
    if question.budget is not None and len(added) > question.budget:
        raise FalseClaimError(
            f"it shows {count_of(len(added), 'state')}, and the budget is {question.budget}"
        )
    if question.episodes is not None:
        seen = (added | set(question.shown)) - set(question.forbidden)
        whole_episodes = filter(seen.issuperset, question.episodes)
        if loose := sorted(added.difference(*whole_episodes)):
            names = listed(part.labels(loose))
            raise FalseClaimError(f"it shows {names} outside any whole episode")


def require_true_contents(part: Part, lesson: Lesson, question: Question) -> None:
    states = list(lesson.states)
    require(states == sorted(set(states)), "its states are not sorted and distinct")
    if again := sorted(set(states) & set(question.shown)):
        raise FalseClaimError(f"it adds {listed(part.labels(again))}, which was shown already")
    _require_demonstrations(part, lesson)
    _require_episodes(lesson, question)
    _require_cost(lesson, question)


def items_of(lesson: Lesson) -> tuple[int, ...]:
    return lesson.states if lesson.episodes is None else lesson.episodes


def cost_of(items: Sequence[int], question: Question) -> float:
    charges = question.charges(items)
    return total_cost(charges, whole=are_whole(charges))


def require_labels(part: Part, states: Sequence[int], claimed: Sequence[Label], what: str) -> None:
    require(
        len(claimed) == len(states),
        f"its {what} number {len(claimed)}, for {count_of(len(states), 'state')}",
    )
    for state, name, label in zip(states, claimed, part.labels(states), strict=True):
        require(is_same_label(name, label), f"it calls state {state} {name!r}, which is {label!r}")


def _require_demonstrations(part: Part, lesson: Lesson) -> None:
    names = [state for state, _ in lesson.demonstrations]
    require_labels(part, lesson.states, names, "demonstrations")
    instance, best = part.instance, best_actions(part.instance)
    for place, (name, claimed) in zip(
        part.places(lesson.states), lesson.demonstrations, strict=True
    ):
        actions = [instance.actions[action] for action in np.flatnonzero(best[place]).tolist()]
        require(
            are_same_actions(claimed, actions),
            f"in state {name!r} it shows {claimed!r}, and the policy plays {listed(actions)}",
        )


def _require_episodes(lesson: Lesson, question: Question) -> None:
    if question.episodes is None:
        require(lesson.episodes is None, "it lists episodes, and its question has none")
        return
    if lesson.episodes is None:
        raise FalseClaimError("it does not say which episodes to show")
    require(len(set(lesson.episodes)) == len(lesson.episodes), "it lists an episode twice")
    if others := sorted(set(lesson.episodes) - set(question.allowed_episodes)):
        raise FalseClaimError(f"episode {others[0]} does not exist, or may not be shown")
    added = question.states_added_by(lesson.episodes)
    require(added == list(lesson.states), "its states are not those of its episodes")


def _require_cost(lesson: Lesson, question: Question) -> None:
    cost, claimed = cost_of(items_of(lesson), question), lesson.cost
    if not isinstance(cost, int):
        agrees = math.isclose(claimed, cost, rel_tol=COST_PRECISION)
    elif isinstance(claimed, float) and cost >= EXACT_INTEGER_LIMIT:
        agrees = claimed == float(cost)
    else:
        agrees = claimed == cost
    require(agrees, f"it costs {cost}, not {claimed}")
