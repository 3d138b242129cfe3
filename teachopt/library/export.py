"""A whole suite as files, for any solver."""

import math
import warnings
from pathlib import Path

from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path, write_text
from teachopt.library.entries import entry, names
from teachopt.library.entry import Entry
from teachopt.solvers.export import write_model


def write_suite(suite: str, folder: PathLike, file_format: str) -> Path:
    """Write each model as "mps" or "lp", and then the file of optima, whose path is returned."""
    entries = [entry(name) for name in names(suite)]
    target = as_path(folder)
    if target.exists() and not target.is_dir():
        raise InputError(f"cannot write a suite to {folder}: it is not a folder")
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    for found in entries:
        with warnings.catch_warnings():
            # The file of optima allows for it, and the model's file says so.
            warnings.filterwarnings("ignore", ".*The objective is negated")
            write_model(found.model(), target / f"{found.name}.{file_format}")
    # The formats' optima differ in sign, so each has its own file, and they can share a folder.
    optima = target / (f"{suite}.solu" if file_format == "mps" else f"{suite}-lp.solu")
    write_text(optima, "".join(solu_line(found, file_format) for found in entries))
    return optima


def solu_line(found: Entry, file_format: str) -> str:
    """In MIPLIB's layout: the optimum of the file as written, or else its best known objective."""
    mark = "=opt=" if found.lower == found.upper else "=best="
    value = found.lower if found.maximizes else found.upper
    if math.isinf(value):
        return f"{'=inf=' if found.lower == found.upper else '=unkn='} {found.name}\n"
    is_negated = found.maximizes and file_format == "mps"
    return f"{mark} {found.name} {-value if is_negated else value}\n"
