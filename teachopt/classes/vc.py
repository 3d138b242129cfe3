"""The VC dimension: the size of the largest shattered set.

A set of k elements is shattered if all 2ᵏ patterns occur on it. That takes 2ᵏ concepts, so
k ≤ log₂|C|. Its subsets are shattered too, so the first size that fails ends the search.
"""

from collections.abc import Iterator

import numpy as np

from teachopt.classes.check.checkers import ShatteringChecker
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, Sample
from teachopt.core.bits import row_bits
from teachopt.core.labels import listed
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.core.wording import MOST_LISTED, by_number
from teachopt.solvers.exact import solve_integer
from teachopt.solvers.run import Run


def vc_dimension(question: Question) -> Answer:
    """Look for ever larger shattered sets, up to the size that counting allows."""
    run = question.run
    matrix, columns = _without_repeats(question.matrix)
    most = largest_shatterable(matrix)
    find_shattered = _by_enumeration if run.presolve else _by_model
    answer = Answer(evidence=shattering_evidence(question.concepts, []))
    run.watch("value", lambda: (float(answer.lower), most))
    with run.stoppable():
        while answer.lower < most:
            size = int(answer.lower) + 1
            found = find_shattered(matrix, size, run)
            if found is None:
                most = size - 1
                break
            shattered = sorted(columns[list(found)].tolist())
            answer.raise_bound(size, shattering_evidence(question.concepts, shattered))
    answer.fixed_upper = most
    return answer


def shattering_evidence(concepts: ConceptClass, columns: list[int]) -> Evidence:
    if not columns:
        return Evidence("shattered-set", "no class has a VC dimension below 0")
    elements = tuple(concepts.domain[column] for column in columns)
    which = f"{by_number(len(elements), 'element', 'elements')} {listed(elements, MOST_LISTED)}"
    summary = f"each of the {2 ** len(elements)} ways to label the {which} fits some concept"
    return Evidence("shattered-set", summary, elements=elements)


def largest_shatterable(matrix: Mask) -> int:
    """⌊log₂|C|⌋, or the number of elements if that is less."""
    count, width = matrix.shape
    return int(min(count.bit_length() - 1, width))


def _without_repeats(matrix: Mask) -> tuple[Mask, Indices]:
    """The distinct concepts on the elements that matter, and the columns of those elements."""
    rows, _ = distinct_rows(matrix)
    matrix = matrix[rows]
    # An element that splits the class like another, or like its complement, adds nothing.
    columns, _ = distinct_rows((matrix != matrix[0]).T)
    return matrix[:, columns], columns


def _by_enumeration(matrix: Mask, size: int, run: Run) -> Sample | None:
    holders = row_bits(matrix.T)

    def extensions(cells: list[int], candidates: list[int], missing: int) -> Iterator[Sample]:
        """A cell is the concepts with one pattern so far; each must split `missing` more times."""
        run.check()
        # Each half of a cell needs a concept for every pattern on the elements after this one.
        fewest = 1 << (missing - 1)
        for cell in cells:
            most = cell.bit_count() - fewest
            candidates = [
                e for e in candidates if fewest <= (cell & holders[e]).bit_count() <= most
            ]
            if len(candidates) < missing:
                return
        if missing == 1:
            yield (candidates[0],)
            return
        for place, element in enumerate(candidates[: len(candidates) - missing + 1]):
            holding = holders[element]
            halves = [half for cell in cells for half in (cell & holding, cell & ~holding)]
            # Small cells discard the most candidates.
            halves.sort(key=int.bit_count)
            for rest in extensions(halves, candidates[place + 1 :], missing - 1):
                yield (element, *rest)

    imbalance = abs(2 * matrix.sum(axis=0) - len(matrix))
    most_uneven_first = np.argsort(-imbalance, kind="stable").tolist()
    everyone = (1 << len(matrix)) - 1
    return next(extensions([everyone], most_uneven_first, size), None)


def _by_model(matrix: Mask, size: int, run: Run) -> Sample | None:
    from teachopt.models.classes import read_shattered_set, shattered_set

    point, bound = solve_integer(lambda: shattered_set(matrix, size), run)
    if point is not None:
        picks = read_shattered_set(point, matrix.shape[1])
        if len(picks) == size:
            return picks
    # The gateway minimizes, so it bounds the negated objective.
    most_picks = -bound
    if most_picks >= size:
        # Neither found nor refuted, so None would claim too much.
        run.give_up()
        run.check()
    return None


MEASURES = (
    Measure(
        "vcd",
        Examples.LABELED,
        vc_dimension,
        ShatteringChecker(),
        "VC dimension",
        formulation="shattered-set",
    ),
)
