"""Saved JSON: what an edited file is told, and the shapes of earlier releases."""

import json
from pathlib import Path

import pytest

import teachopt as to

STORED = Path(__file__).parents[1] / "compatibility" / "stored"


def read(tmp_path, document):
    (tmp_path / "a.json").write_text(json.dumps(document))
    return to.read(tmp_path / "a.json")


def stored(name):
    return json.loads((STORED / f"{name}-1.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("lesson", {"states": [0, "1"]}, "'states[1]': expected a whole number, got text"),
        ("lesson", {"size": 2.0}, "expected a whole number, got a number with a decimal point"),
        ("lesson", {"cost": None}, "'cost': expected a number, got null"),
        ("lesson", {"cost": float("inf")}, "'cost': expected a finite number"),
        ("lesson", {"cost": 10**400}, "within the range of a float"),
        ("lesson", {"curve": [10**400]}, "'curve[0]'"),
        ("lesson", {"cost": "\ud800"}, "not valid Unicode"),
        ("lesson", {"size": 3}, "'size' disagrees with the other keys: it is 3, and they give 2"),
        ("lesson", {"stats": {"rays": -1}}, "'stats.rays': expected a whole number >= 0"),
        ("lesson", {"dropped": {"states": []}}, "'dropped' lacks 'labels'"),
        ("lesson", {"question": {"budgt": 1}}, "did you mean 'budget'"),
        ("lesson", {"rays": [[1, 2], {"columns": [], "values": []}]}, "must list 2 numbers"),
        ("max-margin-lesson", {"agreement": None}, "'agreement' must be a number"),
        ("rtd", {"exact_bounds": ["1", "2"]}, "'lower_bound' disagrees"),
        ("rtd", {"exact_bounds": ["2", "2/0"]}, "'exact_bounds' must hold text such as"),
        ("rtd", {"teacher": {"a": "w"}}, "the witness of 'a' must be a list"),
        ("rtd", {"evidence": {"kind": "", "summary": "", "pair": []}}, "did you mean 'pairs'"),
        ("found-class", {"size": 5}, "'size' disagrees"),
        ("trips", {"mdp": {}}, "'mdp' lacks 'shape'"),
        ("coins", {"size_prior": [10**400]}, "too large"),
        ("matching", {"members": [["w"]]}, "'members' has 1 row for 4 concepts"),
    ],
)
def test_an_edit_gets_one_line_with_the_file_and_the_cause(tmp_path, name, edit, message):
    with pytest.raises(to.InputError) as caught:
        read(tmp_path, stored(name) | edit)
    (line,) = str(caught.value).splitlines()
    assert "a.json: " in line
    assert message in line


def test_a_large_cost_stays_exact(tmp_path):
    assert read(tmp_path, stored("lesson") | {"cost": 10**30 + 1}).cost == 10**30 + 1


def test_the_first_releases_stages_list_the_concepts_that_they_count(tmp_path):
    concepts = to.ConceptClass({"none": [], 1: ["x"], (2, "b"): ["y"], "3": ["z"]})
    document = to.dimension(concepts, "btd").to_dict()
    document["evidence"].update(
        summary="1 concepts still have a rival after every stage up to size 1",
        concepts=["none", 1, [2, "b"], "3"],
    )
    result = read(tmp_path, document)
    assert result.evidence.concepts == ("none",)
    assert to.verify(concepts, result).proved
