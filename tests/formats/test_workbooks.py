"""Typed cells, merged cells and formulas."""

import zipfile
from fractions import Fraction

import openpyxl
import pytest
import xlsxwriter

import teachopt as to

LONG = ["state", "action", "chosen", "x"]


@pytest.fixture
def book(tmp_path):
    def write(rows, *merged):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        for cells in merged:
            workbook.active.merge_cells(cells)
        workbook.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


@pytest.mark.parametrize("typed", [1.125, -0.5, 1.5e-7, 1.25e20, 1234.567])
@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_number_keeps_its_value(book, typed, decimal):
    rows = [LONG, [1.5, "a", 1, "2,5"], [1.5, "b", 0, typed], [1.5, "c", 0, "1.125"]]
    found = to.read(book(rows), decimal=decimal)
    assert (found.states, found.features.ravel().tolist()) == (("1.5",), [2.5, typed, 1125])


def test_typed_numbers_in_a_pool_and_a_ground_distribution(book):
    pool = to.read(book([["x", "kind"], ["2,5", "a"], [1.125, "b"]]), label="kind")
    assert pool.X.ravel().tolist() == [2.5, 1.125]
    learner = to.read(
        book([["name", "H", "T"], ["coin", "0,375", 1.125]]), replacement=True, decimal=","
    )
    assert learner.ground.tolist() == [[Fraction(1, 4), Fraction(3, 4)]]


def test_a_typed_number_does_not_settle_the_mark_of_a_text(book):
    with pytest.raises(to.InputError, match="--decimal"):
        to.read(book([LONG, [1, "a", 1, "1,250"], [1, "b", 0, 0.5]]))


def test_merged_cells_fill_their_range_but_a_title_stays_one(book):
    rows = [["Birds"], ["name", "p", "q"], ["owl", "X", "X"], ["emu"], ["ant", "X"], ["eel", "X"]]
    concepts = to.read(book(rows, "A1:C1", "B3:B4", "B5:C5", "A6:A7", "B6:B7"))
    assert concepts.matrix.tolist() == [[1, 1], [1, 0], [1, 1], [1, 0]]
    trips = to.read(book([LONG, ["work", "a", 1, 2], [None, "b", 0, 3]], "A2:A3"))
    assert (trips.states, trips.actions) == (("work",), ("a", "b"))


@pytest.mark.parametrize("formula", ["=B2", '=IF(B2="X","X","")'])
def test_openpyxl_computes_no_formula(book, formula):
    with pytest.raises(to.InputError, match="cell C2: the formula has no saved result"):
        to.read(book([["name", "p", "q"], ["owl", "X", formula], ["ant", "", "X"]]))


def with_formulas(path, results, method="write_formula"):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for line, row in enumerate([["name", "p", "q"], ["owl", 1], ["ant", 0]]):
            sheet.write_row(line, 0, row)
        for line, result in enumerate(results, 2):
            cell = f"C{line}" if method == "write_formula" else f"C{line}:C{line}"
            getattr(sheet, method)(cell, f"=B{line}", None, result)
    return path


@pytest.mark.parametrize("method", ["write_formula", "write_array_formula"])
def test_xlsxwriters_zeros_are_placeholders(tmp_path, method):
    with pytest.raises(to.InputError, match="cell C3: the formula has no saved result"):
        to.read(with_formulas(tmp_path / "a.xlsx", [1, 0], method))
    computed = to.read(with_formulas(tmp_path / "a.xlsx", [1, 1], method))
    assert computed.matrix.tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize("result", [b"><f>B2</f><v>0</v>", b' t="str"><f>B2</f><v></v>'])
def test_a_spreadsheets_own_zeros_and_blanks_are_results(tmp_path, result):
    with (
        zipfile.ZipFile(with_formulas(tmp_path / "a.xlsx", [0, 0])) as stale,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as saved,
    ):
        for name in stale.namelist():
            data = stale.read(name).replace(b' fullCalcOnLoad="1"', b"")
            saved.writestr(name, data.replace(b"><f>B2</f><v>0</v>", result))
    assert to.read(tmp_path / "b.xlsx", missing="false").matrix.tolist() == [[1, 0], [0, 0]]
