"""The memory that input at each size limit needs. What is slow to reach is scaled from a share."""

import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from measuring import Row, with_peak_bytes

from teachopt.core import limits

PRELUDE = "import numpy as np; random = np.random.default_rng(0)\n"
IMPORTS = "import pandas; print(to.teach(to.families.polygon_tower(3), presolve=False).size)"


@cache
def bytes_of_imports() -> int:
    return with_peak_bytes(IMPORTS)[1]


def at_limit(work: str, code: str, share: float = 1) -> Row:
    """`code` works on this share of the limit, and prints one line."""
    imports = bytes_of_imports()
    timing, peak = with_peak_bytes(PRELUDE + code)
    needed = imports + (peak - imports) / share
    return Row(work, timing, note=f"{needed / 1e9:.1f} GB at the limit, from {share:.0%} of it")


def choices(rows: int) -> pd.DataFrame:
    row = np.arange(rows)
    features = np.random.default_rng(0).standard_normal((7, rows)).round(3)
    columns = {"state": row // 4, "action": row % 4, "chosen": (row % 4 == 0).astype(int)}
    return pd.DataFrame({**columns, **{f"x{n}": x for n, x in enumerate(features)}})


def csv_file() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "choices.csv")
        choices(4_000_000).to_csv(path, index=False)
        share = path.stat().st_size / limits.MAX_FILE_BYTES
        return at_limit("read a long CSV", f"print(to.read({str(path)!r}))", share)


def workbook() -> Row:
    table = choices(200_000)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [tuple(table.columns), *table.itertuples(index=False)]:
        sheet.append(row)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "choices.xlsx")
        book.save(path)
        share = table.size / limits.MAX_SHEET_CELLS
        return at_limit("read a workbook", f"print(to.read({str(path)!r}))", share)


def normal_states(count: int, width: int) -> str:
    """Code that makes `instance`, with five actions and so four differences a state."""
    return (
        f"features = random.standard_normal(({count}, 5, {width}))\n"
        f"policy = (features @ random.standard_normal({width})).argmax(axis=1)\n"
        "instance = to.LinearInstance(features, policy)\n"
    )


def on_random_class(count: int, width: int, call: str) -> str:
    return f"concepts = to.families.random_class({count}, {width})\nprint({call})"


WORK = {
    "cells": (
        "teach, with 100 features, for 20 s",
        normal_states(100_000, 100) + "print(to.teach(instance, time_limit=20).size)",
        100_000 * 5 * 100 / limits.MAX_ARRAY_CELLS,
    ),
    "differences": (
        "teach, with 4 features",
        normal_states(1_250_000, 4) + "print(to.teach(instance).size)",
        1_250_000 * 4 / limits.MAX_DIFFERENCES,
    ),
    "concepts": (
        "lbtd over 40 elements",
        on_random_class(limits.MAX_CONCEPTS, 40, "to.dimension(concepts, 'lbtd').value"),
    ),
    "pairs": (
        "nctd over 40 elements, for 30 s",
        on_random_class(
            limits.MAX_PAIRED_CONCEPTS, 40, "to.dimension(concepts, 'nctd', time_limit=30).status"
        ),
    ),
    "edges": (
        "the graph of witnesses of up to one example",
        on_random_class(12_500, 39, "to.consistency_graph(concepts, 1).number_of_edges()"),
        12_500 * 40 / limits.MAX_MODEL_SIZE,
    ),
    "nonzeros": (
        "build the non-clashing model",
        on_random_class(500, 20, "to.build_model(concepts, 'non-clashing').nconstraints()"),
        500**2 * 20 / limits.MAX_NONZEROS,
    ),
}
CASES = {
    "limit-file": csv_file,
    "limit-workbook": workbook,
    **{f"limit-{name}": partial(at_limit, *work) for name, work in WORK.items()},
}
