"""Ground distributions as tables: a row for each concept, of probabilities or counts."""

from fractions import Fraction

from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.formats.tables.cells import (
    Locate,
    cell_labels,
    decimal_mark,
    exact_number,
    markless,
    text_labels,
)
from teachopt.formats.tables.grid import read_grid
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import Table, csv_text
from teachopt.probabilistic.distributions.wsc import WSCLearner

_OPTIONS = ("replacement", "decimal", "features", "header", "names", "number_repeats")
_BLANK = Fraction(0)


def read_ground_table(table: Table, name: str, options: TableOptions) -> WSCLearner:
    options.refuse_all_but(_OPTIONS, "a ground distribution")
    if options.replacement is None:
        raise InputError(
            "say how witnesses are drawn: replacement=, or --replacement or --no-replacement"
        )
    grid = read_grid(table, options, _is_value)
    require_within(len(grid.lines) * len(grid.columns), MAX_ARRAY_CELLS, f"cells in {grid.extent}")
    located = [(markless(cells), grid.locate(place)) for place, cells in enumerate(grid.columns)]
    decimal = options.decimal or decimal_mark(located, table.delimiter)
    columns = [
        [_probability(cell, decimal, locate, row) for row, cell in enumerate(cells)]
        for cells, locate in located
    ]
    return WSCLearner(
        list(zip(*columns, strict=True)),
        replacement=options.replacement,
        concepts=grid.concepts,
        domain=text_labels(grid.headers),
        name=name,
    )


def ground_table_text(learner: WSCLearner) -> str:
    if learner.to_dict().get("size_prior") is not None:
        raise InputError("a table cannot hold the learner's size_prior; write it as .json")
    rows = zip(cell_labels(learner.concepts), learner.ground.tolist(), strict=True)
    # All 17 digits, so that a float reads back as the same float and not as a fraction.
    cells = (
        [label, *(f"{p:.16e}" if isinstance(p, float) else p for p in row)] for label, row in rows
    )
    return csv_text([["name", *cell_labels(learner.domain)], *cells])


def _is_value(cell: str) -> bool:
    return not cell or any(exact_number(cell, mark) is not None for mark in ".,")


def _probability(cell: str, decimal: str, locate: Locate, row: int) -> Fraction | float:
    value = exact_number(cell, decimal) if cell else _BLANK
    if value is None or value < 0:
        raise InputError(f"{locate(row)}: {cell!r:.40} is not a probability or a count")
    return value
