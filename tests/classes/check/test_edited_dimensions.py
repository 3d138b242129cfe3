"""Saved dimensions, edited field by field. Whatever `verify` accepts must be true."""

import json
import math
import random
from fractions import Fraction
from functools import cache

import pytest

import teachopt as to
from teachopt.core.errors import LimitError
from teachopt.formats.json_results import dimension_from
from teachopt.registry import MEASURES
from tests import concept_oracle as oracle
from tests import sampling_oracle

KINDS = [
    "trivial",
    "pair",
    "counting",
    "elimination",
    "double-counting",
    "dense-subclass",
    "weighted-pairs",
    "shattered-set",
    "hall-violator",
    "restricted-hall-violator",
    "hard-concept",
    "hard-subclass",
    "subconcepts",
    "no-variety",
    "each-concept",
    "stages",
    "search",
    "never",
    "solver",
    "rounds",
    "hard-labelling",
    "hearsay",
]
ODD = [None, True, False, -1, 0, 2.5, math.nan, 10**30, 10**400, "", "x", "1e999999999", [], {}]
WORDS = ["optimal", "feasible", "infeasible", "unknown", "uniform", "inf", "1", "7/2"]
REASONS = ["never: so", "not within 1 examples", "not within 9 examples"]
SEED = 0


def saved(result):
    return json.dumps(result.to_dict())


