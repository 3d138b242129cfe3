"""`read` and `write`, which choose a format by the file's name and contents."""

from collections.abc import Callable, Sequence
from typing import Any

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path, replacing, without_gzip, write_text
from teachopt.formats.concept_json import CLASS_VERSION, class_document, class_from, dimension_from
from teachopt.formats.contents import ZIP_MARK, decode, naming, read_bytes
from teachopt.formats.cxt import cxt_text, looks_like_cxt, read_cxt
from teachopt.formats.documents import Document, json_text, kind_of, looks_like_json, parse_json
from teachopt.formats.learner_json import (
    LEARNER_KINDS,
    ground_table_text,
    read_ground_table,
    wsc_from,
)
from teachopt.formats.linear_json import (
    INSTANCE_VERSION,
    instance_document,
    instance_from,
    lesson_from,
)
from teachopt.formats.npz import read_npz, write_npz
from teachopt.formats.svmlight import looks_like_svmlight, read_svmlight
from teachopt.formats.tables.choices import choices_text, looks_like_choices, read_choices
from teachopt.formats.tables.concept_tables import concept_table_text, read_concept_table
from teachopt.formats.tables.large_tables import read_quickly
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import Table, parse_table
from teachopt.formats.tables.workbook import looks_like_workbook, read_sheet
from teachopt.probabilistic.distributions.base import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.linear_instance import LinearInstance
from teachopt.results.dimension import DIMENSION_VERSION, Dimension
from teachopt.results.lesson import LESSON_VERSION, Lesson


def _result_text(result: Any) -> str:
    return json_text(result.to_dict())


_KINDS: dict[str, tuple[int, Callable[[Document, str], Any]]] = {
    "linear-instance": (INSTANCE_VERSION, instance_from),
    "lesson": (LESSON_VERSION, lesson_from),
    "concept-class": (CLASS_VERSION, class_from),
    "dimension": (DIMENSION_VERSION, dimension_from),
    **{kind: (LEARNER_VERSION, reader) for kind, reader in LEARNER_KINDS.items()},
}
_VERSIONS = {kind: version for kind, (version, _) in _KINDS.items()}
_TEXT_WRITERS: dict[type, dict[str, Callable[[Any], str]]] = {
    LinearInstance: {
        ".json": lambda instance: json_text(instance_document(instance)),
        ".csv": choices_text,
    },
    ConceptClass: {
        ".json": lambda concepts: json_text(class_document(concepts)),
        ".csv": concept_table_text,
        ".cxt": cxt_text,
    },
    WSCLearner: {".json": _result_text, ".csv": ground_table_text},
    ProbabilisticLearner: {".json": _result_text},
    Lesson: {".json": _result_text},
    Dimension: {".json": _result_text},
}
_TABLE_READERS: dict[str, Callable[[Table, str, TableOptions], Any]] = {
    "policy": read_choices,
    "concepts": read_concept_table,
    "learner": read_ground_table,
}


def read(
    path: PathLike,
    *,
    kind: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    state: str | None = None,
    action: str | None = None,
    chosen: str | None = None,
    available: str | None = None,
    weights: Any = None,
    wide: bool = False,
    features: Sequence[str] | None = None,
    header: bool | None = None,
    names: bool | None = None,
    number_repeats: bool = False,
    many_valued: Sequence[str] | None = None,
    missing: str | None = None,
    replacement: bool | None = None,
) -> Any:
    """Read an instance or a result: `.npz`, JSON, `.cxt`, SVMlight or a table, gzipped or not.

    A JSON list, as the command line writes, gives a list. The keywords are for tables, and are
    needed only where the cells leave something open; an error then names the one to use.

    Parameters
    ----------
    kind
        What a table holds: "policy", "concepts" or "learner". The default goes by its header.
    sheet
        The sheet of an `.xlsx` workbook.
    decimal
        The decimal mark: "." or ",".
    state, action, chosen, available, weights, wide
        For a choice table, as in `adapters.from_choices`.
    features
        The columns to use. The default is all.
    header, names
        Whether a concept table's first row is a header, and its first column the names.
    number_repeats
        Keep a repeated name, as "frog (2)".
    many_valued
        Columns that give an element for each of their values, or "all".
    missing
        What a cell such as `?` is: "false", a "value" of its own, or a reason to "drop" its row.
    replacement
        The file is a ground distribution, drawn from with or without replacement.
    """
    file = as_path(path)
    if kind is not None:
        one_of(kind, _TABLE_READERS, "kind")
    options = TableOptions(
        decimal=decimal,
        state=state,
        action=action,
        chosen=chosen,
        available=available,
        weights=weights,
        wide=bool(wide),
        features=features,
        header=header,
        names=names,
        number_repeats=bool(number_repeats),
        many_valued=many_valued,
        missing=missing,
        replacement=replacement,
    )
    plain = without_gzip(file)
    name, suffix = plain.stem, plain.suffix.lower()
    with naming(path):
        data = read_bytes(file)
        if looks_like_workbook(data) or (suffix == ".xlsx" and data.startswith(ZIP_MARK)):
            return _from_table(read_sheet(data, sheet), name, kind, options)
        if sheet is not None:
            raise InputError("the option sheet applies only to a workbook")
        if suffix in (".npz", ".npy") or data.startswith(ZIP_MARK):
            options.refuse_all_but([], "an .npz file")
            return read_npz(data, name)
        text = decode(data)
        if suffix == ".json" or looks_like_json(text):
            value = parse_json(text)
            if replacement is not None and kind_of(value, _VERSIONS) == "wsc-learner":
                return wsc_from(value, name, replacement)
            options.refuse_all_but([], "this JSON file")
            return from_json(value, name)
        if suffix == ".cxt" or looks_like_cxt(text):
            return read_cxt(text, name, options)
        if looks_like_svmlight(text):
            return read_svmlight(text, name, options)
        return read_quickly(text, name, kind, options) or _from_table(
            parse_table(text), name, kind, options
        )


def _from_table(table: Table, name: str, kind: str | None, options: TableOptions) -> Any:
    if kind is None and options.replacement is not None:
        kind = "learner"
    kind = kind or ("policy" if looks_like_choices(table, options) else "concepts")
    return _TABLE_READERS[kind](table, name, options)


def write(obj: Any, path: PathLike) -> None:
    """Write an instance or a result, in the format that the file's suffix names.

    The file is replaced only once the new one is complete. A further `.gz` compresses it.
    """
    file = as_path(path)
    suffix = without_gzip(file).suffix.lower()
    if isinstance(obj, LinearInstance) and file.suffix.lower() == ".npz":
        with replacing(path) as stream:
            write_npz(obj, stream)
        return
    writers = next((w for kind, w in _TEXT_WRITERS.items() if isinstance(obj, kind)), None)
    if writers is None:
        raise InputError(
            f"write takes an instance, a learner, a Lesson or a Dimension; got {type(obj).__name__}"
        )
    if suffix not in writers:
        suffixes = " or ".join([*writers, *[".npz"] * isinstance(obj, LinearInstance)])
        raise InputError(
            f"cannot write a {type(obj).__name__} to {path}; end the name with {suffixes}"
        )
    write_text(path, writers[suffix](obj))


def from_json(value: Any, name: str) -> Any:
    documents = value if isinstance(value, list) and value else [value]
    objects = [_KINDS[kind_of(document, _VERSIONS)][1](document, name) for document in documents]
    return objects if isinstance(value, list) else objects[0]
