"""A text file's bytes as UTF-8."""

import codecs

from ...errors import error
from ...language import say
from ..options import how_to_pass

_CANDIDATES = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


def as_utf8(data: bytes, given: str) -> tuple[memoryview, str]:
    """The text with any BOM, and an encoding that writes it back the same way."""
    encoding = given or _detected(data)
    if encoding in ("ascii", "utf-8-sig"):
        encoding = "utf-8"
    if encoding == "utf-16":  # Python's own would write the BOM in this machine's byte order.
        encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    if encoding == "utf-8" and not given:
        return memoryview(data), encoding
    try:
        return memoryview(data.decode(encoding).encode()), encoding
    except UnicodeError as fault:
        line = len(data[: getattr(fault, "start", 0) + 1].splitlines())
        message = say("A linha {line} tem bytes que não são texto em {encoding}.", line=line, encoding=encoding)
        raise error("bad_file", f"{message} {how_to_pass('codificacao', 'utf-8', 'cp1252')}") from None


def _detected(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_CANDIDATES, no_match_encoding=None)
    if not found["encoding"]:
        message = say("O arquivo não parece texto em UTF-8, UTF-16 nem Windows-1252. É mesmo um CSV?")
        raise error("bad_file", f"{message} {how_to_pass('codificacao', 'utf-16-le', 'utf-8', 'latin-1')}")
    return codecs.lookup(found["encoding"]).name
