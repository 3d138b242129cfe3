"""Wide tables: which columns are actions and features, and how the choice is given."""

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


ON_FOOT = [*BOTH, "foot"]
NUMBERED = (["1", "2"], [[1], [2]])


@pytest.mark.parametrize(
    ("headers", "choices", "options", "expected"),
    [
        ("c_bus c_car t_bus t_car sidecar", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t.bus t.car", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car bus_t car_t", BOTH, {}, TWO_BY_TWO),
        ("c_bus car_c T_bus tcar", BOTH, {}, TWO_BY_TWO),
        ("cBus cCar tBus tCar", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t_bus t_car", ["bus"], {"actions": BOTH}, TWO_BY_TWO),
        ("c_bus c_car c_toll_bus c_toll_car", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t_bus t_car choice_bus choice_car", BOTH, {}, TWO_BY_TWO),
        ("c_bus c_car t_bus t_car c_limit t_limit", BOTH, {"actions": BOTH}, TWO_BY_TWO),
        ("BUS_c CAR_c BUS_t CAR_t", [1, 2], {"actions": {1: "bus", 2: "car"}}, TWO_BY_TWO),
        ("BUS_c CAR_c BUS_t CAR_t", [1.0, 2.0], {"actions": {"1": "bus", 2: "car"}}, TWO_BY_TWO),
        ("time1 time2 timestamp", [1, 2], {}, NUMBERED),
        ("p_1 p_2", ["1.0", "2,00"], {}, NUMBERED),
        ("p1 p2 co2", [1, 2], {"features": ["p"]}, NUMBERED),
        ("p_1.0 p_2.0", [1.0, 2.0], {}, (["1.0", "2.0"], [[1], [2]])),
        ("p1 p2 p11", [1, 2], {"actions": [1, 2, 11]}, (["1", "2", "11"], [[1], [2], [3]])),
        ("p_a p_b area", ["a", "b"], {}, (["a", "b"], [[1], [2]])),
        ("c_bus c_minibus", ["bus", "minibus"], {}, (["bus", "minibus"], [[1], [2]])),
        (
            "c_bus c_car c_foot park_car",
            BOTH,
            {"actions": ON_FOOT, "features": ["c", "park"]},
            (ON_FOOT, [[1, 0], [2, 4], [3, 0]]),
        ),
    ],
)
def test_layouts(headers, choices, options, expected):
    assert layout(read(headers, choices, **options)) == expected


@pytest.mark.parametrize(
    ("headers", "choices", "options", "message"),
    [
        ("c_bus c_car c_foot", BOTH, {}, "'c_foot' could be about an action.*--actions"),
        ("c_bus c_car t_bus t_car c_limit", BOTH, {"features": ["c"]}, "'c_limit' could be about"),
        ("p1 p2 p11", [1, 2], {}, "'p11' could be about"),
        ("c_bus c_rail c_light_rail", ["bus", "rail"], {}, "'c_light_rail' could be about"),
        ("p_1 p_2 wave1", [1, 2], {}, "leaves over 'wave1'.*--features"),
        ("p1 p2 co2", [1, 2], {"actions": [1, 2]}, "leaves over 'co2'"),
        ("p1 p2 age21", [1, 2], {}, "leaves over 'age21'"),
        ("c_bus c_car t_bus_min t_car_min", BOTH, {}, "leaves over 't_bus_min', 't_car_min'"),
        ("fare_bus fares_car t_bus t_car", BOTH, {}, "leaves over 'fare_bus', 'fares_car'"),
        ("p1 p2 p11 p12", [1, 2], {"actions": [1, 2]}, "'p11', 'p12' could hold ids, or belong"),
        ("c_bus c_car id_bus id_car", BOTH, {}, "'id_bus', 'id_car' could hold ids, or belong"),
        ("c_bus c.bus c_car", BOTH, {}, "'c' appears twice"),
        ("pA pB area", ["A"], {}, "only 'A' was chosen"),
        ("p1 p2", ["choice1"], {}, "--actions choice1=NAME"),
        ("p1 p2", [1, 0], {"actions": [1, 2]}, "row 1, column 'choice': '0' is not among"),
        ("p1 p2", [1], {"actions": [1, 2, 3]}, "the action 3 has no feature column"),
        ("c_bus c_car", [*BOTH, "none"], {"missing": "drop"}, "list the others with actions="),
        ("p1 p2", [1], {"actions": "12"}, "actions must list"),
        ("p1 p2", [1], {"missing": "false"}, "can only be 'drop'"),
    ],
)
def test_refusals(headers, choices, options, message):
    with pytest.raises(to.InputError, match=message):
        read(headers, choices, **options)


def test_availability_is_no_silent_feature():
    table = {"chosen": BOTH, "p_bus": [1, 2], "p_car": [3, 4], "AV_bus": [1, 0], "AV_car": [1, 1]}
    with pytest.raises(to.InputError, match=r"'AV'.*--available"):
        to.adapters.from_choices(table, wide=True)
    found = to.adapters.from_choices(table, wide=True, available="av")
    assert (found.available.tolist(), found.feature_names) == ([[1, 1], [0, 1]], ("p",))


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
    flags += ["--state", "ID,TASK", "--features", "TT,HE"]
    code, _, err = cli("teach", path, *flags)
    assert (code, "line 3, column 'CHOICE'" in err, "--missing drop" in err) == (2, True, True)
    code, _, err = cli("teach", path, *flags, "--missing", "drop")
    assert code == 0
    assert "actions 'TRAIN', 'CAR'; features 'TT', 'HE'; ignored columns 'AGE'" in err
    assert "left out 1 row" in err
    options = {"chosen": "CHOICE", "available": "AV", "state": ["ID", "TASK"], "missing": "drop"}
    with pytest.warns(UserWarning, match="left out 1 row"):
        found = to.read(
            path, wide=True, actions={1: "TRAIN", 3: "CAR"}, features=["TT", "HE"], **options
        )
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
    features = random.choice(FEATURES, random.integers(1, 5), replace=False).tolist()
    joint = random.choice([".", "_", " ", "-", ""])
    pattern = random.choice(["{0}{1}{2}", "{2}{1}{0}"])
    values = random.integers(1, 99, (30, len(actions), len(features)))
    policy = random.integers(len(actions), size=30)
    table = {"choice": [actions[action] for action in policy]}
    for a, f in np.ndindex(values.shape[1:]):
        table[pattern.format(features[f], joint, actions[a])] = values[:, a, f]
    table |= dict.fromkeys(random.choice(EXTRAS, random.integers(4), replace=False), range(30))
    frame = pd.DataFrame(table)
    return frame[random.permutation(frame.columns)], actions, features, values, policy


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
