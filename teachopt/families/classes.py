"""Concept classes from the literature. Elements are numbered from 1."""

from itertools import product
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from teachopt.classes.concept_class import ConceptClass, named_by_elements, require_class_within
from teachopt.core.arguments import non_negative, whole_number
from teachopt.core.bits import indices
from teachopt.core.cube import as_matrix, whole_cube
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import capped_power
from teachopt.core.wording import count_of

if TYPE_CHECKING:
    import networkx as nx

_NAMED_CODE_BITS = 64


def powerset(n: int) -> ConceptClass:
    """Every subset of `n` elements.

    Examples
    --------
    >>> powerset(2).concepts
    ('{}', '{1}', '{2}', '{1,2}')
    """
    n = whole_number(n, "the number of elements")
    require_class_within(capped_power(2, n), n)
    return named_by_elements(whole_cube(n), f"powerset:{n}")


def from_code(code: int, points: int) -> ConceptClass:
    """The class of a row of `census`: bit c of the code stands for concept c of the power set.

    Examples
    --------
    >>> from_code(0b1011, 2).concepts
    ('{}', '{1}', '{1,2}')
    """
    points = whole_number(points, "points")
    code = whole_number(code, "the code", least=1)
    require_class_within(capped_power(2, points), points)
    if code.bit_length() > 2**points:
        raise InputError(f"a code on {count_of(points, 'point')} must be below 2^{2**points}")
    # The name of a large class would be a number with thousands of digits.
    name = f"code:{code},{points}" if code.bit_length() <= _NAMED_CODE_BITS else ""
    return named_by_elements(as_matrix(indices(code), points), name)


def singletons(n: int, *, empty: bool = False) -> ConceptClass:
    """Each of `n` elements alone, and with `empty` also the empty set."""
    n = whole_number(n, "the number of elements", least=1)
    require_class_within(n + 1, n)
    name = f"singletons-empty:{n}" if empty else f"singletons:{n}"
    count = n + 1 if empty else n
    return named_by_elements(np.eye(count, n, dtype=bool), name)


def thresholds(n: int) -> ConceptClass:
    """The n + 1 sets {1, …, t}, labelled by t from 0 to `n`."""
    n = whole_number(n, "the number of elements", least=1)
    require_class_within(n + 1, n)
    matrix = np.tri(n + 1, n, -1, dtype=bool)
    return ConceptClass.from_matrix(matrix, domain=range(1, n + 1), name=f"thresholds:{n}")


