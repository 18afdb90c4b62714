"""Writes the files of tests/fixtures/formats that Debian's R cannot: Parquet and Excel.

Run it from the root of the project, after formats.R. It needs pandas, pyarrow and XlsxWriter.
"""

import datetime
import os

import pandas as pd
import xlsxwriter

os.chdir("tests/fixtures/formats")

survey = pd.read_csv("survey.csv", parse_dates=["seen"])
survey.to_parquet("survey-brotli.parquet", compression="brotli")

# Results that a script has worked out and stored, one of them a real zero.
with xlsxwriter.Workbook("computed.xlsx") as book:
    sheet = book.add_worksheet()
    clock = book.add_format({"num_format": "h:mm"})
    sheet.write_row(0, 0, ["before", "change", "woke", "zip"])
    for row, (before, code) in enumerate([(10, "02134"), (12, "10001"), (15, "02134")], start=1):
        sheet.write(row, 0, before)
        sheet.write_formula(row, 1, f"=A{row + 1}-10", None, before - 10)
        sheet.write_datetime(row, 2, datetime.time(5 + row, 30), clock)
        sheet.write_string(row, 3, code)
