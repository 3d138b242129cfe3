"""`read` and `write`, which choose a format by the file's name and contents."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import DIMENSION_VERSION, Dimension
from teachopt.core.arguments import one_of
from teachopt.core.contents import ZIP_MARK, decode, naming, read_bytes
from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path, replacing, without_gzip, write_text
from teachopt.core.labels import Label
from teachopt.extremal.found_class import FOUND_CLASS_VERSION, FoundClass
from teachopt.formats import cxt, json_instances, svmlight
from teachopt.formats.documents import Document, json_text, kind_of, looks_like_json, parse_json
from teachopt.formats.json_results import dimension_from, found_class_from, lesson_from
from teachopt.formats.npz import INSTANCE_VERSION, read_npz, write_npz
from teachopt.formats.tables import concepts
from teachopt.formats.tables.choices import choices_text, looks_like_choices, read_choices
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.pools import pool_text, read_pool
from teachopt.formats.tables.sheet import Sheet, TextSheet
from teachopt.formats.tables.workbook import WorkbookSheet
from teachopt.formats.upgrade import upgrade
from teachopt.lessons.lesson import LESSON_VERSION, Lesson
from teachopt.lessons.linear_instance import LinearInstance, shows_equal_ties
from teachopt.lessons.pool import Pool
from teachopt.probabilistic.learner import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.wsc import WSCLearner


def _result_text(result: ProbabilisticLearner | Lesson | Dimension | FoundClass) -> str:
    return json_text(result.to_dict())


# For each kind of document, the latest version and the reader.
_KINDS: dict[str, tuple[int, Callable[[Document, str], object]]] = {
    "linear-instance": (INSTANCE_VERSION, json_instances.instance_from),
    "lesson": (LESSON_VERSION, lesson_from),
    "concept-class": (json_instances.CLASS_VERSION, json_instances.class_from),
    "dimension": (DIMENSION_VERSION, dimension_from),
    "found-class": (FOUND_CLASS_VERSION, found_class_from),
    **{kind: (LEARNER_VERSION, reader) for kind, reader in json_instances.LEARNER_KINDS.items()},
}
_VERSIONS = {kind: version for kind, (version, _) in _KINDS.items()}
# The first class that fits is used, so a subclass stands before its base.
_TEXT_WRITERS: dict[type, dict[str, Callable[[Any], str]]] = {
    LinearInstance: {
        ".json": lambda instance: json_text(json_instances.instance_document(instance)),
        ".csv": choices_text,
    },
    Pool: {".csv": pool_text},
    ConceptClass: {
        ".json": lambda given: json_text(json_instances.class_document(given)),
        ".csv": concepts.concepts_text,
        ".cxt": cxt.cxt_text,
    },
    WSCLearner: {".json": _result_text, ".csv": concepts.ground_text},
    ProbabilisticLearner: {".json": _result_text},
    Lesson: {".json": _result_text},
    Dimension: {".json": _result_text},
    FoundClass: {".json": _result_text},
}
_TABLE_READERS: dict[str, Callable[[Sheet, str, TableOptions], object]] = {
    "policy": read_choices,
    "concepts": concepts.read_concepts,
    "learner": concepts.read_ground,
}
_ARFF = re.compile(r"(?:\s*%.*\n)*+\s*@relation\s", re.IGNORECASE)


def read(
    path: PathLike,
    *,
    kind: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    label: str | int | None = None,
    state: str | Sequence[str] | None = None,
    action: str | None = None,
    chosen: str | None = None,
    available: str | None = None,
    weights: Any = None,
    wide: bool = False,
    actions: Iterable[Label] | Mapping[Any, Label] | None = None,
    pairs: bool = False,
    features: Sequence[str] | None = None,
    header: bool | None = None,
    names: bool | None = None,
    number_repeats: bool = False,
    many_valued: Sequence[str] | None = None,
    missing: str | None = None,
    replacement: bool | None = None,
) -> Any:
    """Read an instance or a result: `.npz`, JSON, `.cxt`, SVMlight, LIBSVM or a table.

    It may be gzipped. A JSON list, as the command line writes, gives a list. The keywords are for
    tables, and are needed only where the cells leave something open; an error then names the one
    to use.

    Parameters
    ----------
    kind
        What a table holds: "policy", "concepts" or "learner". The default goes by its header.
    sheet
        The sheet of an `.xlsx` workbook.
    encoding
        That of a text file, such as "cp1251". The default is UTF-8, UTF-16 or Windows-1252.
    decimal
        The decimal mark: "." or ",".
    label
        The column of each row's class. The table is then a `Pool`, whose rows `state` may name.
    state, action, chosen, available, weights, wide, actions
        For a choice table, as in `adapters.from_choices`.
    pairs
        Each row is a concept and one of its elements. `header` must then be given.
    features
        The columns to use. The default is all.
    header, names
        Whether the first row is a header, and a concept table's first column the names.
    number_repeats
        Keep a repeated name, as "frog (2)".
    many_valued
        Columns that give an element, or a feature of a `Pool`, for each of their values, or "all".
    missing
        What a cell such as `?` is: "false", a "value" of its own, or a reason to "drop" its row.
        In a wide table, "drop" leaves out the rows whose choice is blank or not among `actions`.
    replacement
        The file is a ground distribution, drawn from with or without replacement.
    """
    file = as_path(path)
    if kind is not None:
        one_of(kind, _TABLE_READERS, "kind")
    options = TableOptions(
        decimal=decimal,
        label=label,
        state=state,
        action=action,
        chosen=chosen,
        available=available,
        weights=weights,
        wide=bool(wide),
        actions=actions,
        pairs=bool(pairs),
        features=features,
        header=header,
        names=names,
        number_repeats=bool(number_repeats),
        many_valued=many_valued,
        missing=missing,
        replacement=replacement,
    )
    with naming(path):
        return _from_file(file, sheet, encoding, kind, options)


def _from_file(
    file: Path, sheet: str | None, encoding: str | None, kind: str | None, options: TableOptions
) -> object:
    name, suffix = without_gzip(file).stem, without_gzip(file).suffix.lower()
    data = read_bytes(file)
    is_zip = data.startswith(ZIP_MARK)
    if is_zip and (suffix == ".xlsx" or b"xl/workbook" in data):
        return _from_sheet(WorkbookSheet(data, sheet), name, kind, options)
    if sheet is not None:
        raise InputError("the option sheet applies only to a workbook")
    if is_zip or suffix in (".npz", ".npy"):
        options.refuse_all_but([], "an .npz file")
        return read_npz(data, name)
    text = decode(data, encoding)
    del data  # as large as the text
    if suffix == ".json" or looks_like_json(text):
        value = parse_json(text)
        if options.replacement is not None and kind_of(value, _VERSIONS) == "wsc-learner":
            return from_json({**value, "replacement": options.replacement}, name)
        options.refuse_all_but([], "this JSON file")
        return from_json(value, name)
    if suffix == ".cxt" or cxt.looks_like_cxt(text):
        return cxt.read_cxt(text, name, options)
    if svmlight.looks_like_rankings(text):
        return svmlight.read_rankings(text, name, options)
    if options.many_valued is None and svmlight.looks_like_libsvm(text):
        if (groups := svmlight.group_file(file)) is not None:
            return svmlight.read_rankings(text, name, options, groups)
        return svmlight.read_libsvm(text, name, options)
    if _ARFF.match(text):
        raise InputError("this is an ARFF file, which teachopt does not read; save it as CSV")
    return _from_sheet(TextSheet(text), name, kind, options)


def _from_sheet(sheet: Sheet, name: str, kind: str | None, options: TableOptions) -> object:
    if options.pairs and kind in (None, "concepts"):
        return concepts.read_pairs(sheet, name, options)
    if options.label is not None and kind in (None, "policy"):
        return read_pool(sheet, name, options)
    if kind is None and options.replacement is not None:
        kind = "learner"
    elif kind is None:
        kind = "policy" if looks_like_choices(sheet, options) else "concepts"
    return _TABLE_READERS[kind](sheet, name, options)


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
            f"write takes an instance, a learner, a Lesson, a Dimension or a found class; "
            f"got {type(obj).__name__}"
        )
    if suffix not in writers:
        suffixes = [*writers, ".npz"] if isinstance(obj, LinearInstance) else list(writers)
        raise InputError(
            f"cannot write a {type(obj).__name__} to {path}; "
            f"end the name with {' or '.join(suffixes)}"
        )
    if isinstance(obj, LinearInstance) and shows_equal_ties(obj) and suffix != ".json":
        raise InputError("a table has no place for equal_ties; end the name with .json or .npz")
    write_text(path, writers[suffix](obj))


def from_json(value: object, name: str) -> object:
    """The object that a document describes, or a list of them for a list of documents."""
    if isinstance(value, list) and value:
        return [_from_document(document, name) for document in value]
    return _from_document(value, name)


def _from_document(document: Any, name: str) -> object:
    _, reader = _KINDS[kind_of(document, _VERSIONS)]
    return reader(upgrade(document), name)
