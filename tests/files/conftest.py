import pytest

import trama_py as tr


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tr.ler(tmp_path / name, **options)

    return read
