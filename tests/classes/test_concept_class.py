from itertools import permutations, product

import numpy as np
import pytest

import teachopt as to

ANIMALS = to.ConceptClass({"cat": {"fur", "paws"}, "bat": {"fur", "wings"}, "owl": {"wings"}})


def contents(concepts):
    return {label: concepts[label] for label in concepts}


def test_operations():
    assert contents(ANIMALS.complement()) == {
        "cat": ("wings",),
        "bat": ("paws",),
        "owl": ("fur", "paws"),
    }
    assert contents(ANIMALS.restrict(["fur"])) == {"cat": ("fur",), "owl": ()}
    product = ANIMALS.product(to.ConceptClass([{1}, set()]))
    assert (len(product), product["owl", 0]) == (6, ((0, "wings"), (1, 1)))


def test_a_matrix_is_copied_and_labelled_from_zero():
    matrix = np.eye(2)
    concepts = to.ConceptClass.from_matrix(matrix)
    matrix[:] = 0
    assert contents(concepts) == {0: (0,), 1: (1,)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: to.ConceptClass({}), "at least one concept"),
        (lambda: to.ConceptClass({"a": 3}), "'a' must be a set"),
        (lambda: to.ConceptClass({"a": [3]}, domain=[1]), "3, which is not in the domain"),
        (lambda: to.ConceptClass({"a": [3]}, domain=[3, 3]), "used twice"),
        (lambda: to.ConceptClass(np.eye(2)), "from_matrix"),
        (lambda: to.ConceptClass([[0, 1, 1], [1, 0, 0]]), "from_matrix"),
        (lambda: to.ConceptClass.from_matrix([[0, 2]]), "true and false"),
        (lambda: to.ConceptClass.from_matrix([0, 1]), "shape"),
        (lambda: ANIMALS.restrict(["fins"]), "no element 'fins'"),
        (lambda: to.dimension({"a": {1}}, "td"), "takes a ConceptClass"),
        (lambda: to.dimension(ANIMALS, "ncdt"), "did you mean 'nctd'"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(to.InputError, match=message):
        make()


def test_subclass_and_dual():
    pets = to.ConceptClass({"cat": {"fur"}, "bat": {"fur", "wings"}, "eel": set()})
    part = pets.subclass(["eel", "cat"])
    assert (part.concepts, part.domain, part["cat"]) == (("cat", "eel"), pets.domain, ("fur",))
    dual = pets.dual()
    assert {x: dual[x] for x in dual} == {"fur": ("cat", "bat"), "wings": ("bat",)}
    assert np.array_equal(dual.dual().matrix, pets.matrix)
    for labels, message in [(["dog"], "no concept 'dog'"), ([], "at least one"), ("cat", "a list")]:
        with pytest.raises(to.InputError, match=message):
            pets.subclass(labels)


def shuffled(concepts, random, flips):
    matrix = random.permutation(random.permutation(concepts.matrix), axis=1)
    return to.ConceptClass.from_matrix(matrix ^ (flips & (random.random(matrix.shape[1]) < 0.5)))


@pytest.mark.parametrize("flips", [True, False])
def test_isomorphism_against_brute_force(flips):
    def least_image(matrix):
        turns = product([False, True] if flips else [False], repeat=4)
        images = (matrix[:, order] ^ turn for turn in turns for order in permutations(range(4)))
        return min(sorted(image.tolist()) for image in images)

    random = np.random.default_rng(0)
    matrices = [random.random((4, 4)) < 0.3 for _ in range(60)]
    classes = [(to.ConceptClass.from_matrix(matrix), least_image(matrix)) for matrix in matrices]
    for (one, own), (other, theirs) in product(classes, repeat=2):
        assert one.is_isomorphic(shuffled(other, random, flips), flips=flips) == (own == theirs)


@pytest.mark.parametrize("flips", [True, False])
def test_unions_of_cycles_are_isomorphic_only_with_the_same_lengths(flips):
    def edges(lengths):
        rings = [[(ring, i) for i in range(n)] for ring, n in enumerate(lengths)]
        return to.ConceptClass([{ring[i - 1], ring[i]} for ring in rings for i in range(len(ring))])

    random = np.random.default_rng(0)
    shapes = [[6] * 6, [6] * 5 + [3] * 2, [6] * 4 + [3] * 4, [6] * 4 + [4] * 3, [6] * 4 + [5, 7]]
    for one, other in product(shapes, repeat=2):
        found = edges(one).is_isomorphic(shuffled(edges(other), random, flips), flips=flips)
        assert found == (one == other)


@pytest.mark.parametrize("flips", [True, False])
def test_isomorphism_of_regular_classes(flips):
    """Counting cannot tell a cycle's edges from those of two shorter cycles."""
    random = np.random.default_rng(0)
    edges = [{i, (i + 1) % 6} for i in range(6)]
    triangles = [{6 + start + i, 6 + start + (i + 1) % 3} for start in (0, 3) for i in range(3)]
    mixed = to.ConceptClass(edges + triangles)
    hexagons = to.ConceptClass(edges + [{6 + i for i in edge} for edge in edges])
    assert not mixed.is_isomorphic(hexagons, flips=flips)
    for concepts in [mixed] * 9 + [to.families.parities(5), to.families.powerset(7)]:
        assert concepts.is_isomorphic(shuffled(concepts, random, flips), flips=flips)
