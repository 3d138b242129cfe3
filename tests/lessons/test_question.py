"""One table refuses the keywords that do not combine, whichever function is given them."""

import json

import pyomo.environ as pyo
import pytest

import teachopt as to

TOWER = to.families.polygon_tower(4)
LINE = to.Pool([[0], [1], [7], [9]], list("aabb"))


def refusal(function, *arguments, **keywords):
    with pytest.raises(to.InputError) as caught:
        function(*arguments, **keywords)
    return str(caught.value)


@pytest.mark.parametrize(
    ("instance", "learner", "formulation", "asked"),
    [
        (LINE, "nearest-neighbor", "nearest-neighbor", {"budget": 2, "accuracy": 0.5}),
        (TOWER, "max-margin", "margin-cover", {"budget": 2, "accuracy": 0.5}),
        (TOWER, None, "set-cover", {"costs": [1, 1]}),
        (TOWER, None, "cover-prices", {"episodes": [[]]}),
        (TOWER, None, "hitting-set", {"targets": [3]}),
        (TOWER, None, "budget-cover", {"budget": -1}),
    ],
)
def test_every_function_refuses_alike(instance, learner, formulation, asked):
    message = refusal(to.teach, instance, learner=learner, **asked)
    assert refusal(to.verify, instance, [0], learner=learner, **asked) == message
    assert refusal(to.build_model, instance, formulation, **asked) == message


def test_a_lesson_remembers_only_what_was_asked():
    lesson = to.teach(TOWER, forbidden=[0], shown=[], constraints=lambda _: None)
    assert dict(lesson.question) == {"tolerance": None, "forbidden": (0,), "constraints": True}
    named = to.teach(LINE, learner="nearest-neighbor", per_class=[1, None])
    assert dict(named.question) == {"learner": "nearest-neighbor", "per_class": (1, None)}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"accuracy": 0.5}, "accuracy needs a learner"),
        ({"budget": 1, "episodes": [[0]]}, "does not combine"),
        ({"method": "all"}, "key of the question"),
        ({"constraints": 1}, "true or false"),
    ],
)
def test_a_saved_question_is_held_to_the_same_table(tmp_path, edit, message):
    path = tmp_path / "lesson.json"
    to.write(to.teach(TOWER), path)
    document = json.loads(path.read_text())
    path.write_text(json.dumps({**document, "question": edit}))
    assert message in refusal(to.read, path)


def test_the_user_may_take_the_names_of_our_components():
    def add(model):
        for name in ("rows", "budget", "missed", "survives", "objective"):
            model.add_component(name, pyo.Constraint(expr=model.show[0] == 1))

    assert to.teach(TOWER, budget=1, constraints=add).states == (0,)


def test_constraints_that_are_false_as_a_value_still_hold():
    class Rules(list):
        def __call__(self, model):
            return model.show[0] == 1

    assert 0 in to.teach(TOWER, constraints=Rules()).states
