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
