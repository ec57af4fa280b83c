"""Writes merged.xlsx, merged.xls and texts.xls. Needs openpyxl and xlwt."""

import datetime

import openpyxl
import xlwt

DAY = datetime.date(2020, 2, 1)
SHEETS = {
    "values": [
        ["Our study"],
        ["gene", "tumour", None, "normal", None],
        [None, "S1", "S2", "S3", "S4"],
        ["TP53", 1.5, 2, 3.123456, 4],
        ["MYC", 5, -0.07, 7, 8],
        ["EGFR", 9, 10, 11, 12.25],
    ],
    "patients": [["sample", "site", "seen"], ["S1", "Zürich 北", DAY], ["S2", None, DAY], ["S3", "Bern", DAY]],
    "old": [["sample", "age"], ["S1", 61], ["S2", 70]],
}
# Top, bottom, left and right, from 0.
MERGED = {"values": [(0, 0, 0, 4), (1, 2, 0, 0), (1, 1, 1, 2), (1, 1, 3, 4)], "patients": [(1, 2, 1, 1)], "old": []}

new, old = openpyxl.Workbook(), xlwt.Workbook()
new.remove(new.active)
date_style = xlwt.easyxf(num_format_str="DD.MM.YYYY")
for name, rows in SHEETS.items():
    new_sheet, old_sheet = new.create_sheet(name), old.add_sheet(name)
    for row, cells in enumerate(rows):
        new_sheet.append(cells)
        for column, value in enumerate(cells):
            if value is not None:
                old_sheet.write(row, column, value, date_style if value == DAY else xlwt.Style.default_style)
    for top, bottom, left, right in MERGED[name]:
        new_sheet.merge_cells(start_row=top + 1, end_row=bottom + 1, start_column=left + 1, end_column=right + 1)
        old_sheet.merged_ranges.append((top, bottom, left, right))
    if name == "old":
        new_sheet.sheet_state, old_sheet.visibility = "hidden", 1
new.save("merged.xlsx")
old.save("merged.xls")

# Enough narrow and wide texts to run over several records, and numbers in each of their encodings.
texts = xlwt.Workbook()
sheet = texts.add_sheet("texts")
for row in range(150):
    for column, value in enumerate([f"{'é北'[row % 2] * 90}{row}", row - 70, (row - 70) / 100, row / 7, row % 2 == 0]):
        sheet.write(row, column, value)
texts.save("texts.xls")
