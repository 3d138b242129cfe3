"""The VC dimension."""

from collections.abc import Iterator

import numpy as np

from teachopt.concepts.answer import Answer, Question, Sample
from teachopt.core.bits import row_bits
from teachopt.core.matrices import Mask, distinct_rows
from teachopt.results.dimension import Evidence
from teachopt.solvers.integer_programs import solve_integer
from teachopt.solvers.run import Run


def vc_dimension(question: Question) -> Answer:
    """Look for ever larger shattered sets, up to the log₂|C| that counting allows."""
    run, matrix = question.run, question.matrix[distinct_rows(question.matrix)[0]]
    # An element that splits the class like another, or like its complement, adds nothing.
    columns = distinct_rows((matrix != matrix[0]).T)[0]
    matrix = matrix[:, columns]
    most = min(len(matrix).bit_length() - 1, len(columns))
    answer = Answer(evidence=Evidence("shattered-set", "the empty set is shattered"))
    with run.stoppable():
        while answer.lower < most:
            size = int(answer.lower) + 1
            found = (_by_enumeration if run.presolve else _by_model)(matrix, size, run)
            if found is None:
                most = size - 1
                break
            elements = tuple(
                question.concepts.domain[i] for i in sorted(columns[list(found)].tolist())
            )
            summary = f"all {2**size} patterns occur on {', '.join(map(repr, elements))}"
            answer.raise_bound(size, Evidence("shattered-set", summary, elements=elements))
    answer.fixed_upper = most
    return answer


def _by_enumeration(matrix: Mask, size: int, run: Run) -> Sample | None:
    holders = row_bits(matrix.T)
    rarest_first = np.argsort(-abs(2 * matrix.sum(axis=0) - len(matrix)), kind="stable").tolist()

    def extensions(cells: list[int], candidates: list[int], missing: int) -> Iterator[Sample]:
        """A cell is the concepts with one pattern so far; each must split `missing` more times."""
        run.check()
        needed = 1 << (missing - 1)
        for cell in cells:
            most = cell.bit_count() - needed
            candidates = [
                e for e in candidates if needed <= (cell & holders[e]).bit_count() <= most
            ]
            if len(candidates) < missing:
                return
        if missing == 1:
            yield (candidates[0],)
            return
        for place, element in enumerate(candidates[: len(candidates) - missing + 1]):
            halves = [
                half
                for cell in cells
                for half in (cell & holders[element], cell & ~holders[element])
            ]
            for rest in extensions(
                sorted(halves, key=int.bit_count), candidates[place + 1 :], missing - 1
            ):
                yield (element, *rest)

    return next(extensions([(1 << len(matrix)) - 1], rarest_first, size), None)


def _by_model(matrix: Mask, size: int, run: Run) -> Sample | None:
    from teachopt.models.concepts import read_shattered_set, shattered_set

    point, bound = solve_integer(lambda: shattered_set(matrix, size), run)
    if point is not None and len(picks := read_shattered_set(point)) == size:
        return picks
    # The gateway minimizes, so it bounds the negated objective.
    if -bound >= size:
        run.give_up()
        run.check()
    return None
