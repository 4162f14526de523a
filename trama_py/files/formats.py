"""The one table of formats: each extension's reader and writer."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import error
from ..splitting.result import Sides
from .columnar.reading import read_columnar
from .columnar.writing import write_columnar
from .options import Options
from .r.rds import read_rdata, read_rds, write_rds
from .sheets import Source, read_sheet, write_sheet
from .statistical import READERS, read_statistical
from .storage import Contents


class Format(NamedTuple):
    read: Callable[[Path, Options], tuple[pd.DataFrame | Sides, Source | None]]  # A text file gives its cells too.
    write: Callable[[pd.DataFrame, Path, Source | None], Contents] | None = None
    side_file: bool = False


FORMATS = {
    **dict.fromkeys(("csv", "tsv", "txt", "csv.gz", "tsv.gz", "txt.gz", "xlsx"), Format(read_sheet, write_sheet, True)),
    **dict.fromkeys(("parquet", "feather", "arrow"), Format(read_columnar, write_columnar)),
    "rds": Format(read_rds, write_rds),
    **dict.fromkeys(("xls", "ods"), Format(read_sheet)),
    **dict.fromkeys(("rdata", "rda"), Format(read_rdata)),
    **dict.fromkeys(READERS, Format(read_statistical)),
}
WRITERS = {extension: format.write for extension, format in FORMATS.items() if format.write}


def extension_of(path: Path) -> str:
    for extension in FORMATS:
        if path.name.lower().endswith(f".{extension}"):
            return extension
    raise error("bad_file", f"Não conheço o formato de {path.name!r}. Use uma destas extensões: {', '.join(FORMATS)}.")
