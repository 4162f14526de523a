import io
import json
import re
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd

import trama_py as tr

SAMPLES = Path(__file__).parent / "samples"  # All invented; some copy the shape of an official export.


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(archive, change):
    """A zip with `change` applied to each member's bytes."""
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def ods(rows):
    """`rows` is their XML."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="dados">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return file.getvalue()


def plain(table):
    return {name: [None if pd.isna(cell) else cell for cell in table[name]] for name in table}


def noting(call, *arguments, **options):
    """The result, and its warnings, one to a line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", tr.TramaWarning)
        result = call(*arguments, **options)
    return result, "\n".join(str(warning.message) for warning in caught if warning.category is tr.TramaWarning)


def advice(call, *arguments, **options):
    """Each option that the call's error or warnings give, ready to be passed."""
    try:
        said = noting(call, *arguments, **options)[1]
    except tr.TramaError as cause:
        said = str(cause)
    return [{name: json.loads(value)} for name, value in re.findall(r'(\w+)=(\d+|"[^"]*"|\[".*?"\])', said)]
