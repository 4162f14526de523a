"""A text file's bytes as UTF-8."""

import codecs

from charset_normalizer import from_bytes

from ...errors import error
from ...language import say
from ..options import how_to_pass

_CANDIDATES = ["utf_8", "utf_16", "cp1252"]


def as_utf8(data: bytes, given: str) -> tuple[memoryview, str]:
    """The text with any BOM, and an encoding that writes it back the same way."""
    encoding = given.removesuffix("-sig") or _detected(data)
    if encoding == "utf-16":  # Python's own would write the BOM in this machine's byte order.
        encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    try:
        is_ready = encoding == "utf-8" and (not given or data.isascii())
        return memoryview(data if is_ready else data.decode(encoding).encode()), encoding
    except UnicodeError as fault:
        line = len(data[: getattr(fault, "start", 0) + 1].splitlines())
        message = say("A linha {line} tem bytes que não são texto em {encoding}.", line=line, encoding=encoding)
        raise error("bad_file", f"{message} {how_to_pass('codificacao', 'utf-8', 'cp1252')}") from None


def _detected(data: bytes) -> str:
    # With longer chunks the library judges the words too, and takes "AÇÃO" for noise.
    found = from_bytes(data, steps=1, chunk_size=1, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    if found is None or (b"\0" in data and not found.bom):
        message = say("O arquivo não parece texto em UTF-8, UTF-16 nem Windows-1252. É mesmo um CSV?")
        raise error("bad_file", f"{message} {how_to_pass('codificacao', 'utf-16-le', 'utf-8', 'latin-1')}")
    return codecs.lookup(found.encoding).name
