"""Reading a workbook, against `pandas.read_excel` with openpyxl, which only loads the cells."""

import io
import time
import timeit
from functools import partial

import pandas as pd

from benchmarks.output import section
from benchmarks.tables import synthetic
from encoders.table.reading import File, read_table


def workbooks() -> None:
    rows = []
    for size in (3_000, 30_000):
        content = io.BytesIO()
        synthetic(size).to_excel(content, index=False, engine="xlsxwriter")
        peer = partial(pd.read_excel, content, engine="openpyxl")
        theirs, ours = (
            min(timeit.repeat(read, "import gc; gc.enable()", time.process_time, repeat=3, number=1))
            for read in (peer, partial(read_table, File("table.xlsx", content.getvalue())))
        )
        rows.append(
            {"Rows": f"{size:,}", "openpyxl s": theirs, "Read and profile s": ours, "Times faster": theirs / ours}
        )
    section("Reading a synthetic workbook of 11 columns, in processor seconds, best of three", rows, 2)
