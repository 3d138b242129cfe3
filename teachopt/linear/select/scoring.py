"""How many targets a choice of items determines, and which items it would miss least."""

import heapq
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from teachopt.core.bits import bits_of, indices
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem, incidence_matrix, incidence_of_lists, row_lists
from teachopt.linear.select.menu import Menu
from teachopt.solvers.rows import Rows

# Tuning values. Thinning measures each loss once that takes less arithmetic than this, or the items
# are down to this multiple of their goal. Until then it guesses, and removes this share at a time.
_MOST_THINNING_WORK = 100_000_000
_MEASURED_FROM = 2
_SHARE_REMOVED = 0.1


class Scores:
    """Targets with the same directions are one group, and such items are one candidate.

    Attributes
    ----------
    wanted
        The directions of the targets, as bits.
    directions_of
        Candidate → the directions that it shows, as bits.
    """

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        targets = np.flatnonzero(menu.targets)
        self.target_count = len(targets)
        self.wanted = bits_of(menu.directions_of(targets))
        self._given = bits_of(menu.given)

        needs = menu.states_by_direction.T.tocsr()[targets]
        firsts, group = distinct_rows(needs)
        self._group_needs = needs[firsts]
        self.group_sizes = np.bincount(group, minlength=len(firsts)).astype(float)

        everything = CoverProblem(menu.by_direction, menu.costs)
        self.candidates = distinct_columns(everything)
        shows = row_lists(everything.by_column[self.candidates])
        self.directions_of = {
            item: sum(1 << direction for direction in directions)
            for item, directions in zip(self.candidates.tolist(), shows, strict=True)
        }
        self._score_by_shown: dict[int, int] = {}

    def of(self, items: Sequence[int]) -> int:
        """How many targets these items determine."""
        shown = self.shown(items)
        if shown not in self._score_by_shown:
            missing = self.wanted & ~self._menu.implication.implied(shown, self.wanted)
            self._remember(shown, missing)
        return self._score_by_shown[shown]

    def reaches(self, items: Sequence[int], least: int) -> bool:
        """Whether they determine so many. Most choices are soon seen not to."""
        shown = self.shown(items)
        if shown not in self._score_by_shown:
            for missing in self._menu.implication.refuted(shown, self.wanted):
                if self._without(missing) < least:
                    return False
            self._remember(shown, missing)
        return self._score_by_shown[shown] >= least

    def counted_bound(self, budget: int) -> int:
        """No choice determines more, since a target's extreme rays must themselves be shown.

        Each target that needs a ray is credited to the items that show its rarest one.
        """
        menu = self._menu
        rays = np.flatnonzero(menu.problem.directions.extreme & ~menu.given)
        rays = rays[np.argsort(np.diff(menu.by_direction.indptr)[rays], kind="stable")]
        needs = self._group_needs[:, rays].sorted_indices()
        needs_a_ray = np.diff(needs.indptr) > 0
        rarest = rays[needs.indices[needs.indptr[:-1][needs_a_ray]]]
        waiting = np.bincount(rarest, self.group_sizes[needs_a_ray], minlength=len(menu.given))
        gains = np.sort((waiting @ menu.by_direction)[self.candidates])[::-1]
        return int(self.group_sizes[~needs_a_ray].sum() + gains[:budget].sum())

    def shown(self, items: Sequence[int]) -> int:
        """As `Menu.shown_by`, but faster for candidates."""
        bits = self._given
        for item in items:
            bits |= self.directions_of.get(item) or self._menu.shown_by([item])
        return bits

    def as_candidates(self, items: Sequence[int]) -> list[int]:
        """The distinct candidates that stand for these items. One that shows nothing has none."""
        candidate_showing = {bits: item for item, bits in self.directions_of.items()}
        candidates = []
        for item in items:
            if item in self.directions_of:
                candidates.append(item)
                continue
            directions = self._menu.shown_by([item], given=False)
            if directions in candidate_showing:
                candidates.append(candidate_showing[directions])
        return list(dict.fromkeys(candidates))

    def groups_with(self, directions: int) -> Indices:
        marks = np.zeros(self._group_needs.shape[1], np.int32)
        marks[indices(directions)] = 1
        return np.flatnonzero(self._group_needs @ marks)

    def rows_against(self, shown: int, offered: Indices) -> Rows | None:
        """Rows that make a model miss every group that these directions leave undetermined.

        survives[w] + Σ_{offered items that rule w out} show ≥ 1, for some new wrong weights w
        missed[g] − survives[w] ≥ 0, for each group g where w errs
        """
        refuting, erring, wanted = [], [], self.wanted
        while (found := self._menu.implication.counterexample(shown, wanted)) is not None:
            refuting.append(self._menu.showing(found.refuters))
            erring.append(self.groups_with(found.wrong))
            wanted &= ~found.wrong
        if not refuting:
            return None
        weights, groups = incidence_of_lists(erring, len(self.group_sizes)).nonzero()
        height = len(refuting) + len(groups)
        show = incidence_of_lists(refuting, len(self._menu.ids))[:, offered]
        show.resize((height, len(offered)))
        missed = incidence_matrix(
            np.arange(len(refuting), height), groups, (height, len(self.group_sizes))
        )
        each_weight = sparse.eye_array(len(refuting), format="csr")
        survives = sparse.vstack([each_weight, -each_weight[weights]])
        least = np.repeat([1.0, 0.0], [len(refuting), len(groups)])
        return Rows({"show": show, "missed": missed, "survives": survives}, least)

    def thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """Remove the item that is missed least, again and again, rechecking losses lazily.

        Returns the `size` items that are left, and the others in the order of their removal.
        """
        items, removed = self._roughly_thinned(items, _MEASURED_FROM * size)
        # An entry is (loss, removals before it was measured, item). At first none is measured.
        queue = [(-1, -1, item) for item in sorted(items)]
        while len(items) > size:
            _, measured_after, item = heapq.heappop(queue)
            rest = [other for other in items if other != item]
            if measured_after == len(removed):
                items = rest
                removed.append(item)
            else:
                loss = self.of(items) - self.of(rest)
                heapq.heappush(queue, (loss, len(removed), item))
        return items, removed

    def _roughly_thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """As `thinned`, for as long as measuring each loss would take too many projections."""
        implication = self._menu.implication
        removed: list[int] = []
        while len(items) > size:
            shown = self.shown(items)
            implied = implication.implied(shown, self.wanted)
            supports = implication.supports(shown, implied)
            # A support of k directions is lost k times, and each new one takes k² steps a row.
            work = shown.bit_count() * sum(support.bit_count() ** 3 for support, _ in supports)
            if work <= _MOST_THINNING_WORK:
                break
            left = self._surely_left(items, self.wanted & ~implied, supports)
            count = min(len(items) - size, 1 + int(_SHARE_REMOVED * len(items)))
            leaving = sorted(items, key=lambda item: -left[item])[:count]
            removed += leaving
            items = [item for item in items if item not in leaving]
        return items, removed

    def _surely_left(
        self, items: list[int], missing: int, supports: list[tuple[int, int]]
    ) -> dict[int, int]:
        """For each item: the score without it, if no other supports could stand in for these."""
        once, twice = self._given, 0
        for item in items:
            twice |= once & self.directions_of[item]
            once |= self.directions_of[item]
        left = {}
        for item in items:
            lost = own = self.directions_of[item] & ~twice
            for support, held in supports:
                if support & own:
                    lost |= held
            left[item] = self._without(missing | lost)
        return left

    def _remember(self, shown: int, missing: int) -> None:
        self._score_by_shown[shown] = self._without(missing)
        if self._menu.question.targets is None:
            self._menu.missing_after[shown] = missing

    def _without(self, directions: int) -> int:
        """How many targets have none of these directions."""
        return self.target_count - int(self.group_sizes[self.groups_with(directions)].sum())
