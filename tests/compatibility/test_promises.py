"""What a release offered keeps working. Add to surface.txt and stored/; never change them."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

import teachopt as to
from tests.compatibility.surface import recorded, surface

STORED = Path(__file__).with_name("stored")
ROOT = Path(__file__).parents[2]
TRIPS = to.LinearInstance(
    [[[2, 30], [9, 25]], [[2, 60], [5, 20]], [[1, 20], [9, 20]]],
    [0, 1, 0],
    states=["work", "airport", "=gym"],
    actions=["bus", "taxi"],
)
RING = to.ConceptClass({"a": {"w", "x"}, "b": {"x", "y"}, "c": {"y", "z"}, "d": {"z", "w"}})
FRUIT = to.Pool(
    [[7.1, 1], [7.6, 2], [5.5, 1], [5.2, 2]],
    ["apple", "apple", "lemon", "lemon"],
    states=["gala", "=fuji", "eureka", "meyer"],
    feature_names=["width", "label"],
)


def test_the_public_surface_is_the_recorded_one():
    now = surface()
    assert sorted(recorded() - now) == [], "these are gone, and programs may rely on them"
    assert sorted(now - recorded()) == [], "these are new; see tests/compatibility/surface.py"


def test_the_api_page_names_everything():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    modules = to, to.adapters, to.families, to.plots
    assert {n for module in modules for n in module.__all__} <= set(re.findall(r"[`.](\w+)", page))


def test_each_kind_and_version_is_stored():
    page = (ROOT / "docs" / "formats.md").read_text("utf-8")
    stored = (json.loads(path.read_text("utf-8")) for path in STORED.glob("*.json"))
    assert set(re.findall(r"^\| `([a-z-]+)` \| (\d+) \|", page, re.M)) <= {
        (document["kind"], str(document["version"])) for document in stored
    }


@pytest.mark.parametrize("suffix", ["json", "npz", "csv"])
def test_linear_instances(suffix):
    found = to.read(STORED / f"trips-1.{suffix}")
    assert (found.features.tolist(), found.policy.tolist()) == (TRIPS.features.tolist(), [0, 1, 0])
    assert (tuple(found.states), tuple(found.actions)) == (TRIPS.states, TRIPS.actions)


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_an_instance_with_its_mdp(suffix):
    found = to.read(STORED / f"diamonds-1.{suffix}")
    value = to.solve_model(to.build_model(found, "optimal-values")).objective
    assert (found.name, value) == ("diamonds:2", pytest.approx(-(8 + 16 * 1.9) / 24))


@pytest.mark.parametrize("name", ["named-trips-2.json", "named-trips-1.npz", "named-trips-1.csv"])
def test_feature_names(name):
    found = to.read(STORED / name)
    assert (found.features.tolist(), found.feature_names) == (
        TRIPS.features.tolist(),
        ("=price", "state"),
    )


def test_sparse_features():
    found = to.read(STORED / "sparse-1.json")
    assert found.features.toarray().tolist() == TRIPS.features.reshape(6, 2).tolist()


@pytest.mark.parametrize("suffix", ["json", "csv", "cxt"])
def test_concept_classes(suffix):
    found = to.read(STORED / f"ring-1.{suffix}")
    assert {c: set(found[c]) for c in found} == {c: set(RING[c]) for c in RING}


@pytest.mark.parametrize(
    ("name", "instance"),
    [("lesson", TRIPS), ("budget", TRIPS), ("rtd", RING), ("wsctd", RING), ("jdtd", RING)],
)
def test_results_open_whole_and_still_verify(name, instance):
    path = STORED / f"{name}-1.json"
    result = to.read(path)
    assert json.loads(path.read_text("utf-8")).items() <= result.to_dict().items()
    assert to.verify(instance, result).valid


@pytest.mark.parametrize("name", ["coins-1.json", "coins-1.csv", "joint-1.json"])
def test_learners(name):
    learner = to.read(STORED / name, **({"replacement": True} if name.endswith("csv") else {}))
    assert learner.posterior("H") == {"fair": Fraction(2, 5), "bent": Fraction(3, 5)}


def test_a_matching_learner():
    learner = to.read(STORED / "matching-1.json")
    assert learner.guesses("wxyz") == ["a", "b", "c", "d"]


def test_a_lesson_keeps_its_certificate():
    path = STORED / "certified-lesson-1.json"
    lesson = to.read(path)
    assert json.loads(path.read_text("utf-8")).items() <= lesson.to_dict().items()
    assert to.verify(TRIPS, lesson).proved


@pytest.mark.parametrize(("name", "instance"), [("lesson", TRIPS), ("td", RING)])
def test_the_answer_of_a_changed_model_still_says_so(name, instance):
    result = to.read(STORED / f"changed-{name}-1.json")
    verdict = to.verify(instance, result)
    assert (result.question["changed_model"], verdict.valid, verdict.proved) == (True, True, False)


def test_a_pool():
    pool = to.read(STORED / "fruit-1.csv", label="label")
    assert (pool.X.tolist(), pool.y.tolist()) == (FRUIT.X.tolist(), FRUIT.y.tolist())
    assert (pool.states, pool.feature_names) == (FRUIT.states, FRUIT.feature_names)


@pytest.mark.parametrize("name", ["nearest-neighbor", "max-margin", "estimator"])
def test_a_named_learners_lesson_opens_whole_and_still_verifies(name):
    path = STORED / f"{name}-lesson-1.json"
    lesson = to.read(path)
    assert json.loads(path.read_text("utf-8")).items() <= lesson.to_dict().items()
    assert to.verify(FRUIT, lesson).valid


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_ties_are_equalities_only_where_the_file_says_so(suffix):
    assert to.teach(to.read(STORED / f"tied-3.{suffix}")).states == (0, 1)
    assert not to.read(STORED / f"trips-1.{suffix}").equal_ties


def test_a_lesson_for_one_concept_opens_whole_and_still_verifies():
    path = STORED / "concept-lesson-1.json"
    lesson = to.read(path)
    assert json.loads(path.read_text("utf-8")).items() <= lesson.to_dict().items()
    assert to.verify(RING, lesson).valid


def test_a_found_class_opens_whole_and_still_verifies():
    path = STORED / "found-class-1.json"
    found = to.read(path)
    assert json.loads(path.read_text("utf-8")).items() <= found.to_dict().items()
    assert (found.size, to.verify(found.concepts, found).valid) == (6, True)


@pytest.mark.parametrize("measure", ["std", "xtd"])
def test_the_measures_without_a_free_teacher(measure):
    assert to.verify(RING, to.read(STORED / f"{measure}-1.json")).proved


def test_a_teaching_size():
    result = to.read(STORED / "teaching-size-1.json")
    assert (result.value, result.teacher["even"], len(result.untaught)) == (2.5, ("1", 0), 1)


def test_the_columns_of_the_commands_keep_their_names(cli):
    for line in (STORED / "columns-1.txt").read_text("utf-8").splitlines():
        command, columns = line.split(": ")
        header = cli(*command.split(), "--format", "csv")[1].splitlines()[0]
        assert set(columns.split(",")) <= set(header.split(","))
