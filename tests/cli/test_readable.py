"""What is printed can be read: named, in order, short, and in agreement with its numbers."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import teachopt as to

TRIPS = "state,action,chosen,price,[b]min\nwork,bus,1,2,30\nwork,taxi,0,9,25\n"
TRIPS += "airport,bus,0,2,60\nairport,taxi,1,5,20\n"
TOWER = to.families.polygon_tower(4)


def widest(text):
    return max(map(len, text.splitlines()))


@pytest.fixture
def trips(tmp_path):
    (tmp_path / "trips.csv").write_text(TRIPS)
    return tmp_path / "trips.csv"


def test_show_puts_the_choice_before_its_alternatives(cli, trips):
    lines = [line.split() for line in cli("teach", trips, "--show")[1].splitlines()]
    assert ["index", "state", "action", "chosen", "price", "[b]min"] in lines
    assert lines[-2:] == [["1", "airport", "taxi", "yes", "5", "20"], ["bus", "2", "60"]]


def test_many_features_fit_the_page_and_the_csv_has_all(cli, tmp_path):
    rows = np.arange(1, 121).reshape(2, 60) / 7
    to.write(to.adapters.from_classifier(["=a", "b"], rows), tmp_path / "a.npz")
    out = cli("teach", tmp_path / "a.npz", "--show")[1].partition("\n\n")[2]
    assert (widest(out) <= 100, "x1 = 0.142857," in out, "20 more" in out) == (True, True, True)
    out = cli("teach", tmp_path / "a.npz", "--show", "--format", "csv")[1]
    _, *lines = csv.reader(io.StringIO(out))
    assert ([list(map(float, line[3:])) for line in lines], lines[0][2]) == (rows.tolist(), "'=a")


@pytest.mark.parametrize("flags", ["--format json", "tower:5 --format csv"])
def test_show_refuses_what_it_cannot_print(cli, flags):
    code, out, err = cli("teach", "tower:4", "--show", *flags.split())
    assert (code, out, "--show" in err) == (2, "", True)


def test_reasons_name_their_states_and_weights(cli, trips):
    out = cli("teach", trips, "--explain")[1]
    assert re.search(r"State 'work'.*?errs in: state 'work'\n.*?price = \S+, \[b]min = ", out, re.S)
    (document,) = json.loads(cli("teach", trips, "--explain", "--format", "json")[1])
    keys = ["index", "label", "weights", "errs_in", "necessary", "replacements"]
    assert list(document["reasons"][0]) == keys


def test_episodes_are_printed_as_walked(cli):
    lesson = to.teach(TOWER, episodes=[[2, 0, 2, 1]])
    assert (lesson.states, lesson.question["episodes"]) == ((0, 1, 2), ((2, 0, 1),))
    assert re.findall(r"(\d) ->", str(lesson)) == ["4", "2", "3"]
    assert "Lesson of 1 episode with 3 states" in str(lesson)
    out = cli("teach", "tower:4", "--episodes", "2,0,1", "--shown", "0")[1]
    assert "Episode 0 walks 4, (index 0, shown before), 3" in out


def test_a_lesson_with_sorted_episodes_answers_the_same_question():
    lesson = to.teach(TOWER, episodes=[[2, 0, 1]])
    older = replace(lesson, question={**lesson.question, "episodes": ((0, 1, 2),)})
    assert to.verify(TOWER, older, episodes=[[2, 0, 1]]).proved


def test_long_lists_are_cut_in_text_only(cli):
    # The states above 30 divide no other.
    out = cli("teach", "tower:60")[1]
    assert out.endswith("... and 10 more; --show lists all\n")
    assert cli("teach", "tower:60", "--show")[1].count("yes") == 30
    assert len(json.loads(cli("teach", "tower:60", "--format", "json")[1])[0]["states"]) == 30
    assert "... and 12 more" in cli("dimension", "powerset:5", "--measure", "td")[1]


@pytest.mark.parametrize(
    "source", ["warmuth", "singletons:1", "singletons:2", "powerset:1", "thresholds:3", "coins:2"]
)
def test_a_profile_fits_and_agrees_in_number(cli, source):
    assert widest(cli("dimension", source)[1]) <= 100
    documents = json.loads(cli("dimension", source, "--format", "json")[1])
    summaries = " | ".join(document["evidence"]["summary"] for document in documents)
    assert re.findall(r"\b1 (?:examples|concepts|witnesses|pairs|elements)", summaries) == []


def test_a_profile_by_two_solvers_fits(cli):
    out = cli("dimension", "powerset:2", "--solver", "highs", "--solver", "appsi_highs")[1]
    assert (widest(out) <= 100, len(out.splitlines())) == (True, 33)
