"""The families, against their closed forms."""

from itertools import product
from math import ceil, gcd

import numpy as np
import pytest

import teachopt as to
from tests.linear_oracle import read_set_cover, steiner_triples


def solved(instance):
    lesson = to.teach(instance)
    assert lesson.status == "optimal"
    assert to.verify(instance, lesson).valid
    return len(instance.states), len(lesson.rays), lesson.size


@pytest.mark.parametrize("n", range(2, 8))
def test_diamonds(n):
    assert solved(to.families.diamonds(n)) == (5**n - 1, 2, 2)


def test_diamond_labels_show_the_board_and_the_target_is_the_rightmost_largest():
    instance = to.families.diamonds(3)
    boards = [tuple(map(int, label.split("-"))) for label in instance.states]
    assert set(boards) == set(product([0, 3, 4, 5, 6], repeat=3)) - {(0, 0, 0)}
    for board, features, action in zip(boards, instance.features, instance.policy, strict=True):
        assert features.tolist() == [[slot + 1, edges] for slot, edges in enumerate(board)]
        assert action == max(range(3), key=lambda slot: (board[slot], slot))


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6, 7, 12, 44, 100, 200])
def test_tower(n):
    totients = sum(gcd(a, s) == 1 for s in range(1, n + 1) for a in range(1, s + 1))
    assert solved(to.families.polygon_tower(n)) == (n - 1, totients, ceil(n / 2))


def test_tower_lesson_is_the_states_that_divide_no_other():
    lesson = to.teach(to.families.polygon_tower(9))
    assert lesson.demonstrations == tuple((sides, 10) for sides in range(5, 10))


@pytest.mark.parametrize("n", [3, 4, 5, 7, 10])
def test_maze(n):
    states = 4 * (n**4 - n**2)
    assert solved(to.families.maze(n)) == (states, n * n - 1, n + 1)
    size = 24 * n - 16
    assert solved(to.families.maze(n, features="global")) == (states, size * (n - 1), size)


@pytest.mark.parametrize(("n", "expected"), [(3, 10.54), (5, 29.83)])
def test_random_teacher_needs_the_expected_draws(n, expected):
    instance = to.families.maze(n)
    draws = [to.teach(instance, method="random", seed=seed).stats["draws"] for seed in range(200)]
    assert abs(np.mean(draws) - expected) < 3 * np.std(draws) / np.sqrt(len(draws))


@pytest.mark.parametrize(("levels", "cap_set"), [(1, 2), (2, 4), (3, 9)])
def test_set_cover_of_affine_lines(levels, cap_set):
    assert to.teach(to.families.from_set_cover(steiner_triples(levels))).size == 3**levels - cap_set


@pytest.mark.parametrize(("name", "size"), [("stn27", 18), ("scpe1", 5)])
def test_published_set_covers(outside_data, name, size):
    sets, _ = read_set_cover(outside_data / "setcover" / f"{name}.txt")
    assert solved(to.families.from_set_cover(sets))[2] == size


def test_set_cover_keeps_every_element_and_allows_empty_subsets():
    instance = to.families.from_set_cover({"a": "xyz", "none": "", "b": "xz"})
    lesson = to.teach(instance)
    assert (len(lesson.rays), [state for state, _ in lesson.demonstrations]) == (3, ["a"])


@pytest.mark.parametrize("family", ["diamonds", "maze", "polygon_tower"])
def test_sizes_are_checked_before_anything_is_built(family):
    make = getattr(to.families, family)
    with pytest.raises(to.LimitError):
        make(10**9)
    for size in (0, 2.5, "3", True):
        with pytest.raises(to.InputError):
            make(size)
