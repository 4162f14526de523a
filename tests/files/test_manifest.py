"""The stored hashes, computed again from their definitions in docs/algorithm.md."""

import json
import struct

import pandas as pd
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

import trama_py as tr


def packed(kind, *values):
    return struct.pack(f"<{len(values)}{kind}", *values)


def mix(h, value):
    h ^= value
    h = (h ^ h >> 32) * 0x9E3779B97F4A7C15 % 2**64
    return h ^ h >> 29


def test_the_hashes_are_as_specified(tmp_path):
    data = pd.DataFrame({"d": ["é", None], "c": [2**60 + 1, 1], "b": pd.Categorical(["x", None]), "a": [True, False]})
    tr.salvar(data, tmp_path / "t.csv")
    stored = json.loads((tmp_path / "t.csv.origem.json").read_text())
    a, b, d = (
        [xxh3_64_intdigest(text.encode()) for text in texts]
        for texts in (["TRUE", "FALSE"], ["x", "\x1eNA"], ["é", "\x1eNA"])
    )
    c = struct.unpack("<2Q", packed("d", 2**60, 1))
    parts = [*(packed("Q", *cells) for cells in (a, b, c)), packed("q", 2**60 + 1), packed("q", 2, -1), "é".encode()]
    assert stored["conteudo"] == xxh3_64_hexdigest("".join(map(xxh3_64_hexdigest, parts)).encode())
    rows = (mix(mix(mix(mix(0, a[n]), b[n]), (c[n] + 2**32) >> 33), d[n]) >> 16 for n in range(2))
    assert stored["amostra"].split() == list(map(str, sorted(rows)))


def test_the_checksum_is_as_specified(sides, tmp_path):
    tr.salvar(sides.teste, tmp_path / "t.csv")
    stored = json.loads((tmp_path / "t.csv.origem.json").read_text())
    checksum, seed = stored.pop("soma"), xxh3_64_intdigest(stored["marca"].encode())
    fields = json.dumps(stored | {"marca": None}, sort_keys=True, separators=(",", ":"))
    assert checksum == xxh3_64_hexdigest(fields.encode(), seed=seed)
