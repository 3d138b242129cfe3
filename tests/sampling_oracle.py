"""Equation 1 by summing over every order of drawing, in rationals."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations

from hypothesis import strategies as st


def joint(ground, row, witness, replacement):
    """p(c, w) without the size prior. `witness` holds column numbers."""
    weights = [Fraction(value) for value in ground[row]]
    chance = 0
    for order in set(permutations(witness)):
        left, product = sum(weights), Fraction(1)
        for column in order:
            product *= weights[column] / left if weights[column] else 0
            left -= 0 if replacement else weights[column]
        chance += product
    return chance * sum(weights) / sum(Fraction(value) for line in ground for value in line)


def guess(ground, witness, replacement):
    joints = [joint(ground, row, witness, replacement) for row in range(len(ground))]
    return joints.index(max(joints)) if max(joints) and joints.count(max(joints)) == 1 else None


def witnesses(width, most, replacement):
    choose = combinations_with_replacement if replacement else combinations
    return [w for size in range(most + 1) for w in choose(range(width), size)]


def smallest_witnesses(ground, most, replacement):
    sizes = {}
    for witness in witnesses(len(ground[0]), most, replacement):
        sizes.setdefault(guess(ground, witness, replacement), len(witness))
    return {row: size for row, size in sizes.items() if row is not None}


grounds = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.sampled_from([0, 1, 1, 2, 3, 4, 6, 9]), min_size=width, max_size=width).filter(
            any
        ),
        min_size=1,
        max_size=5,
    )
)
