"""Writes a workbook as Excel leaves one: a title, a gene turned into a date, a blank last cell and two sheets."""

import datetime

import openpyxl

book = openpyxl.Workbook()
for row in [
    ["Expression of three genes"],
    [],
    ["gene", "S1", "S2", "S3"],
    ["TP53", 1.5, 2.25, 3],
    [datetime.date(2021, 9, 2), 4.5, 5.5, None],
    ["MYC", 7.5, 8.5, 9.5],
]:
    book.active.append(row)
sheet = book.create_sheet("Patients")
for row in [["sample", "group", "os_days", "os_event"], ["S1", "tumour", 10, True], ["S2", "tumour", 20, False], ["S3", "normal"]]:
    sheet.append(row)
book.save("study.xlsx")
