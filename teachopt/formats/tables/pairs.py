"""A concept class as a list of (object, attribute) pairs."""

import numpy as np

from teachopt.core.errors import InputError
from teachopt.formats.tables.cells import coded, text_labels
from teachopt.formats.tables.headers import lacks_corner
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import Table, used_width
from teachopt.problems.concept_class import ConceptClass, require_class_within

PAIRS_REMEDY = "if the rows are (object, attribute) pairs, use pairs=True, or --pairs"


def read_pairs(table: Table, name: str, options: TableOptions) -> ConceptClass:
    """Each object is a concept. One with a blank attribute holds nothing."""
    options.refuse_all_but(["pairs", "header"], "a list of pairs")
    if options.header is None:
        raise InputError(
            f"line {table.lines[0]} could be a header or a pair; "
            "say which with header=, or --header or --no-header"
        )
    if options.header:
        # Above the header, a lone cell is a title.
        start = next((i for i, row in enumerate(table.rows) if used_width(row) > 1), 0)
        table = _below_header(table, start)
    if not table.rows:
        raise InputError("the table has a header and no rows")
    for row, line in zip(table.rows, table.lines, strict=True):
        if len(row) < 2 or used_width(row) > 2 or not row[0]:
            raise InputError(f"line {line}: expected two cells, an object and an attribute")
    if not options.header and not table.rows[0][1]:
        raise InputError(
            f"line {table.lines[0]} could be a title or an empty concept; remove or move it"
        )
    objects, rows = coded([row[0] for row in table.rows])
    attributes, columns = coded([row[1] for row in table.rows])
    require_class_within(len(objects), len(attributes))
    matrix = np.zeros((len(objects), len(attributes)), bool)
    matrix[rows, columns] = True
    return ConceptClass.from_matrix(
        matrix[:, list(map(bool, attributes))],
        concepts=text_labels(objects),
        domain=text_labels(list(filter(None, attributes))),
        name=name,
    )


def _below_header(table: Table, header: int) -> Table:
    """Without the row numbers that pandas and R save in a first column with no name."""
    top, body = table.rows[header], table.after(header)
    has_unnamed_column = used_width(top) == 3 and not top[0]
    if not has_unnamed_column and not lacks_corner(top, body.rows):
        return body
    if not all(row[0].isdecimal() for row in body.rows):
        return body
    return Table([row[1:] for row in body.rows], body.lines, body.delimiter)
