"""Reading a large table."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Row, versus

import teachopt as to


def against_pandas(decimals: int | None) -> Row:
    rows, random = np.arange(1_000_000), np.random.default_rng(0)
    features = random.standard_normal((4, len(rows)))
    table = pd.DataFrame(
        {
            "state": np.char.add("trip", (rows // 4).astype(str)),
            "action": np.array(["bus", "car", "rail", "air"])[rows % 4],
            "chosen": (rows % 4 == 0).astype(int),
            **{f"x{n}": x.round(decimals) if decimals else x for n, x in enumerate(features)},
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "choices.csv")
        table.to_csv(path, index=False)
        return versus(
            f"read a million rows, {decimals or 'all'} decimals",
            lambda: int(to.read(path).available.sum()),
            "pandas.read_csv",
            lambda: len(pd.read_csv(path)),
        )


CASES = {"csv-short": partial(against_pandas, 3), "csv-full": partial(against_pandas, None)}
