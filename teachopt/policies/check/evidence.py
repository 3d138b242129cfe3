"""The evidence that a lesson brings: its extreme rays, and its certificate."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import sparse

from teachopt.core.costs import COST_PRECISION, are_whole
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_FLOAT
from teachopt.core.matrices import (
    EPSILON,
    Floats,
    Indices,
    Mask,
    Matrix,
    append_column,
    batches,
    dense,
    distinct_rows,
    divide_rows,
    entries,
    reduce_rows,
    row_max,
    take_rows,
)
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.geometry.cone import Cone
from teachopt.geometry.lp import Membership, find_interior
from teachopt.geometry.proofs import Inside, Outside, over_common_denominator
from teachopt.lessons.lesson import Certificate, Lesson, stored_rays
from teachopt.lessons.question import Question
from teachopt.policies.check.containment import LENIENCE, STRICTNESS, ShownCone
from teachopt.policies.check.parts import Chunks, Part, Piece, Source, piece_of

# The extreme rays that a lesson lists.

# Tuning values. Being extreme takes a linear program for each ray, so it is checked for this many.
_MOST_RAYS = 32
# With more distinct differences than this, only those of the lesson are compared with the rays.
_MOST_ROWS = 500


class RayCheck:
    """Visit every part, then `finish`."""

    def __init__(self, source: Source, lesson: Lesson, width: int) -> None:
        self._source, self._lesson = source, lesson
        self._rays = stored_rays(lesson)
        count, features = self._rays.shape
        is_absent = count == features == 0
        require(
            features == width or is_absent,
            f"its rays have {count_of(features, 'feature')}, not {width}",
        )
        require((abs(entries(self._rays)) <= 2 * MAX_FLOAT).all(), "a ray is out of range")
        counted = lesson.stats.get("rays", count)
        require(
            counted == count, f"it lists {count_of(count, 'ray')}, and its stats count {counted}"
        )
        self._is_found = np.zeros(count, bool)
        self._pieces: list[Piece] = []

    def visit(self, part: Part) -> None:
        waiting = np.flatnonzero(~self._is_found)
        rows = _rows_equal_to(part, take_rows(self._rays, waiting))
        self._is_found[waiting] = rows >= 0
        if isinstance(self._source, Chunks) and (rows >= 0).any():
            owners = part.ids[part.found.state[rows[rows >= 0]]]
            self._pieces.append(piece_of(part, part.mask(owners)))

    def finish(self, core: Part) -> None:
        if len(missing := np.flatnonzero(~self._is_found)):
            raise FalseClaimError(f"its ray {missing[0]} is not a difference of the instance")
        if isinstance(self._source, Chunks):
            core = self._source.joined([Piece(core.instance, core.ids), *self._pieces])
        rays = _rows_equal_to(core, self._rays)
        if (rays < 0).any():
            # The few states that are left of the chunks round these differences another way.
            return
        cone = core.found.cone
        require(len(_directions(cone, rays)) == len(rays), "it lists a ray twice")
        if len(rays) > _MOST_RAYS:
            return
        others, _ = core.distinct
        if len(others) > _MOST_ROWS:
            others = core.rows_of(core.mask(self._lesson.states))[:_MOST_ROWS]
        cone = cone.rows(_directions(cone, np.concatenate([rays, others])))
        self._require_extreme(core, cone, np.arange(len(cone)) < len(rays))

    def _require_extreme(self, core: Part, cone: Cone, is_ray: Mask) -> None:
        run, stats = core.run, self._lesson.stats
        rays = np.flatnonzero(is_ray)
        lists_all = "rays" in stats and not stats.get("stopped")
        # Noisy differences that nearly repeat a ray would seem to imply it.
        rivals = is_ray if lists_all or not cone.exact else np.ones(len(cone), bool)
        interior: Inside | Outside = Outside(np.zeros(cone.width))
        if len(rays):
            interior = find_interior(cone.rows(np.flatnonzero(rivals)), run)
        if isinstance(interior, Inside):
            raise FalseClaimError("no weight is positive on all its rays")
        if lists_all:
            escape = ShownCone(cone, is_ray, interior.weight, run).first_outside()
            require(escape is None, "an extreme ray is missing from its rays")
        if len(rays) == 0 or rivals.sum() == 1:
            return
        strict = replace(cone, noise=STRICTNESS * cone.noise)
        membership = Membership(strict, rivals, interior.weight, rays, run)
        for ray in rays.tolist():
            require(isinstance(membership.decide(ray), Outside), f"its ray {ray} is not extreme")


def _directions(cone: Cone, rows: Indices) -> Indices:
    """These rows, without those that plainly point the same way as an earlier one."""
    if len(rows) == 0:
        return rows
    vectors = take_rows(cone.raw if cone.exact else cone.unit, rows)
    if cone.exact:
        vectors = divide_rows(vectors, abs(reduce_rows(np.gcd, vectors)), np.floor_divide)
    return rows[distinct_rows(vectors)[0]]


def _rows_equal_to(part: Part, rays: Matrix) -> Indices:
    """For each ray, a difference that equals it up to noise, or −1."""
    firsts, _ = part.distinct
    rows = np.full(rays.shape[0], -1)
    if len(rows) == 0 or len(firsts) == 0:
        return rows
    cone = part.found.cone.rows(firsts)
    if sparse.issparse(cone.raw):
        both = sparse.vstack([cone.raw, sparse.csr_array(rays)], format="csr")
        both.eliminate_zeros()
    else:
        both = np.vstack([cone.raw, dense(rays)])
    leaders, place = distinct_rows(both)
    twins = leaders[place[len(firsts) :]]
    rows[twins < len(firsts)] = firsts[twins[twins < len(firsts)]]
    if cone.exact:
        return rows
    # Which entries count as the rounding of a zero depends on the tolerance.
    allowance = LENIENCE * cone.uncertainty * cone.row_scale
    probe = np.random.default_rng(0).dirichlet(np.ones(cone.width)) / cone.column_scale
    keys = cone.raw @ probe
    for ray in np.flatnonzero(rows < 0):
        part.run.check()
        vector = dense(take_rows(rays, np.array([ray])))[0]
        with np.errstate(over="ignore", invalid="ignore"):
            near = np.flatnonzero(abs(keys - vector @ probe) <= 2 * allowance)
        gaps = row_max((dense(take_rows(cone.raw, near)) - vector) / cone.column_scale)
        if len(equal := near[gaps <= allowance[near]]):
            rows[ray] = firsts[equal[0]]
    return rows


# Checking wrong weights and their prices, by arithmetic alone.
#
# Every lesson rules out every wrong weight. So if no item costs less than the prices of the weights
# that it rules out, no lesson costs less than the sum of all the prices.

# Tuning: how many products of a difference and a weight are in memory at once.
_BATCH_CELLS = 2**21


class CertificateCheck:
    """Visit every part, then ask `holds`. What is false beyond doubt raises."""

    def __init__(self, certificate: Certificate, question: Question, width: int) -> None:
        weights, prices = certificate.weights, certificate.prices
        has_shape = prices.ndim == 1 and (
            weights.shape == (len(prices), width) or weights.size == len(prices) == 0
        )
        require(
            has_shape,
            f"its certificate needs a weight of {count_of(width, 'number')} for each price",
        )
        require(np.isfinite(weights).all(), "a weight of its certificate is not finite")
        require((prices >= 0).all(), "a price of its certificate is negative, or not a number")
        require(
            math.isfinite(2 * sum(prices.tolist())), "its certificate's prices are out of range"
        )
        self._weights, self._prices = weights.astype(float), prices.astype(float)
        self._question = question
        self._surely_errs = np.zeros(len(prices), bool)
        self._may_err = np.zeros(len(prices), bool)
        self._in_doubt = False

    def visit(self, part: Part) -> None:
        if len(self._prices) == 0:
            return
        question = self._question
        surely, maybe = self._ruled_out(part)
        targets = question.is_target(part.ids)
        self._surely_errs[surely[np.flatnonzero(targets)].indices] = True
        self._may_err[maybe[np.flatnonzero(targets)].indices] = True

        shown = np.flatnonzero(part.mask(question.shown))
        if len(unfit := surely[shown].indices):
            raise FalseClaimError(
                f"weight {unfit.min()} of its certificate does not fit what was shown already"
            )
        self._in_doubt |= maybe[shown].nnz > 0

        items, holds = self._items(part)
        if self._overpaid(items, holds @ maybe) is None:
            return
        self._in_doubt = True
        if (item := self._overpaid(items, holds @ surely)) is not None:
            is_state = question.episodes is None
            name = f"state {part.labels([item])[0]!r}" if is_state else f"episode {item}"
            raise FalseClaimError(
                f"in its certificate, {name} costs less than the weights that it rules out"
            )

    def holds(self) -> bool:
        """False if the features' rounding leaves a sign open that the proof needs."""
        if len(right := np.flatnonzero(~self._may_err)):
            raise FalseClaimError(f"weight {right[0]} of its certificate errs in no target")
        return bool(self._surely_errs.all()) and not self._in_doubt

    def _ruled_out(self, part: Part) -> tuple[Matrix, Matrix]:
        """Which states (rows) rule out each weight (columns): beyond doubt, and possibly."""
        cone = part.found.cone
        # Equal differences are known to different precision if their features differ in size.
        firsts, place = (
            part.distinct if cone.exact else distinct_rows(append_column(cone.raw, cone.noise))
        )
        cone = cone.rows(firsts)
        has_row = _incidence(part.found.state, place, (len(part.ids), len(firsts)))
        surely, maybe = [], []
        for batch in batches(len(self._weights), len(cone), _BATCH_CELLS):
            part.run.check()
            sure, possible = _not_positive(cone, self._weights[batch])
            surely.append(has_row @ sparse.csr_array(sure))
            is_clear = np.array_equal(sure, possible)
            maybe.append(surely[-1] if is_clear else has_row @ sparse.csr_array(possible))
        return sparse.hstack(surely, format="csr"), sparse.hstack(maybe, format="csr")

    def _items(self, part: Part) -> tuple[Indices, Matrix]:
        """The allowed items, and which of the part's states (columns) each holds."""
        question = self._question
        episodes = question.episodes
        if episodes is None:
            states = np.flatnonzero(question.can_be_added(part.ids))
            items, owners = part.ids[states], np.arange(len(states))
        else:
            items = question.allowed_items
            states = np.array(question.states_of(question.allowed_episodes), np.intp)
            sizes = np.array([len(episodes[item]) for item in items], np.intp)
            owners = np.repeat(np.arange(len(items)), sizes)
        return items, _incidence(owners, states, (len(items), len(part.ids)))

    def _overpaid(self, items: Indices, rules_out: Matrix) -> int | None:
        """An item that costs less than the prices of the weights that it rules out."""
        prices, question = self._prices, self._question
        paid, costs = rules_out @ prices, question.item_costs(items)
        terms = np.diff(rules_out.indptr)
        is_exact = (paid < EXACT_INTEGER_LIMIT) & ((terms <= 1) | are_whole(prices))
        rounding = np.where(is_exact, 0, (terms + 1) * EPSILON)
        for place in np.flatnonzero(paid * (1 + rounding) > costs).tolist():
            item = int(items[place])
            own = prices[rules_out.indices[rules_out.indptr[place] : rules_out.indptr[place + 1]]]
            charges = question.charges([item])
            if len(charges) > 1 and not are_whole(charges):
                # A sum of fractions has no one value in floats. A rounded bound allows no excess.
                allowance = 0 if question.has_whole_costs else COST_PRECISION
                charges = costs[[place]] * (1 + allowance)
            if math.fsum([*own.tolist(), *(-charges).tolist()]) > 0:
                return item
        return None


def _incidence(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def _not_positive(cone: Cone, weights: Floats) -> tuple[Mask, Mask]:
    """Where a row's product with a weight (column) is at most 0: beyond doubt, and possibly."""
    # A power of two keeps the products in range, and changes no digit.
    _, exponents = np.frexp(abs(weights).max(axis=1, keepdims=True))
    scaled = np.ldexp(weights, -exponents) * cone.column_scale
    products = cone.unit @ scaled.T
    # This is `product_error`, and one more rounding for scaling the weight.
    errors = np.outer(cone.uncertainty + EPSILON / 2, abs(scaled).sum(axis=1))
    surely, maybe = products <= -errors, products <= errors
    if cone.exact:
        for column in np.flatnonzero((surely != maybe).any(axis=0)):
            rows = np.flatnonzero(surely[:, column] != maybe[:, column])
            used = np.flatnonzero(weights[column])
            whole, _ = over_common_denominator(list(map(Fraction, weights[column, used].tolist())))
            exact = cone.rows(rows).columns(used).integers(np.arange(len(rows)))
            surely[rows, column] = maybe[rows, column] = exact @ np.array(whole, object) <= 0
    return surely, maybe