def slots(node):
    """Each (container, key) in a document."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from slots(node[key])


def edit_field(document, place, rng):
    every = list(slots(document))
    node, key = every[place]
    old, roll = node[key], rng.random()
    if roll < 0.1:
        del node[key]
    elif roll < 0.5:
        node[key] = rng.choice(ODD)
    elif isinstance(old, bool):
        node[key] = not old
    elif isinstance(old, int | float):
        node[key] = old + rng.choice([-1, 1])
    elif isinstance(old, list) and old:
        node[key] = rng.choice([old[::-1], old[1:], [*old, old[0]]])
    else:
        known = {"measure": [*MEASURES, "learner"], "kind": KINDS}
        node[key] = rng.choice(known.get(key, WORDS + REASONS))
    if isinstance(plan := document.get("plan"), list) and rng.random() < 0.5:
        document["order"] = [c for stage in plan[::-1] if isinstance(stage, list) for c in stage]


def forge(document, kind, labels, rng):
    """A higher value that is consistent throughout, and has a teacher to match where it can."""
    teacher = document["teacher"]
    if rng.random() < 0.3:
        for key in rng.sample(list(teacher), rng.choice([len(teacher), min(1, len(teacher))])):
            del teacher[key]
            document["untaught"][key] = rng.choice(REASONS)
        value, document["plan"], document["order"] = math.inf, None, None
    else:
        sizes = [len(witness) for witness in teacher.values()] or [rng.randrange(3)]
        of_teacher = {"td-min": min(sizes), "td-avg": Fraction(sum(sizes), len(sizes))}
        value = of_teacher.get(document["measure"], max(sizes)) + rng.choice([0, 0, 0, 0, -1, 1])
    plain = None if value == math.inf else float(value) if value % 1 else int(value)
    document.update(value=plain, lower_bound=plain, upper_bound=plain)
    document.update(
        exact_bounds=[str(value)] * 2, status="optimal" if plain is not None else "infeasible"
    )
    named = rng.choice([[], labels, rng.choices(labels, k=rng.choice([1, 1, 2, 3]))])
    weights = [1, 1, 3, 0.5, -1, math.nan, math.inf]
    pairs = [[*rng.choices(labels, k=2), rng.choice(weights)] for _ in range(2)]
    document["evidence"].update(
        kind=kind,
        concepts=[] if kind in ("solver", "weighted-pairs", "each-concept") else named,
        pairs=pairs if kind == "weighted-pairs" else [],
        rests_on_solver=kind == "solver",
    )


def accepted(instance, document):
    try:
        result = dimension_from(document, "")
        verdict = to.verify(instance, result)
    except (to.InputError, LimitError):
        return None
    assert not verdict.proved or (verdict.valid and result.value is not None)
    return result if verdict else None


def edited(text, rng):
    for place in range(len(list(slots(json.loads(text))))):
        document = json.loads(text)
        edit_field(document, place, rng)
        yield document


def forged(text, labels, rng):
    for kind in KINDS:
        document = json.loads(text)
        forge(document, kind, labels, rng)
        yield document


def assert_true_bounds(document, result, truth):
    assert result.lower_bound <= truth <= result.upper_bound
    plain = math.inf if truth == math.inf else float(truth)
    assert document["value"] in (None, plain)
    lower, upper = (document[key] for key in ("lower_bound", "upper_bound"))
    assert (math.inf if lower is None else lower) <= plain <= (math.inf if upper is None else upper)
    if result.status in ("optimal", "infeasible"):
        assert result.value == truth
    assert (result.status == "infeasible") == (result.lower_bound == math.inf)


def random_class(rng):
    width = rng.randint(1, 3)
    sets = [{x for x in range(width) if rng.random() < 0.6} for _ in range(rng.randint(1, 5))]
    if rng.random() < 0.7:
        sets = list(dict.fromkeys(map(frozenset, sets)))
    return to.ConceptClass(dict(zip("abcde", sets, strict=False)), domain=range(width))


def with_whole_concepts(result, concepts):
    """A valid teacher that is too large, under which a false bound is left to the evidence."""
    document = result.to_dict()
    labelled = "+" not in result.measure
    if result.plan is not None:
        order = sorted(concepts, key=lambda c: -len(concepts[c]))
        document.update(plan=[[c] for c in order], order=order[::-1])
    for c in document["teacher"]:
        pairs = [[x, x in concepts[c]] for x in concepts.domain]
        document["teacher"][c] = pairs if labelled else sorted(concepts[c])
    if result.learner is not None and not result.untaught:
        try:
            learner = to.learner_for(concepts, document["teacher"], result.measure)
        except to.InputError:
            return saved(result)
        document["learner"] = learner.to_dict()
    return json.dumps(document)


def truths(concepts):
    @cache
    def truth(measure, empty_witness=True, prior="free", max_size=None):
        if measure.startswith("wsctd"):
            # The tests of wsctd hold this to brute force, and the checks share no code with it.
            return to.dimension(concepts, measure, empty_witness=empty_witness, prior=prior).value
        return oracle.value(concepts, measure.replace("jdtd", "lbtd"), empty_witness)

    return truth


def assert_true_of_class(concepts, truth, document):
    if (result := accepted(concepts, document)) is None:
        return
    assert_true_bounds(document, result, truth(result.measure, **result.question))
    if result.measure not in ("vcd", "xtd"):
        assert sorted([*result.teacher, *result.untaught]) == sorted(concepts)
    labelled = "+" not in result.measure
    order = result.order or ()
    for c, witness in result.teacher.items():
        pairs = witness if labelled else [(x, True) for x in witness]
        pairs = [(int(x), label) for x, label in pairs]
        assert oracle.fits(concepts[c], pairs)
        preferred = order[: order.index(c)] if order else ()
        assert not any(oracle.fits(concepts[other], pairs) for other in preferred)
        assert result.learner is None or result.learner.guess(map(int, witness)) == c


@pytest.mark.parametrize("measure", list(MEASURES))
def test_no_false_claim_about_a_class_is_accepted(measure):
    rng = random.Random(f"{measure} {SEED}")
    for turn in range(8):
        concepts = random_class(rng)
        result = to.dimension(
            concepts,
            measure,
            empty_witness=rng.random() < 0.7,
            prior=rng.choice(["free", "uniform"]),
            presolve=turn % 4 != 1,
        )
        assert to.verify(concepts, dimension_from(json.loads(saved(result)), "")).proved
        truth, labels = truths(concepts), list(concepts)
        documents = list(forged(saved(result), labels, rng))
        documents += forged(with_whole_concepts(result, concepts), labels, rng)
        if turn < 3:
            documents += edited(saved(result), rng)
        for document in documents:
            assert_true_of_class(concepts, truth, document)


def assert_true_of_learner(document, result, learner):
    own = result.learner or learner
    ground = [[Fraction(q) for q in row] for row in own.ground.tolist()]
    least, most = int(not result.question.get("empty_witness", True)), 5
    sizes = {}
    for witness in sampling_oracle.witnesses(len(ground[0]), most, own.replacement):
        row = sampling_oracle.guess(ground, witness, own.replacement)
        if row is not None and len(witness) >= least:
            sizes.setdefault(own.concepts[row], len(witness))
    assert sorted([*result.teacher, *result.untaught]) == sorted(own.concepts)
    if len(sizes) == len(ground):
        assert_true_bounds(document, result, max(sizes.values()))
    else:
        assert result.upper_bound > most
    for c, witness in result.teacher.items():
        assert learner.guess(witness) == c
        assert result.stats.get("stopped") or sizes.get(c, len(witness)) == len(witness)
    for c, why in result.untaught.items():
        assert c not in sizes or (why.startswith("not") and int(why.split()[2]) < sizes[c])


@pytest.mark.parametrize("replacement", [True, False])
def test_no_false_claim_about_a_learner_is_accepted(replacement):
    rng = random.Random(SEED)
    for turn in range(6):
        ground = [[rng.choice([1, 2, 4]), rng.choice([0, 1, 2, 4])] for _ in range(3)]
        learner = to.WSCLearner(ground, replacement=replacement, concepts="abc", domain="HT")
        result = to.teach_learner(learner, empty_witness=turn != 1, max_size=rng.choice([1, 5]))
        verdict = to.verify(learner, dimension_from(json.loads(saved(result)), ""))
        assert (verdict.valid, verdict.proved) == (True, result.value is not None)
        text, labels = saved(result), list(learner.concepts)
        for document in [*edited(text, rng), *forged(text, labels, rng)]:
            claimed = accepted(learner, document)
            if claimed is not None and claimed.measure == "learner":
                assert_true_of_learner(document, claimed, learner)


def test_no_false_claim_about_a_table_is_accepted():
    rng = random.Random(SEED)
    table = {"a": {(): 1, (1,): 3}, "b": {(): 2, (1,): 2}, "c": {(1,): 1, (1, 1): 5}}
    learner = to.JointDistribution(table, multisets=True, positive=True)
    text = saved(to.teach_learner(learner))
    for _ in range(3):
        for document in [*edited(text, rng), *forged(text, list(table), rng)]:
            result = accepted(learner, document)
            if result is not None and document["learner"] == learner.to_dict():
                # Only two 1s teach "c".
                assert_true_bounds(document, result, 2)
