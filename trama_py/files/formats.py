"""The one table of formats: each extension's reader and writer."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import error
from ..language import say
from ..splitting.result import Sides
from .columnar.reading import read_columnar
from .columnar.writing import write_columnar
from .options import Options
from .r.rds import read_rdata, read_rds, write_rds
from .sheets import Source, read_sheet, write_sheet
from .statistical import READERS, read_statistical
from .storage import Contents, StoredFile, read_bytes, read_into_arrow


class Format(NamedTuple):
    read: Callable[[StoredFile, Options], tuple[pd.DataFrame | Sides, Source | None]]  # Text gives its cells too.
    write: Callable[[pd.DataFrame, Path, Source | None], Contents] | None = None
    nearest: str = ""  # What a split is written as, if this format is only read.
    load: Callable[[Path], Any] = read_bytes

    @property
    def holds_cells(self) -> bool:
        """Rather than typed columns. Its mark is then in a side file."""
        return self.read is read_sheet


FORMATS = {
    **dict.fromkeys(("csv", "tsv", "txt", "csv.gz", "tsv.gz", "txt.gz", "xlsx"), Format(read_sheet, write_sheet)),
    **dict.fromkeys(("parquet", "feather", "arrow"), Format(read_columnar, write_columnar, load=read_into_arrow)),
    "rds": Format(read_rds, write_rds),
    **dict.fromkeys(("data", "dat", "zip"), Format(read_sheet, nearest="csv")),  # A zip is first opened.
    **dict.fromkeys(("xls", "ods"), Format(read_sheet, nearest="xlsx")),
    **dict.fromkeys(("rdata", "rda"), Format(read_rdata, nearest="rds")),
    **dict.fromkeys(READERS, Format(read_statistical, nearest="rds")),
}
WRITERS = {extension: format.write for extension, format in FORMATS.items() if format.write}
_READ_BY_OTHERS = {
    ".json": "pandas.read_json({path!r})",
    ".jsonl": "pandas.read_json({path!r}, lines=True)",
    ".arff": "pandas.DataFrame(scipy.io.arff.loadarff({path!r})[0])",
}


def known_extension(name: str) -> str:
    """Empty if it is none of ours."""
    return next((extension for extension in FORMATS if name.lower().endswith(f".{extension}")), "")


def extension_of(path: Path) -> str:
    if extension := known_extension(path.name):
        return extension
    message = say(
        "Não conheço o formato de {name!r}. Use uma destas extensões: {known}.",
        name=path.name,
        known=", ".join(FORMATS),
    )
    if code := _READ_BY_OTHERS.get(path.suffix.lower()):
        message += " " + say("Para ler esse formato, use: {code}", code=code.format(path=str(path)))
    raise error("bad_file", message)
