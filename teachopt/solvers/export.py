"""LP and MPS files that every reader takes the same way."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import pyomo.environ as pyo
from pyomo.core.base.component import ActiveComponent, ComponentData

from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path, write_text
from teachopt.core.labels import printable
from teachopt.models.legend import meaning_of
from teachopt.models.origin import instance_name
from teachopt.models.parts import Model, sole_objective
from teachopt.solvers.outcome import PYOMO_LOCK

_COMMENT_BYTES = 76
_MOST_PARTS = 6
_ROWS = (pyo.Constraint, pyo.SOSConstraint)
_PREFIXES = {pyo.Var: "v_", pyo.Objective: "goal_"}
# Of the components that can be active, these are written, or (a suffix) do not shape the problem.
_WRITABLE = (pyo.Block, pyo.Constraint, pyo.Objective, pyo.SOSConstraint, pyo.Suffix)


def write_model(model: Model, path: PathLike) -> None:
    """Write a linear Pyomo model as an `.lp` or `.mps` file.

    Names in the file are plain ASCII. Comments at its top say what each one stands for.
    MPS readers disagree about maximization, so there such an objective is negated, with a warning.
    A component that the file cannot hold, such as a logical constraint, is refused.
    """
    suffix = as_path(path).suffix.lower()
    if suffix not in (".lp", ".mps"):
        raise InputError(f"cannot tell the format of {path}; end its name with .lp or .mps")
    objective = sole_objective(model, "write_model")
    _refuse_unwritable(model)
    notes = [f"{model.name}. {model.doc or ''}"]
    with PYOMO_LOCK:
        if suffix == ".mps" and objective.sense == pyo.maximize:
            notes.append("The objective is negated: this file minimizes.")
            warnings.warn(f"{path}: {notes[-1]}", stacklevel=2)
            model = _minimizing(model)
        names = FileNames(model)
        try:
            body = _render(model, suffix, names)
        except OSError as error:
            raise InputError(
                f"cannot write {path}: {error.strerror or error}, in the temporary folder "
                "where the model is first written; TMPDIR names another"
            ) from error
    notes += names.meanings(body)
    mark = "\\" if suffix == ".lp" else "*"
    comments = "".join(f"{mark} {line}\n" for note in notes for line in _wrapped(printable(note)))
    write_text(path, comments + body)


def _refuse_unwritable(model: Model) -> None:
    """Pyomo's writers may skip what they do not know, and so write a different problem."""
    for component in model.component_objects(active=True):
        kind = component.ctype
        if kind in _WRITABLE or not isinstance(component, ActiveComponent):
            continue
        for item in component.values():
            if item.active:
                raise InputError(
                    f"cannot write this model: the file would lose the {kind.__name__} "
                    f"{item.name!r}; transform it to linear constraints, or deactivate it"
                )
    for variable in model.component_data_objects(pyo.Var, active=True):
        if not (variable.fixed or variable.is_integer() or variable.is_continuous()):
            raise InputError(
                f"cannot write this model: the file would lose the domain of {variable.name!r}, "
                "which must range over the reals or the integers"
            )


class FileNames:
    """Safe unique names. Readers choke on long or non-ASCII ones, and on words like `end`.

    A name keeps an index of whole numbers, and otherwise counts its place in the component. It
    follows from the model alone, so a solution file can be read without the model's own file.
    """

    def __init__(self, model: Model) -> None:
        self._names: dict[int, str] = {}
        self._written: dict[str, ComponentData] = {}
        stems: set[str] = set()
        for component in model.component_objects((pyo.Var, pyo.Objective, *_ROWS)):
            plain = re.sub(r"[^A-Za-z0-9]", "", component.local_name)[:24] or "x"
            first = stem = _PREFIXES.get(component.ctype, "") + plain
            while stem in stems:
                stem = f"{first}{len(stems)}" if stem == first else f"{stem}x"
            stems.add(stem)
            for place, (index, item) in enumerate(component.items()):
                self._names[id(item)] = stem + _index_text(index, place)

    def of(self, item: ComponentData) -> str:
        return self._names[id(item)]

    def __call__(self, item: ComponentData) -> str:
        """For Pyomo's writers, which also name rows of their own."""
        name = self._names.get(id(item), f"other__{len(self._written)}")
        self._written[name] = item
        return name

    def meanings(self, body: str) -> Iterator[str]:
        # Pyomo wraps a row's name in marks of its sense.
        written = {name: row for row, name in re.findall(r"\b([cr]_[elu]_(\w+)_)\b", body)}
        for name, item in self._written.items():
            yield f"{written.get(name, name)}: {meaning_of(item) or item.name}"


def _index_text(index: object, place: int) -> str:
    if index is None:
        return ""
    parts = index if isinstance(index, tuple) else (index,)
    is_whole = all(type(part) is int and 0 <= part < 10**12 for part in parts)
    return (
        "".join(f"_{part}" for part in parts)
        if is_whole and 0 < len(parts) <= _MOST_PARTS
        else f"_n{place}"
    )


def problem_name(model: Model) -> str:
    """One plain word, of the instance's name and the model's."""
    words = re.findall(r"[A-Za-z0-9]+", f"{instance_name(model) or ''} {model.name}")
    return "-".join(words)[:_COMMENT_BYTES] or "teachopt"


def _minimizing(model: Model) -> Model:
    copy = model.clone()
    objective = next(copy.component_data_objects(pyo.Objective, active=True))
    objective.set_value(-objective.expr)
    objective.sense = pyo.minimize
    return copy


def _render(model: Model, suffix: str, names: FileNames) -> str:
    options: dict[str, object] = {"labeler": names}
    if suffix == ".mps":
        options["skip_objective_sense"] = True  # glpsol cannot read that section
    # In MPS, an integer is known by a finite bound, or else by markers around its column.
    variables = model.component_data_objects(pyo.Var) if suffix == ".mps" else []
    needs_markers = any(one.is_integer() and one.bounds == (None, None) for one in variables)
    title = problem_name(model)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, f"model{suffix}")
        name, model.name = model.name, title
        try:
            model.write(str(scratch), io_options=options, int_marker=needs_markers)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"cannot write this model: {' '.join(str(error).split())}") from error
        finally:
            model.name = name
        text = scratch.read_text()
    # Pyomo gives an unbounded integer these bounds, with which glpsol finds false optima.
    text = re.sub(r"(?m)^ LI (BOUND \S+) -10E20$", r" MI \1", text)
    text = re.sub(r"(?m)^ UI (BOUND \S+) 10E20$", r" PL \1", text)
    # CBC reads fixed columns unless the NAME line says otherwise.
    return re.sub(r"^NAME .*$", f"NAME {title} FREE", text, count=1, flags=re.MULTILINE)


def _wrapped(text: str) -> Iterator[str]:
    """Short lines, since readers have small buffers even for comments."""
    rest, indent = text.strip().encode(), ""
    while rest:
        line = rest[:_COMMENT_BYTES].decode(errors="ignore")
        yield indent + line
        rest, indent = rest[len(line.encode()) :], "    "
