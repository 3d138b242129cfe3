"""The order in which a lesson is shown: its episodes as they were walked, or its own `order`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from teachopt.core.labels import Label, listed, printable
from teachopt.core.wording import MOST_LISTED, by_number, count_of, cut_short

if TYPE_CHECKING:
    from teachopt.results.lesson import Lesson

_MOST_TIED_ACTIONS = 8


def walks(lesson: "Lesson") -> dict[int, tuple[int, ...]]:
    """Each episode to show, with its states in the order of their first visit."""
    offered = lesson.question.get("episodes", ())
    return {number: offered[number] for number in lesson.episodes or () if number < len(offered)}


def showing_order(lesson: "Lesson") -> list[int]:
    """Each of the lesson's states, once."""
    walked = [state for walk in walks(lesson).values() for state in walk]
    own = set(lesson.states)
    planned = dict.fromkeys([*(lesson.order or walked), *lesson.states])
    return [state for state in planned if state in own]


def printed_demonstrations(lesson: "Lesson") -> dict[int, tuple[Label, Label]]:
    """By the state's index, in the order of showing, with a long tie cut short."""
    pairs = dict(zip(lesson.states, lesson.demonstrations, strict=False))
    return {
        state: (pairs[state][0], _short(pairs[state][1]))
        for state in showing_order(lesson)
        if state in pairs
    }


def state_text(label: Label, index: int) -> str:
    return f"State {index}" if label == index else f"State {label!r} (index {index})"


def states_text(labels: Sequence[Label], indices: Sequence[int]) -> str:
    """By their labels, and then by their indices if those are not the same."""
    names = listed(labels, MOST_LISTED)
    if list(labels) == list(indices):
        return names
    if all(isinstance(label, int) for label in labels):
        names = f"{by_number(len(labels), 'label', 'labels')} {names}"
    return f"{names} ({by_number(len(indices), 'index', 'indices')} {listed(indices, MOST_LISTED)})"


def size_text(lesson: "Lesson") -> str:
    if not lesson.episodes:
        return f"size {lesson.size}"
    return f"{count_of(len(lesson.episodes), 'episode')} with {count_of(lesson.size, 'state')}"


def episode_notes(lesson: "Lesson") -> list[str]:
    if not lesson.episodes:
        return []
    # The lesson has no label for a state that was shown before it.
    names = {state: repr(label) for state, (label, _) in printed_demonstrations(lesson).items()}
    notes = [f"Episodes: {listed(lesson.episodes, MOST_LISTED)} ({size_text(lesson)})"]
    for number, walk in list(walks(lesson).items())[:MOST_LISTED]:
        steps = [names.get(state, f"(index {state}, shown before)") for state in walk]
        notes.append(printable(f"Episode {number} walks {cut_short(steps)}"))
    return notes


def _short(action: Label) -> Label:
    if isinstance(action, tuple) and len(action) > _MOST_TIED_ACTIONS:
        return f"({listed(action, _MOST_TIED_ACTIONS)})"
    return action
