import pytest

import teachopt as to
from teachopt.api.modelling import FORMULATIONS
from teachopt.registry import MEASURES
from tests import concept_oracle as oracle
from tests.readers import optimum

CLASS = to.ConceptClass({"=a": "x", "b\nb": "y", "丙": "xy", "end": "yz", "e": "xyz", "f": "z"})
ANTICHAIN = to.ConceptClass(["xy", "yz", "zx", "w"])


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    ("concepts", "formulation", "options", "measure"),
    [
        (CLASS, "teaching-set", {}, "td"),
        (ANTICHAIN, "teaching-set", {"positive": True}, "td+"),
        (CLASS, "preference-order", {}, "rtd"),
        (CLASS, "preference-order", {"positive": True}, "rtd+"),
        (CLASS, "non-clashing", {}, "nctd"),
        (CLASS, "non-clashing", {"positive": True}, "nctd+"),
        (to.ConceptClass(["x"]), "non-clashing", {"empty_witness": False}, "nctd"),
        (CLASS, "saturating-matching", {}, "lbtd"),
        (CLASS, "saturating-matching", {"positive": True, "empty_witness": False}, "lbtd+"),
        (to.families.coins(7), "saturating-matching", {"multisets": True}, "lbtd++"),
    ],
)
def test_an_exported_models_optimum_is_the_measure(
    tmp_path, solver, suffix, concepts, formulation, options, measure
):
    path = tmp_path / f"model.{suffix}"
    to.write_model(to.build_model(concepts, formulation, **options), path)
    expected = oracle.value(concepts, measure, options.get("empty_witness", True))
    assert optimum(path, solver) == pytest.approx(expected)


def test_shattered_set(tmp_path, solver):
    to.write_model(to.build_model(to.families.warmuth(), "shattered-set"), tmp_path / "vc.lp")
    assert optimum(tmp_path / "vc.lp", solver) == pytest.approx(2)


@pytest.mark.parametrize(("among", "size"), [(None, 4), (["{1}", "{2}"], 2)])
def test_one_concepts_teaching_set(tmp_path, among, size):
    concepts = to.families.singletons(4, empty=True)
    model = to.build_model(concepts, "teaching-set", concept="{}", among=among)
    to.write_model(model, tmp_path / "one.lp")
    assert optimum(tmp_path / "one.lp", "highs") == size
    assert "rule out '{2}'" in (tmp_path / "one.lp").read_text()


def test_a_formulation_takes_its_own_kind_of_instance():
    with pytest.raises(to.InputError, match="takes a LinearInstance"):
        to.build_model(CLASS, "set-cover")


@pytest.mark.parametrize("measure", [name for name in MEASURES if MEASURES[name].formulation])
def test_a_measure_names_the_formulation_that_has_its_value(measure):
    concepts, formulation = to.families.random_class(6, 5, seed=1), MEASURES[measure].formulation
    examples = {"positive": measure.endswith("+"), "multisets": measure.endswith("++")}
    options = {key: examples[key] for key in FORMULATIONS[formulation].options if key in examples}
    solution = to.solve_model(to.build_model(concepts, formulation, **options))
    assert solution.answer.value == to.dimension(concepts, measure).value
