"""SPSS, Stata and SAS files, read with pyreadstat."""

import datetime as dt
import io
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ..errors import error, install_hint
from ..table.frames import from_arrow
from .columnar.reading import as_r_has_them
from .labelled import unlabelled
from .limits import check_growth, check_rows
from .options import Options
from .storage import parsing, read_bytes

READERS = {"sav": "sav", "zsav": "sav", "por": "por", "dta": "dta", "sas7bdat": "sas7bdat", "xpt": "xport"}
_MOST_RATIO = 1000


def read_statistical(path: Path, options: Options) -> tuple[pd.DataFrame, None]:
    try:
        import pyreadstat
    except ImportError as cause:
        raise error("missing_package", f"Falta o pacote pyreadstat. {install_hint('stats')}") from cause
    kind, data = READERS[path.suffix.lower()[1:]], read_bytes(path)
    encoding = {"encoding": options.encoding} if options.encoding and kind != "por" else {}

    def read(reader: str, content: memoryview, **more: object) -> tuple[dict[str, list], Any]:
        return getattr(pyreadstat, f"read_{reader}")(io.BytesIO(content), output_format="dict", **encoding, **more)

    with parsing("um arquivo do SPSS, do Stata ou do SAS, ou os seus textos pedem outra `codificacao`"):
        about = read(kind, data, metadataonly=True)[1]
        check_rows(rows := about.number_rows or 0)
        check_growth(8 * rows * len(about.column_names), len(data), _MOST_RATIO)
        columns, about = read(kind, data)  # Declared missing codes come as missing.
        names = about.variable_value_labels
        # SAS keeps the names of codes in a catalog, a file of their own.
        catalogs = (path.with_name(f"{stem}.sas7bcat") for stem in (path.stem, "formats") if kind == "sas7bdat")
        if catalog := next(filter(Path.exists, catalogs), None):
            formats = read("sas7bcat", read_bytes(catalog))[1].value_labels
            names = {name: formats.get(used, {}) for name, used in about.variable_to_label.items()}
        missing = read(kind, data, metadataonly=True, user_missing=True)[1].missing_ranges if kind == "sav" else {}
        texts = {name for name, held in about.readstat_variable_types.items() if held == "string"}
        arrays = {name: _to_arrow(values, name in texts) for name, values in columns.items()}
        frame = from_arrow(as_r_has_them(pa.table(arrays), zoned=True))
        for name, of_codes in names.items():
            text = name in texts  # Stata and SAS also name their missing codes, .a to .z.
            usable = {code: given for code, given in of_codes.items() if isinstance(code, str) == text and code == code}
            ranges = [(span["lo"], span["hi"]) for span in missing.get(name, ())]
            frame[name] = unlabelled(frame[name], usable, ranges) if frame[name].dtype.kind not in "Mm" else frame[name]
    return frame, None


def _to_arrow(values: list[float | str | dt.date | dt.time | None], text: bool) -> pa.Array:
    array = pa.array(values, from_pandas=True)
    return array.cast(pa.string() if text else pa.float64()) if pa.types.is_null(array.type) else array
