"""What a lesson says of its contents, its bound, its budget and the states that it leaves out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teachopt.core.costs import COST_PRECISION, are_whole, bound_from, meets, total_cost
from teachopt.core.labels import Label, are_same_actions, is_same_label, listed
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import Mask
from teachopt.core.status import Status
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.lessons.lesson import Dropped, Lesson
from teachopt.lessons.linear_instance import best_actions
from teachopt.lessons.question import Question
from teachopt.policies.check.containment import LENIENCE, STRICTNESS
from teachopt.policies.check.parts import Chunks, Part, Piece, Source, piece_of

# What a lesson shows, what it calls those states, and what they cost.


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


def _items_of(lesson: Lesson) -> tuple[int, ...]:
    return lesson.states if lesson.episodes is None else lesson.episodes


def cost_of(items: Sequence[int], question: Question) -> float:
    charges = question.charges(items)
    return total_cost(charges, whole=are_whole(charges))


def require_labels(part: Part, states: Sequence[int], claimed: Sequence[Label], what: str) -> None:
    require(
        len(claimed) == len(states),
        f"the number of its {what} is {len(claimed)}, but that of the states is {len(states)}",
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
    cost, claimed = cost_of(_items_of(lesson), question), lesson.cost
    if not isinstance(cost, int):
        agrees = math.isclose(claimed, cost, rel_tol=COST_PRECISION)
    elif isinstance(claimed, float) and cost >= EXACT_INTEGER_LIMIT:
        agrees = claimed == float(cost)
    else:
        agrees = claimed == cost
    require(agrees, f"it costs {cost}, not {claimed}")


# The lower bound and the status of a lesson that teaches all its targets.

# A bound without a proof is put to a test only in a case this small. Tuning values.
_MOST_TRIED_ITEMS = 12
_MOST_TRIED_ROWS = 2_000


class Standing(NamedTuple):
    """Whether arithmetic proves a claim in full, and what the verdict should add about it."""

    proved: bool
    note: str = ""


def check_bound(lesson: Lesson, question: Question, *, certified: bool) -> Standing:
    """`certified` says that there is a certificate, and that it holds beyond doubt."""
    claimed, whole = lesson.lower_bound, question.has_whole_costs
    require(
        0 <= claimed <= lesson.cost, f"its lower bound is {claimed}, and it costs {lesson.cost}"
    )
    if lesson.status == Status.OPTIMAL:
        require(
            meets(claimed, lesson.cost, whole=whole),
            f"it is called optimal, yet its lower bound {claimed} is below its cost {lesson.cost}",
        )
    if lesson.cost == 0:
        return Standing(proved=True)
    word = "the word of a solver or a search"
    if lesson.certificate is None:
        rest = f"its lower bound of {claimed} rests on {word}" if claimed else "it claims no bound"
        return Standing(False, f"it has no certificate, and {rest}")

    reached = bound_from(lesson.certificate.prices, whole=whole)
    is_backed = meets(reached, claimed, whole=whole)
    require(
        is_backed or lesson.method == "exact",
        f"its lower bound is {claimed}, its certificate gives only {reached}, "
        f"and the method {lesson.method!r} runs no search that could prove more",
    )
    if not certified:
        doubt = "the features' rounding leaves its certificate in doubt"
        return Standing(False, f"{doubt}, so its lower bound of {claimed} rests on {word}")
    if meets(reached, min(lesson.cost, cost_of(_items_of(lesson), question)), whole=whole):
        return Standing(proved=True)
    note = f"its certificate proves that no lesson costs less than {reached}"
    if is_backed:
        return Standing(
            False, f"a cheaper lesson may exist: this one costs {lesson.cost}, and {note}"
        )
    return Standing(False, f"{note}, and the rest of its bound of {claimed} is the solver's word")


def refute_by_spare_item(core: Part, lesson: Lesson, question: Question) -> None:
    """For a lesson that teaches: does it still, below its bound, without one of its items?"""
    items, shown = _items_of(lesson), question.shown
    # The core of a chunked instance may lack targets. The lesson's own states then stand for them.
    has_targets = question.targets is not None and len(core.ids) == question.count
    wanted = question.is_target(core.ids) if has_targets else core.mask(lesson.states)
    seen = core.mask([*lesson.states, *shown])
    if len(items) > _MOST_TRIED_ITEMS or len(core.rows_of(seen, wanted)) > _MOST_TRIED_ROWS:
        return
    for item in items:
        rest = [other for other in items if other != item]
        cost = cost_of(rest, question)
        if meets(cost, lesson.lower_bound, whole=question.has_whole_costs):
            continue
        if core.teaches(core.mask([*question.states_of(rest), *shown]), wanted, STRICTNESS):
            is_state = lesson.episodes is None
            name = f"state {core.labels([item])[0]!r}" if is_state else f"episode {item}"
            raise FalseClaimError(
                f"its lower bound is {lesson.lower_bound}, "
                f"yet it teaches without {name}, at a cost of {cost}"
            )


# What a lesson within a budget says that it determines.

# A share in the curve is one division, and survives being written with 15 digits.
_SHARE_PRECISION = 1e-14


def claimed_determined(lesson: Lesson, question: Question) -> Mask:
    determined = lesson.determined
    if determined is None or determined.shape != (question.count,):
        raise FalseClaimError(f"it must say which states it determines, out of {question.count}")
    return determined


def check_budget(whole: Part, lesson: Lesson, question: Question, budget: int) -> Standing:
    """For a lesson that is known to determine the states that it claims."""
    determined, order = claimed_determined(lesson, question), lesson.order
    if order is None or sorted(order) != list(lesson.states):
        raise FalseClaimError("its order is not an order of its states")
    require(not determined[list(question.dropped)].any(), "it claims to determine a dropped state")
    seen = whole.mask([*order, *question.shown])
    rest = ~determined & ~whole.mask(question.dropped)
    if len(missed := np.flatnonzero(whole.determined(seen, rest, STRICTNESS))):
        name = whole.instance.states[missed[0]]
        raise FalseClaimError(f"it determines state {name!r}, and says that it does not")
    _require_curve(whole, lesson, question, budget)
    require(
        0 <= lesson.lower_bound <= min(lesson.size, 1),
        f"within a budget, nothing supports a lower bound of {lesson.lower_bound}",
    )
    return _check_most_determined(whole, lesson, question, budget)


def _require_curve(whole: Part, lesson: Lesson, question: Question, budget: int) -> None:
    curve, order = lesson.curve, lesson.order or ()
    length = min(budget, question.count)
    if curve is not None and len(curve) < len(order) and lesson.stats.get("stopped"):
        # A stop may leave no time for the rest of the curve.
        length = len(curve)
    if curve is None or len(curve) != length:
        raise FalseClaimError(f"its curve should have {count_of(length, 'entry', 'entries')}")
    targets = question.is_target(whole.ids)
    total = int(targets.sum())
    # Going backwards, only the states that are still determined need another look.
    determined = targets & claimed_determined(lesson, question)
    most = least = int(determined.sum())
    for size in range(length, 0, -1):
        share = curve[size - 1]
        if size < len(order):
            seen = whole.mask([*order[:size], *question.shown])
            determined = whole.determined(seen, determined)
            most = least = int(determined.sum())
            if not _is_share(share, least, most, total):
                # Noise may leave some states open.
                least = int(whole.determined(seen, determined, STRICTNESS).sum())
        require(
            _is_share(share, least, most, total),
            f"entry {size} of its curve is {share}, "
            f"where it determines {most} of {count_of(total, 'target')}",
        )


def _is_share(share: float, least: int, most: int, total: int) -> bool:
    if total == 0 or not 0 <= share <= 1:
        return share == 1
    count = round(share * total)
    return least <= count <= most and math.isclose(share, count / total, rel_tol=_SHARE_PRECISION)


def _check_most_determined(
    whole: Part, lesson: Lesson, question: Question, budget: int
) -> Standing:
    targets, determined = question.is_target(whole.ids), claimed_determined(lesson, question)
    score, total, most = int(determined[targets].sum()), int(targets.sum()), lesson.most_determined
    if most is None or not score <= most <= total:
        raise FalseClaimError(
            f"it determines {score} of {count_of(total, 'target')}, "
            f"so most_determined cannot be {most}"
        )
    require(
        lesson.status != Status.OPTIMAL or score == most,
        f"it is called optimal, yet it determines {count_of(score, 'target')} "
        f"and its bound is {most}",
    )
    if score == total or budget == 0:
        return Standing(proved=True)
    if most == total:
        return Standing(False, "another choice within the budget may determine more targets")
    # Showing a target determines it.
    showable = int((targets & ~determined & question.can_be_added(whole.ids)).sum())
    reachable = score + min(budget - lesson.size, showable)
    require(
        reachable <= most or bool(question.constraints),
        f"it says that no choice determines more than {count_of(most, 'target')}, "
        f"yet the rest of its budget would bring it to {reachable}",
    )
    return Standing(
        False, f"its claim that no choice determines more than {most} rests on a search's word"
    )


# The claim that no allowed lesson teaches. Showing all that is allowed is the test.


class InfeasibilityCheck:
    """Visit every part around `core`, then `finish`.

    Attributes
    ----------
    core
        Has the states that the lesson names, and enough allowed ones to determine all of those.
    """

    def __init__(self, source: Source, core: Part, lesson: Lesson, question: Question) -> None:
        self._question, self._listed = question, list(lesson.undetermined)
        self.core = self._spanning(source, core) if isinstance(source, Chunks) else core
        # A search that stopped, or that went in chunks, names only some of the states.
        self._lists_all = not lesson.stats.get("stopped") and "chunks" not in lesson.stats
        self._has_open_target = bool(self._listed)

        core = self.core
        require_labels(core, self._listed, list(lesson.undetermined.values()), "labels")
        listed = core.mask(self._listed)
        require(
            question.is_target(core.ids)[listed].all(),
            "it lists a state as undetermined that is not one of its targets",
        )
        if len(wrong := np.flatnonzero(core.determined(self._seen(core), listed, STRICTNESS))):
            name = core.instance.states[wrong[0]]
            raise FalseClaimError(f"the allowed states do determine state {name!r}")

    def visit(self, part: Part) -> None:
        seen = self._seen(part) & part.mask(self.core.ids)
        others = self._question.is_target(part.ids) & ~part.mask(self._listed)
        if not self._has_open_target:
            self._has_open_target = not part.teaches(seen, others & ~self._seen(part), STRICTNESS)
        if self._lists_all:
            missing = np.flatnonzero(others & ~part.determined(seen, others, LENIENCE))
            if len(missing):
                name = part.instance.states[missing[0]]
                raise FalseClaimError(f"state {name!r} is missing from its undetermined states")

    def finish(self) -> Standing:
        if self._has_open_target:
            return Standing(proved=True)
        has_own_constraints = bool(self._question.constraints)
        require(has_own_constraints, "it is called infeasible, yet the allowed states teach")
        return Standing(False, "only the solver's word says that the constraints allow no lesson")

    def _seen(self, part: Part) -> Mask:
        question = self._question
        return question.can_be_added(part.ids) | part.mask(question.shown)

    def _spanning(self, source: Chunks, core: Part) -> Part:
        kept = Piece(core.instance, core.ids)
        for piece in source.pieces():
            part = source.joined([kept, piece])
            allowed, is_kept = self._seen(part), part.mask(kept.ids)
            kept = piece_of(part, is_kept | part.spanning(allowed & is_kept, allowed))
        return source.joined([kept])


# The states that a lesson set aside, and its bound on how many must go.

# Tuning values, which bound the effort: how many dropped states are put back one at a time, and
# the linear programs and branches that a proof of the bound may take.
_MOST_PUT_BACK = 8
_MOST_PROGRAMS = 40
_MOST_BRANCHES = 5_000


def check_dropped(whole: Part, dropped: Dropped) -> Standing:
    """`whole` has the differences of every state, the dropped ones too."""
    states, bound = dropped.states, dropped.lower_bound
    require(len(set(states)) == len(states), "it drops a state twice")
    require_labels(whole, states, dropped.labels, "labels of dropped states")
    require(
        0 <= bound <= len(states),
        f"it drops {count_of(len(states), 'state')}, yet says that it must drop {bound}",
    )
    kept = ~whole.mask(states)
    if (conflict := whole.conflict_in(kept)) is not None:
        names = listed(whole.labels(conflict.tolist()))
        raise FalseClaimError(f"the states that it keeps still conflict in {names}")

    reached = _Conflicts(whole).bound(bound)
    if reached == bound:
        return Standing(proved=True)
    if bound == len(states):
        for state in states[:_MOST_PUT_BACK]:
            require(
                whole.conflict_in(kept | whole.mask([state])) is not None,
                f"it need not drop state {whole.instance.states[state]!r}",
            )
    return Standing(
        False,
        f"arithmetic proves that {count_of(reached, 'state')} must be dropped, "
        f"and its claim of {bound} rests on a search's word",
    )


class _OutOfEffortError(Exception):
    pass


class _Conflicts:
    """One state of each conflict must go, so branching on conflicts tries every way to drop few."""

    def __init__(self, whole: Part) -> None:
        self._whole = whole
        self._known: list[frozenset[int]] = []
        self._branches = 0

    def bound(self, claimed: int) -> int:
        """How many states surely must go, up to the number claimed."""
        found = self._whole.found
        unfittable = frozenset(found.state[found.cone.row_scale == 0].tolist())
        for size in range(len(unfittable), claimed):
            try:
                suffices = self._can_finish(unfittable, size)
            except _OutOfEffortError:
                return size
            require(
                not suffices,
                f"it says that it must drop {count_of(claimed, 'state')}, yet {size} would do",
            )
        return claimed

    def _can_finish(self, gone: frozenset[int], size: int) -> bool:
        """Whether dropping these and others, `size` in all, leaves no conflict."""
        self._branches += 1
        if self._branches > _MOST_BRANCHES:
            raise _OutOfEffortError
        conflict = self._conflict_without(gone)
        if conflict is None:
            return True
        return len(gone) < size and any(self._can_finish(gone | {one}, size) for one in conflict)

    def _conflict_without(self, gone: frozenset[int]) -> frozenset[int] | None:
        if known := min(filter(gone.isdisjoint, self._known), key=len, default=None):
            return known
        if len(self._known) >= _MOST_PROGRAMS:
            raise _OutOfEffortError
        self._whole.run.check()
        conflict = self._whole.conflict_in(~self._whole.mask(list(gone)))
        if conflict is None:
            return None
        self._known.append(frozenset(conflict.tolist()))
        return self._known[-1]