def intervals(n: int) -> ConceptClass:
    """The sets {a, …, b} of `n` points on a line, and the empty set."""
    n = whole_number(n, "the number of elements", least=1)
    require_class_within(n * (n + 1) // 2 + 1, n)
    first, last = np.triu_indices(n)
    points = np.arange(n)
    matrix = (first[:, None] <= points) & (points <= last[:, None])
    labels = [f"[{a + 1},{b + 1}]" for a, b in zip(first, last, strict=True)]
    return ConceptClass.from_matrix(
        np.vstack([matrix, np.zeros(n, bool)]),
        concepts=[*labels, "{}"],
        domain=range(1, n + 1),
        name=f"intervals:{n}",
    )


def monomials(n: int) -> ConceptClass:
    """Conjunctions over `n` variables, and the one that is always false.

    An element is an assignment such as "011". The concept "0*1" is ¬x₁ ∧ x₃.
    """
    n = whole_number(n, "the number of variables", least=1)
    require_class_within(capped_power(3, n) + 1, capped_power(2, n))
    # Whether each of "*", "0" and "1" (rows) accepts the values 0 and 1 (columns).
    one_variable = np.array([[1, 1], [1, 0], [0, 1]], bool)
    matrix = np.ones((1, 1), bool)
    for _ in range(n):
        matrix = np.kron(matrix, one_variable)
    return ConceptClass.from_matrix(
        np.vstack([matrix, np.zeros(2**n, bool)]),
        concepts=[*_words("*01", n), "false"],
        domain=_words("01", n),
        name=f"monomials:{n}",
    )


def parities(n: int) -> ConceptClass:
    """The concept "101" holds the assignments to `n` variables where x₁ + x₃ is odd."""
    n = whole_number(n, "the number of variables", least=1)
    require_class_within(capped_power(2, n), capped_power(2, n))
    points = np.arange(2**n, dtype=np.uint16)  # the limit on cells keeps n below 15
    words = _words("01", n)
    matrix = np.bitwise_count(points[:, None] & points) % 2 == 1
    return ConceptClass.from_matrix(matrix, concepts=words, domain=words, name=f"parities:{n}")


def warmuth() -> ConceptClass:
    """Warmuth's ten concepts on five points: the smallest class with rtd above vcd."""
    shapes = np.array([[1, 1, 0, 0, 0], [1, 1, 0, 1, 0]], bool)
    rotations = [np.roll(shapes, turn, axis=1) for turn in range(5)]
    return named_by_elements(np.vstack(rotations), "warmuth")


def balls(graph: "nx.Graph[Any]") -> ConceptClass:
    """The distinct balls of a NetworkX graph, each labelled (center, radius).

    Examples
    --------
    >>> import networkx as nx
    >>> balls(nx.path_graph(3))[0, 1]
    (0, 1)
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"balls takes a NetworkX graph, got {type(graph).__name__}")
    require_class_within(len(graph), len(graph))
    # A ball's row of the matrix → the first (center, radius) that gives it.
    found: dict[bytes, tuple[Label, int]] = {}
    unreachable = len(graph)
    for center in graph:
        steps = nx.single_source_shortest_path_length(graph, center)
        distances = np.array([steps.get(node, unreachable) for node in graph])
        for radius in range(max(steps.values()) + 1):
            found.setdefault((distances <= radius).tobytes(), (center, radius))
        require_class_within(len(found), len(graph))
    matrix = np.frombuffer(b"".join(found), bool).reshape(len(found), len(graph))
    return ConceptClass.from_matrix(matrix, concepts=found.values(), domain=graph, name="balls")


def tournament(players: "nx.DiGraph[Any] | SupportsIndex", *, seed: int = 0) -> ConceptClass:
    """A concept for each player, holding those who beat it. Its nctd is 1 (Simon, 2023).

    Parameters
    ----------
    players
        A NetworkX tournament, with edges from winner to loser; or a number, for a random one.
    """
    import networkx as nx

    if isinstance(players, nx.DiGraph):
        require_class_within(len(players), len(players))
        if not nx.tournament.is_tournament(players):
            raise InputError("a tournament has exactly one edge between each two nodes")
        beats = np.array([[players.has_edge(one, other) for other in players] for one in players])
        return ConceptClass.from_matrix(
            beats.T, concepts=players, domain=players, name="tournament"
        )
    n = whole_number(players, "the number of players", least=1)
    require_class_within(n, n)
    wins = np.random.default_rng(whole_number(seed, "seed")).integers(2, size=(n, n), dtype=bool)
    labels = range(1, n + 1)
    matrix = np.triu(wins, 1) | np.tril(~wins.T, -1)
    return ConceptClass.from_matrix(matrix, concepts=labels, domain=labels, name=f"tournament:{n}")


def random_class(
    concepts: int, elements: int, *, density: float = 0.5, seed: int = 0
) -> ConceptClass:
    """The distinct rows of `default_rng(seed).random((concepts, elements)) < density`."""
    shape = whole_number(concepts, "concepts", least=1), whole_number(elements, "elements")
    require_class_within(*shape)
    if non_negative(density, "density") > 1:
        raise InputError(f"density must be from 0 to 1; got {density!r}")
    matrix = np.random.default_rng(whole_number(seed, "seed")).random(shape) < density
    name = f"random:{concepts},{elements},{seed}"
    drawn = ConceptClass.from_matrix(matrix, domain=range(1, elements + 1), name=name)
    return drawn.merge_repeats()


def coins(n: int) -> ConceptClass:
    """`n` concepts that all hold H and T. Only how often each is shown can tell them apart."""
    n = whole_number(n, "the number of coins", least=1)
    require_class_within(n, 2)
    matrix = np.ones((n, 2), bool)
    return ConceptClass.from_matrix(
        matrix, concepts=range(1, n + 1), domain="HT", name=f"coins:{n}"
    )


def _words(letters: str, length: int) -> list[str]:
    return ["".join(word) for word in product(letters, repeat=length)]
