"""Every public name, argument, flag and JSON key, a line each.

After adding one, record it with `python -m tests.compatibility.surface`.
"""

import inspect
import json
import tempfile
from pathlib import Path

import teachopt as to
from teachopt.api.modelling import FORMULATIONS
from teachopt.cli import teachopt as command_line
from teachopt.families.table import FAMILIES, usage
from teachopt.registry import MEASURES

SNAPSHOT = Path(__file__).with_name("surface.txt")
_NOT_BUILT_BY_USERS = Exception, str, to.Lesson, to.Dimension
# Their keys are the user's labels, or stages of the work.
_FREE_KEYS = {"teacher", "untaught", "labels", "seconds", "concepts", "chosen"}


def arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if argument.kind is argument.KEYWORD_ONLY else f"place {place}"
        default = "" if argument.default is argument.empty else f" = {argument.default!r}"
        if not argument.name.startswith("_") and argument.name != "self":
            yield f"{name}({argument.name}{default}) {where}"


def members(name, kind):
    fields = [field for base in kind.__mro__ for field in inspect.get_annotations(base)]
    inherited = (
        {*dir(str), *dir(Exception), "name", "value"} if issubclass(kind, Exception | str) else ()
    )
    for member in {*dir(kind), *fields}.difference(inherited):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if callable(method := getattr(kind, member, None)):
                yield from arguments(f"{name}.{member}", method)


def names(module):
    for short in module.__all__:
        name, value = f"{module.__name__}.{short}", getattr(module, short)
        yield name
        if inspect.ismodule(value):
            yield from names(value)
            continue
        if inspect.isclass(value):
            yield from members(name, value)
        if not (inspect.isclass(value) and issubclass(value, _NOT_BUILT_BY_USERS)):
            yield from arguments(name, value)


def flags():
    for name, command in command_line.commands.items():
        for option in command.params:
            yield from (f"$ {name} {flag}" for flag in option.opts + option.secondary_opts)
    yield from (f"family {usage(name)}" for name in FAMILIES)
    yield from (f"measure {name}" for name in MEASURES)
    yield from (f"formulation {name}" for name in FORMULATIONS)


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"json {path}.{key}"
            if key not in _FREE_KEYS:
                yield from keys(f"{path}.{key}", inner)


def results():
    tower, maze, coins = to.families.polygon_tower(4), to.families.maze(3), to.families.coins(3)
    lesson = to.teach(tower, costs=[1, 2, 3], shown=[0], targets=[1], on_conflict="drop")
    learner = to.WSCLearner([[1, 2], [2, 1]], replacement=True, size_prior=[0.5, 0.5])
    worst = to.worst_case(maze, [0])
    pool = to.Pool([[0], [1], [5]], list("aab"))
    return [
        to.teach(pool, learner="nearest-neighbor", accuracy=0.5, per_class=(1, 2)),
        to.teach(pool, learner="max-margin", budget=2, forbidden=[0]),
        *(lesson, lesson.dropped, to.teach(tower, budget=1), to.teach(tower, method="random")),
        *(to.explain(tower, to.teach(tower))[0], to.extreme_rays([[1]]), to.verify(tower, [0])),
        to.teach(tower).certificate,
        *(worst, worst.learner, to.realizable_part(tower), learner, learner.trace([0])[0]),
        *(to.dimension(coins, measure) for measure in ("jdtd++", "wsctd++", "lbtd++")),
        to.collusion_free(to.ConceptClass([{1}, {1}]), {0: [1], 1: [1]}),
        *(to.dimension(coins, "lbtd").evidence, maze.mdp),
        to.JointDistribution.from_class(to.families.powerset(1)),
        to.solve_model(to.build_model(tower, "set-cover")),
        to.teach_concept(coins, coins.concepts[0], lost=2, flipped=1),
        to.teach_concept(coins, coins.concepts[0], noise=0.5, error=0.5, prior=[1, 2, 3]),
        to.teach(to.LinearInstance([[[1], [0]]], [[True, True]], equal_ties=True)),
        to.find_class(2, at_most={"td": 1}),
    ]


def documents():
    for result in results():
        name = type(result).__name__
        yield from members(f"result {name}", type(result))
        if hasattr(result, "to_dict"):
            yield from keys(name, result.to_dict())
    with tempfile.TemporaryDirectory() as folder:
        for instance in (to.families.maze(3), to.families.warmuth()):
            to.write(instance, path := Path(folder, "instance.json"))
            yield from keys(type(instance).__name__, json.loads(path.read_text("utf-8")))


def surface():
    return {*names(to), *flags(), *documents()}


def recorded():
    return set(SNAPSHOT.read_text("utf-8").splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(recorded() | surface())), "utf-8")
