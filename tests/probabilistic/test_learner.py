"""What every kind of probabilistic learner can do."""

import pickle

import pytest

import teachopt as to

RING = to.ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
TEACHER = {"a": [1], "b": [2], "c": [3]}
LEARNERS = {
    "sampling": lambda: to.WSCLearner([[3, 1], [1, 3]], replacement=True, size_prior=[0.5, 0.5]),
    "constructed": lambda: to.learner_for(RING, TEACHER, "wsctd+"),
    "matching": lambda: to.learner_for(RING, TEACHER, "jdtd+"),
    "table": lambda: to.JointDistribution.from_class(RING, positive=True),
}


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_learner_pickles_after_use_and_stays_read_only(kind):
    learner = LEARNERS[kind]()
    posterior = learner.posterior([1])
    copy = pickle.loads(pickle.dumps(learner))
    assert copy.posterior([1]) == posterior
    assert copy.to_dict() == learner.to_dict()
    with pytest.raises(AttributeError, match="read-only"):
        copy.support = RING
