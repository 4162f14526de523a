"""A text file's bytes as UTF-8."""

import codecs
import re
from contextlib import suppress
from functools import partial

import pyarrow as pa

from ...errors import error
from ...parallel import run_all
from ..options import how_to_pass
from .matching import occur

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # In order of preference: bytes are not valid UTF-8 by chance.
_ACCENTED = re.compile(rb"[a-z]\xc3[\x80-\xbf]|\xc3[\xa1-\xba][a-z]")  # No Windows-1252 word has "oÃ£".


def as_utf8(view: memoryview, encoding: str) -> tuple[memoryview, str, bool]:
    """The text, an encoding that writes it back the same way, and whether it began with a BOM."""
    text, guessed = None, not encoding
    is_utf8, has_nulls = run_all([partial(_is_utf8, view), partial(occur, view, "\0")], len(view) // 100)
    may_be_utf8 = encoding in ("", "utf-8", "utf-8-sig") and not (guessed and has_nulls)
    if may_be_utf8 and is_utf8:
        bom = view[:3] == codecs.BOM_UTF8
        return view[3 * bom :], "utf-8", bom
    data = bytes(view)
    if may_be_utf8 and (encoding or _is_mostly_utf8(data)):
        encoding, guessed = "utf-8", False  # So that it fails below, at the line at fault.
    if guessed:
        from charset_normalizer import from_bytes

        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
        fitting = {name for match in matches for name in match.could_be_from_charset}
        encoding = codecs.lookup(next((name for name in _ENCODINGS if name in fitting), "cp1252")).name
    if encoding == "utf-16":
        encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as fault:
        if not guessed or b"\0" not in data:
            raise error("bad_file", _at_fault(data[: fault.start].decode(encoding, "ignore"), encoding)) from None
    with suppress(UnicodeEncodeError):
        if text is not None and not (guessed and "\0" in text):
            return memoryview(text.removeprefix("\ufeff").encode()), encoding, text.startswith("\ufeff")
    way_out = how_to_pass("codificacao", "utf-8", "cp1252", "utf-16-le")
    raise error("bad_file", f"O arquivo tem bytes nulos, ou que não são texto em {encoding}. É mesmo um CSV? {way_out}")


def _is_utf8(data: memoryview) -> bool:
    """Without the copy that decoding makes."""
    with suppress(pa.ArrowInvalid):
        bounds = pa.array([0, len(data)]).buffers()[1]
        pa.LargeStringArray.from_buffers(1, bounds, pa.py_buffer(data)).validate(full=True)
        return True
    return False


def _is_mostly_utf8(data: bytes) -> bool:
    """Then no encoding reads all of it right."""
    valid = data.decode(errors="ignore")
    good, bad = len(valid) - len(valid.encode("ascii", "ignore")), len(data) - len(valid.encode())
    return good >= bad or data.startswith(codecs.BOM_UTF8) or (good > 0 and bool(_ACCENTED.search(data)))


def _at_fault(before: str, encoding: str) -> str:
    line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
    way_out = how_to_pass("codificacao", "utf-8", "cp1252")
    return f"A linha {line} tem bytes que não são texto em {encoding}. Corrija-a. Se a codificação é outra: {way_out}"
