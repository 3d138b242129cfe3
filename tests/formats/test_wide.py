"""Wide tables: which columns are actions and features, and how the choice is given."""

import warnings

import numpy as np
import pandas as pd
import pytest

import teachopt as to


def read(headers, choices, **options):
    """Each cell holds its column's number."""
    table = {name: [place] * len(choices) for place, name in enumerate(headers.split(), 1)}
    return to.adapters.from_choices(
        {"choice": choices, **table}, chosen="choice", wide=True, **options
    )


def layout(instance):
    return list(map(str, instance.actions)), instance.features[0].tolist()


BOTH = ["bus", "car"]
TWO_BY_TWO = (BOTH, [[1, 3], [2, 4]])


@pytest.mark.parametrize(
    ("headers", "choices", "options", "expected"),
    [
        ("c_bus c_car t_bus t_car sidecar", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t.bus t.car", BOTH, {}, TWO_BY_TWO),
        ("cBus cCar tBus tCar", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t_bus t_car", ["bus"], {}, TWO_BY_TWO),
        ("c_bus c_car c_toll_bus c_toll_car", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t_bus t_car c_limit t_limit", BOTH, {"actions": BOTH}, TWO_BY_TWO),
        ("BUS_c CAR_c BUS_t CAR_t", [1, 2], {"actions": {1: "bus", 2: "car"}}, TWO_BY_TWO),
        ("BUS_c CAR_c BUS_t CAR_t", [1.0, 2.0], {"actions": {"1": "bus", 2: "car"}}, TWO_BY_TWO),
        ("time1 time2 timestamp", [1], {}, (["1", "2"], [[1], [2]])),
        ("p_1 p_2", ["1.0", "2,00"], {}, (["1", "2"], [[1], [2]])),
        ("p_1.0 p_2.0", [1.0, 2.0], {}, (["1.0", "2.0"], [[1], [2]])),
        ("p_1 p_2 p_11", [1, 2], {}, (["1", "2", "11"], [[1], [2], [3]])),
        ("p1 p2 p11", [1, 2], {"actions": [1, 2, 11]}, (["1", "2", "11"], [[1], [2], [3]])),
        ("p_a p_b area", ["a", "b"], {}, (["a", "b"], [[1], [2]])),
        ("c_bus c_minibus", ["bus"], {}, (["bus", "minibus"], [[1], [2]])),
        ("c_bus c_car c_foot park_car", BOTH, {}, ([*BOTH, "foot"], [[1, 0], [2, 4], [3, 0]])),
        ("c_bus c_car c_foot rain_foot", BOTH, {}, ([*BOTH, "foot"], [[1, 0], [2, 0], [3, 4]])),
    ],
)
def test_layouts(headers, choices, options, expected):
    with warnings.catch_warnings(action="error"):
        assert layout(read(headers, choices, **options)) == expected


def test_an_action_without_evidence_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="'c_limit' is ignored.*--actions"):
        assert layout(read("c_bus c_car t_bus t_car c_limit", BOTH)) == TWO_BY_TWO
    named = read("c_bus c_car t_bus t_car c_foot", BOTH, actions=["foot", *BOTH])
    assert layout(named) == (["foot", *BOTH], [[5, 0], [1, 3], [2, 4]])


@pytest.mark.parametrize(
    ("headers", "choices", "options", "message"),
    [
        ("p1 p2 p3 p11 p12", [1, 2], {}, "'p11', 'p12' can be split two ways"),
        ("c_bus c_rail c_light_rail", ["bus", "rail"], {}, "'c_light_rail' can be split two ways"),
        ("c_bus c_car bus_t car_t", BOTH, {}, "first or last"),
        ("p_1 p_2 wave1", [1, 2], {}, "'wave1' could be a feature"),
        ("c_bus c_car t_bus t_car c_limit", BOTH, {"features": ["c"]}, "'c_limit' could be about"),
        ("pA pB area", ["A"], {}, "only 'a' was chosen"),
        ("p1 p2", ["choice1"], {}, "--actions choice1=NAME"),
        ("p1 p2", [1, 0], {"actions": [1, 2]}, "row 1, column 'choice': 0 is not among"),
        ("p1 p2", [1], {"actions": [1, 2, 3]}, "the action 3 has no feature column"),
        ("p1 p2", [1], {"actions": "12"}, "actions must list"),
        ("p1 p2", [1], {"missing": "false"}, "can only be 'drop'"),
    ],
)
def test_refusals(headers, choices, options, message):
    with pytest.raises(to.InputError, match=message):
        read(headers, choices, **options)


@pytest.mark.parametrize("pattern", ["took_{}", "{}.took", "took{}"])
def test_one_hot_choices(pattern):
    marks = {pattern.format(1): [1, 0, 1], pattern.format(2): [0, 1, 1], pattern.format(3): [0] * 3}
    table = {**marks, "p_1": [1] * 3, "p_2": [2] * 3, "p_3": [3] * 3}
    instance = to.adapters.from_choices(table, chosen="took", wide=True)
    assert (instance.actions, instance.feature_names) == ((1, 2, 3), ("p",))
    assert instance.policy.tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0]]


