"""`rota check` reads a roster from an .xlsx workbook, within the limits on its size."""

import datetime as dt
import random
import zipfile

import pytest
import xlsxwriter

from tests.support.roster_tables import (
    BY_SHIFT,
    BY_STAFF,
    DATES,
    EXPECTED,
    LIST,
    assert_expected_measures,
    parse_rows,
    replace_dates,
    run_check,
    select_columns,
    transpose_csv,
)


def write_workbook(project, sheets, customize=lambda workbook: None):
    """Each sheet's CSV text starts at B3. ISO dates become date cells, and digits become numbers."""
    path = project.root / "roster.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "ddd d", "strings_to_numbers": True}) as workbook:
        for name, content in sheets.items():
            sheet = workbook.add_worksheet(name)
            for row_index, row in enumerate(parse_rows(content), 2):
                sheet.write_row(
                    row_index, 1, [dt.date.fromisoformat(text) if text in EXPECTED else text for text in row]
                )
        customize(workbook)
    return path


@pytest.mark.parametrize(
    "sheets",
    [
        {"Rota": BY_STAFF},
        {"Rota": transpose_csv(BY_SHIFT)},
        {"Rota": LIST},
        {"Rota": replace_dates(BY_STAFF, "10", "11", "12", "13")},
        {"Cover": "Depot,May\n", "Empty": "", "Rota": BY_STAFF, "Hours": f"name,{DATES}\nIvy,8,8,0,8\n"},
        {"Week 1": select_columns(BY_STAFF, 0, 1, 2), "Week 2": select_columns(BY_SHIFT, 0, 3, 4)},
        {"Team 1": BY_STAFF.partition("Al,")[0], "Team 2": f"name,{DATES}\nAl,late,late,,day\n"},
        {"April": BY_STAFF.replace("-05-", "-04-"), "May": BY_STAFF, "May as a list": LIST},
    ],
    ids=range(8),
)
def test_workbook_gives_roster(project, sheets):
    assert_expected_measures(run_check(project, write_workbook(project, sheets)))


def test_merged_cells(project):
    """A merged cell applies to its whole range."""

    def merge_cells(workbook):
        sheet = workbook.worksheets()[0]
        sheet.merge_range("B1:F1", "10 May 2027")
        sheet.merge_range("B4:F4", "Drivers")
        sheet.write_row("B5", ["Ivy", "", "", "", "day"])
        sheet.merge_range("C5:D5", "day")
        sheet.write_row("B6", ["Roy, Jo", "day", "", "late"])
        for column, text in zip("BCDEF", ["Al", "late", "late", "off", "day"], strict=True):
            sheet.merge_range(f"{column}7:{column}8", text)

    assert_expected_measures(run_check(project, write_workbook(project, {"Rota": f"name,{DATES}"}, merge_cells)))


def test_conflicting_sheets(project):
    """Sheets that disagree are rejected, unless one is hidden."""
    sheets = {"Final": BY_STAFF, "Draft": BY_STAFF.replace("Ivy,day", "Ivy,late")}
    result = run_check(project, write_workbook(project, sheets))
    assert (result.status, "the sheets 'Final' and 'Draft' differ" in result.err) == (2, True)
    path = write_workbook(project, sheets, lambda workbook: workbook.worksheets()[1].hide())
    assert_expected_measures(run_check(project, path))


def test_finding_has_sheet_position(project):
    def write_error(workbook):
        workbook.worksheets()[0].write_formula("E4", "=Z99", None, "#REF!")

    path = write_workbook(project, {"Rota": BY_STAFF, "Bank": f"name,{DATES}\nTemp,,,day,\n"}, write_error)
    messages = [finding["message"] for finding in run_check(project, path).json["findings"]]
    assert messages[0].startswith("sheet 'Rota', row 4, column 5: unknown shift '#REF!'")
    assert messages[1].startswith("sheet 'Bank', row 4, column 2: unknown worker 'Temp'")


@pytest.mark.parametrize(
    ("customize", "message"),
    [
        (lambda workbook: workbook.worksheets()[0].write("ZZ5000", "x"), "limit of 2,000,000 cells"),
        (lambda workbook: [workbook.add_worksheet().write("ZZ2000", "x") for _ in range(2)], "2,000,000 cells"),
        (lambda workbook: workbook.add_worksheet().write_column("A1", ["x" * 32_000] * 2200), "limit of 64 MiB"),
    ],
    ids=["distant cell", "sum of sheets", "shared text"],
)
def test_workbook_size_limits(project, customize, message):
    result = run_check(project, write_workbook(project, {"Rota": BY_STAFF}, customize))
    assert (result.status, message in result.err) == (2, True)


def test_decompressed_size_limit(project):
    path = write_workbook(project, {"Rota": BY_STAFF})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/image.bin", bytes(64 * 2**20))
    assert "larger than the limit of 64 MiB when decompressed" in run_check(project, path).err


def test_corrupt_workbook_message(project):
    path = write_workbook(project, {"Rota": BY_STAFF})
    data, rng = path.read_bytes(), random.Random(0)
    path.write_bytes(data[: len(data) // 2])
    assert "roster.xlsx: not a readable .xlsx workbook" in run_check(project, path).err
    for index in rng.sample(range(len(data)), 60):
        path.write_bytes(data[:index] + rng.randbytes(1) + data[index + 1 :])
        if (result := run_check(project, path)).status == 0:
            assert_expected_measures(result)
        else:
            assert result.err.startswith("rota: roster.xlsx: ")


def test_other_binary_formats(project):
    path = write_workbook(project, {"Rota": BY_STAFF})
    assert "only a roster or a ward may be an .xlsx file" in project.run_cli("solve", path).err
    path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512))
    assert "an .xls or password-protected workbook" in run_check(project, path).err
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", "<document/>")
    assert "not an .xlsx workbook" in run_check(project, path).err
