"""How many concepts a class within the model's limits can have. docs/search.md has the proofs."""

import math

from teachopt.problems.class_search import ClassSearch


def fewest_concepts(search: ClassSearch) -> int:
    """A concept needs no more examples than it has rivals, and vcd and rtd are at most log₂|C|."""
    counts = (k + 1 if measure == "td" else 2**k for measure, k in search.at_least.items())
    return max(counts, default=1)


def most_concepts(search: ClassSearch) -> int:
    points = search.points
    counts = [2**points]
    for measure, limit in search.at_most.items():
        if measure != "nctd":
            counts.append(sum(math.comb(points, size) for size in range(limit + 1)))
        if measure != "vcd":
            counts.append(with_more_points(2**limit, limit, points, limit))
    return int(min(counts))


def with_more_points(most: int, fewer: int, points: int, size: int) -> int:
    """From the `most` concepts on `fewer` points: M(n, d) ≤ n·M(n − 1, d) / (n − d)."""
    for count in range(fewer + 1, points + 1):
        most = min(2**count, count * most // (count - size))
    return most