def test_a_survey_with_coded_choices(cli, tmp_path):
    """Laid out as Swissmetro is: tabs, availability, a feature that one action lacks, and a 0."""
    rows = [
        "ID TASK AGE TRAIN_AV CAR_AV TRAIN_TT TRAIN_HE CAR_TT CHOICE",
        "7 1 3 1 1 50 30 60 1",
        "7 2 3 1 1 50 30 20 0",
        "7 3 3 1 0 40 60 0 1",
        "8 1 2 1 1 90 30 20 3",
    ]
    (path := tmp_path / "survey.dat").write_text("\n".join(rows).replace(" ", "\t"))
    flags = ["--wide", "--chosen=CHOICE", "--actions=1=TRAIN,3=CAR", "--available=AV"]
    flags += ["--state", "ID,TASK"]
    code, _, err = cli("teach", path, *flags)
    assert (code, "line 3, column 'CHOICE'" in err, "--missing drop" in err) == (2, True, True)
    code, _, err = cli("teach", path, *flags, "--missing", "drop")
    assert code == 0
    assert "actions 'TRAIN', 'CAR'; features 'TT', 'HE'; ignored columns 'AGE'" in err
    assert "left out 1 row" in err
    options = {"chosen": "CHOICE", "available": "AV", "state": ["ID", "TASK"], "missing": "drop"}
    with pytest.warns(UserWarning, match="left out 1 row"):
        found = to.read(path, wide=True, actions={1: "TRAIN", 3: "CAR"}, **options)
    assert (found.states, found.policy.tolist()) == (((7, 1), (7, 3), (8, 1)), [0, 0, 1])
    assert found.features.tolist() == [[[50, 30], [60, 0]], [[40, 60], [0, 0]], [[90, 30], [20, 0]]]


@pytest.mark.parametrize("repeats", [1, 12_000])
def test_a_long_table_with_a_state_in_two_columns(tmp_path, repeats):
    rows = [
        (p, t, a, a == "a", t + len(a)) for p in range(repeats) for t in (1, 2) for a in ("a", "bb")
    ]
    pd.DataFrame(rows, columns=["who", "task", "action", "chosen", "x"]).to_csv(tmp_path / "a.csv")
    for state in ("who,task", ["who", "task"]):
        instance = to.read(tmp_path / "a.csv", state=state)
        assert (instance.states[:2], instance.feature_names) == (((0, 1), (0, 2)), ("x",))
    with pytest.raises(to.InputError, match="no column 'tusk'"):
        to.read(tmp_path / "a.csv", state="who,tusk")


ACTIONS = [
    [str(number) for number in range(1, 14)],
    ["bus", "minibus", "rail", "light_rail", "car", "car 2", "Fähre"],
    list("ABCD"),
]
FEATURES = ["cost", "time", "x1", "x2", "wait time", "in.vehicle", "CO2", "größe"]
EXTRAS = ["timestamp", "cost_limit", "id", "income", "area", "sidecar", "wave", "time of day"]


def random_table(random):
    names = ACTIONS[random.integers(len(ACTIONS))]
    actions = names[: random.integers(2, len(names) + 1)]
    # Beside one feature, a column such as `cost_limit` is as good an action as any.
    features = random.choice(FEATURES, random.integers(2, 5), replace=False).tolist()
    joint = random.choice([".", "_", " ", "-", ""])
    pattern = random.choice(["{0}{1}{2}", "{2}{1}{0}"])
    values = random.integers(1, 99, (6, len(actions), len(features)))
    policy = random.integers(len(actions), size=6)
    table = {"choice": [actions[action] for action in policy]}
    for a, f in np.ndindex(values.shape[1:]):
        table[pattern.format(features[f], joint, actions[a])] = values[:, a, f]
    table |= dict.fromkeys(random.choice(EXTRAS, random.integers(4), replace=False), range(6))
    frame = pd.DataFrame(table)
    return frame[random.permutation(frame.columns)], actions, features, values, policy


@pytest.mark.filterwarnings("ignore:the column")
@pytest.mark.parametrize("is_told", [False, True])
def test_a_random_table_reads_right_or_is_refused(tmp_path, is_told):
    random, refused = np.random.default_rng(0), 0
    for _ in range(400):
        frame, actions, features, values, policy = random_table(random)
        frame.to_csv(tmp_path / "a.csv", index=False)
        told = {"actions": actions, "features": features} if is_told else {}
        try:
            found = to.read(tmp_path / "a.csv", wide=True, chosen="choice", **told)
        except to.InputError:
            refused += 1
            continue
        own = [str(action).casefold() for action in found.actions]
        assert sorted(own) == sorted(action.casefold() for action in actions), list(frame)
        assert sorted(found.feature_names) == sorted(features), list(frame)
        rows = [own.index(action.casefold()) for action in actions]
        columns = [found.feature_names.index(feature) for feature in features]
        assert np.array_equal(found.features[:, rows][:, :, columns], values)
        assert np.array_equal(found.policy, np.array(rows)[policy])
    assert refused <= (0 if is_told else 120)


@pytest.mark.parametrize(
    ("headers", "choices", "options", "message"),
    [
        ("price1 price2 age21", [1, 2], {}, "'age21' could be a feature 'age2'"),
        ("price1 price2 income2021", [1, 2], {"actions": [1, 2]}, "'income2021' could be"),
        ("c_bus car_c t_bus t_car", BOTH, {}, "'c_bus' and 'car_c' join"),
        ("bus_c c_car bus_t car_t", BOTH, {"features": ["c", "t"]}, "'bus_c' and 'c_car' join"),
        ("c_bus c_car time_bus timecar", BOTH, {}, "'time_bus' and 'timecar' join"),
        ("c_bus c_car t_bus t.car", BOTH, {}, "'t_bus' and 't.car' join"),
        ("c_bus c_car", [*BOTH, "bus."], {}, "'bus.' has no feature column"),
        ("c_bus c_car", [*BOTH, "none"], {"missing": "drop"}, "list the others with actions="),
    ],
)
def test_a_column_that_may_be_misplaced_is_refused(headers, choices, options, message):
    with pytest.raises(to.InputError, match=message):
        read(headers, choices, **options)


def test_a_numbered_column_of_one_action_is_named():
    with pytest.warns(UserWarning, match="'co2' is read as a feature 'co'"):
        assert layout(read("p1 p2 co2", [1, 2]))[1] == [[1, 0], [2, 3]]
    with pytest.warns(UserWarning, match="'x21'"):
        assert layout(read("x11 x12 x21", [1, 2]))[1] == [[1, 3], [2, 0]]


def test_a_copy_of_the_choice_is_no_feature():
    assert layout(read("c_bus c_car t_bus t_car choice_bus choice_car", BOTH)) == TWO_BY_TWO
