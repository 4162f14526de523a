"""`salvar` and then `ler`, in every format."""

import errno
import json
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import given, settings

import trama_py as tr
from trama_py.files.columnar import writing
from trama_py.files.text import xlsx

from ..generated import tables
from ..recordings import GOLDEN, ROOT, load, raises
from ..samples import awkward

FORMATS = ["csv", "tsv", "csv.gz", "xlsx", "parquet", "feather", "rds"]


def round_trip(table, path):
    tr.salvar(table, path)
    return tr.ler(path)


def assert_same(found, expected):
    assert tr.impressoes(found) == tr.impressoes(expected)
    assert tr.origem(found) == tr.origem(expected)
    pd.testing.assert_frame_equal(tr.desmarcar(found), tr.desmarcar(expected).reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_side_comes_back_whole(extension, tmp_path):
    for side in tr.tr_ml_split(awkward(), "y"):
        for rows in (side, side.head(1), side.head(0)):
            assert_same(round_trip(rows, tmp_path / f"t.{extension}"), rows)


@pytest.mark.parametrize("extension", FORMATS)
def test_an_unmarked_table_comes_back_whole(extension, tmp_path):
    for data in (awkward(), pd.DataFrame({"x": ["a", None, "b,c", None]})):
        assert_same(round_trip(data, tmp_path / f"t.{extension}"), data)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "rds"])
@settings(max_examples=25)
@given(data=tables())
def test_generated_sides_keep_their_fingerprints(data, extension, tmp_path):
    side = tr.tr_ml_split(data, "y").teste
    back = round_trip(side, tmp_path / f"t.{extension}")
    assert (tr.impressoes(back), tr.origem(back)) == (tr.impressoes(side), tr.origem(side))


@pytest.mark.parametrize("extension", FORMATS)
def test_history_index_and_rs_units_are_kept(sides, extension, tmp_path):
    path = tmp_path / f"t.{extension}"
    stack = round_trip(pd.concat(sides).drop(columns="Sepal.Width"), path)
    assert tr.origem(stack).stack and not tr.origem(stack.iloc[:74]).stack
    assert not tr.origem(round_trip(pd.concat([sides.treino] * 2), path)).stack
    named = sides.teste.set_index("Species")
    assert round_trip(named, path).equals(named)
    from_r = tr.ler(GOLDEN / "from_r" / "awkward.rds")
    assert tr.impressoes(round_trip(from_r, path)) == tr.impressoes(from_r)


def test_what_r_saved(sides):
    def read(name):
        return tr.ler(GOLDEN / "from_r" / name)

    recorded = load("split/iris_binaria")["calls"][0]["expect"]
    both = read("iris_binaria_both.rds")
    for side in (
        read("iris_binaria_teste.rds"),
        read("iris_binaria_teste.parquet"),
        both.teste,
        both["teste"],
    ):
        assert tr.origem(side).to_dict()["teste"] == {
            name: recorded[name] for name in ("impressao", "n_teste", "n_treino")
        }
        assert tr.comparar(side, sides.teste).ok and side["Species"].dtype == "category"
    assert tr.origem(both.treino).papel == "treino" and tr.origem(read("iris_binaria_stacked.rds")).stack

    data = read("awkward.rds")
    assert [data[name].dtype.kind for name in ("num", "Inteiro", "lógico", "9", "quando", "horas")] == list("fibMMm")
    assert str(data["quando"].dt.tz) == "America/Sao_Paulo" and tr.origem(data) is None
    for role in ("treino", "teste"):
        assert tr.comparar(read(f"awkward_{role}.rds"), tr.tr_ml_split(data, "y")[role]).ok


STORED = [path for path in sorted((ROOT / "tests" / "stored").glob("*/*")) if path.suffix not in (".json", "")]


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_stored_format_still_opens(path, sides):
    """These files are never written again: a new format version adds a folder."""
    stored = pd.read_pickle(path) if path.suffix == ".pickle" else tr.ler(path)
    assert tr.origem(stored) == tr.origem(sides.teste) and tr.impressoes(stored) == tr.impressoes(sides.teste)


def test_pandas_finds_the_mark_in_our_parquet_and_we_in_its(sides, tmp_path):
    tr.salvar(sides.teste, tmp_path / "a.parquet")
    sides.teste.to_parquet(tmp_path / "b.parquet")
    assert (
        tr.origem(pd.read_parquet(tmp_path / "a.parquet"))
        == tr.origem(tr.ler(tmp_path / "b.parquet"))
        == tr.origem(sides.teste)
    )


def test_a_huge_mark_is_kept_whole_in_parquet(sides, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "ROOM", 100)
    with pytest.warns(tr.TramaWarning, match=".rds"):
        assert tr.origem(round_trip(sides.teste, tmp_path / "t.parquet")) == tr.origem(sides.teste)
    assert tr.origem(pd.read_parquet(tmp_path / "t.parquet")) == tr.origem(sides.teste).without_rows()


def test_xlsx_holds_numbers_to_the_last_bit_and_text_as_text(tmp_path):
    data = pd.DataFrame({"x": np.random.default_rng(0).normal(size=500), "=nome": "=1+1"})
    tr.salvar(data, tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows)
    assert [row[0].value for row in rows[1:]] == data["x"].tolist()
    assert {row[1].data_type for row in rows} == {"s"}


@pytest.mark.parametrize(
    ("extension", "column", "message"),
    [
        ("xlsx", np.zeros(xlsx.MOST_ROWS + 1), "1048575"),
        ("xlsx", ["a" * 40_000], "32767"),
        ("rds", [2**53 + 1], "2\\^53"),
        ("rds", ["a\0b"], "nulo"),
        ("parquet", [1j], "texto"),
        ("xlsx", np.array(["12000-01-01"], "M8[s]"), "9999"),
        ("csv", np.array(["12000-01-01"], "M8[s]"), "9999"),
    ],
    ids=["rows", "text", "integer", "nul", "complex", "year", "year in csv"],
)
def test_what_a_format_cannot_hold_is_refused_before_writing(extension, column, message, tmp_path):
    with pytest.raises(tr.TramaError, match=message):
        tr.salvar(pd.DataFrame({"x": column}), tmp_path / f"t.{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_what_only_r_cannot_hold_stays_exact(extension, tmp_path):
    data = pd.DataFrame({"x": [2**53 + 1, 1], "t": ["a\0b", "a"]})
    assert round_trip(data, tmp_path / f"t.{extension}").to_dict("list") == data.to_dict("list")


def test_an_unmarked_factor_keeps_its_own_level_order(tmp_path):
    data = pd.DataFrame({"x": pd.Categorical(["alto", "baixo"], ["baixo", "alto"]), "n": [1, 2]})
    assert_same(round_trip(data, tmp_path / "t.csv"), data)


@pytest.mark.parametrize("extension", ["csv", "rds"])
@pytest.mark.parametrize(("step", "at"), [("fsync", 1), ("fsync", 2), *(("replace", n) for n in range(1, 5))])
def test_a_failed_write_leaves_the_old_files(sides, extension, step, at, tmp_path, monkeypatch):
    at = at if extension == "csv" else 1
    path = tmp_path / f"t.{extension}"
    tr.salvar(sides.treino, path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    real, calls = getattr(os, step), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == at:
            raise OSError(errno.ENOSPC, "")
        return real(*arguments)

    monkeypatch.setattr(os, step, failing)
    with raises("tr_ml_error_file_access", "disco está cheio"):
        tr.salvar(sides.teste, path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "feather", "rds", "csv.gz"])
def test_a_cut_or_foreign_file_is_a_clear_error(iris, extension, tmp_path):
    path = tmp_path / f"t.{extension}"
    tr.salvar(iris, path)
    whole = path.read_bytes()
    for content in (whole[: len(whole) // 2], b"", b"\x00\x01 not a table \xff\x81"):
        path.write_bytes(content)
        with raises("tr_ml_error_bad_file", path.name):
            tr.ler(path)


@pytest.mark.parametrize("extension", FORMATS)
def test_an_unmarked_column_keeps_its_dtype(extension, tmp_path):
    late = pd.to_datetime(["2024-01-01 23:30", "2024-01-02 22:00"]).tz_localize("America/Sao_Paulo")
    for column in (
        late,
        late.tz_localize(None),
        np.int8([1, 2]),
        np.float32([0.5, 1]),
        [1.0, 2.0],
        pd.Categorical(["a", "b"]),
        pd.array([1, 2], "Int64"),
        ["12%", "3%"],
        ["01/02/2024", "03/04/2024"],
        late.tz_convert("dateutil/America/Sao_Paulo"),
        pd.Categorical([0.3, 0.1 + 0.2]),
    ):
        data = pd.DataFrame({"x": column})
        assert_same(round_trip(data, tmp_path / f"t.{extension}"), data)


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_rows_that_look_like_a_total_or_a_note_come_back(extension, tmp_path):
    data = pd.DataFrame({"uf": ["a", "b", "Total", "Fonte: x", None], "n": [1.5, 2, 3.5, None, None]})
    assert_same(round_trip(data, tmp_path / f"t.{extension}"), data)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_the_last_microsecond_of_the_calendar(extension, tmp_path):
    data = pd.DataFrame({"x": np.array(["9999-12-31 23:59:59.999999", "2024-01-01 10:00"], "M8[us]")})
    assert_same(round_trip(data, tmp_path / f"t.{extension}"), data)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "rds", "parquet", "feather"])
def test_a_marked_side_whose_levels_r_would_merge(extension, tmp_path):
    data = pd.DataFrame({"y": np.arange(12) / 7, "x": pd.Categorical([0.3, 0.1 + 0.2, None, 1] * 3)})
    side = tr.tr_ml_split(data, "y").treino
    assert side["x"].nunique() == 3
    assert_same(round_trip(side, tmp_path / f"t.{extension}"), side)


def test_a_name_that_leaves_no_room_for_a_side_file(sides, tmp_path):
    path, data = tmp_path / f"{'a' * 246}.csv", pd.DataFrame({"x": [1, 2]})
    assert_same(round_trip(data, path), data)
    with raises("tr_ml_error_file_access", "longo demais"):
        tr.salvar(sides.teste, path)
    assert list(tmp_path.iterdir()) == [path] and tr.ler(path).equals(data)


@pytest.mark.parametrize("extension", ["parquet", "feather"])
def test_the_types_that_another_program_gave_are_kept(extension, tmp_path):
    data = pd.DataFrame({"f": pd.Categorical(["a", "b"]), "t": ["u", "v"], "d": pd.to_timedelta([8, 5], "s")})
    tr.salvar(data, path := tmp_path / f"t.{extension}")
    module = getattr(pyarrow, extension)
    metadata = module.read_table(pyarrow.BufferReader(path.read_bytes())).schema.metadata
    edited = pd.DataFrame({"f": pd.Categorical(["a", "b"], ["b", "a"]), "t": pd.Categorical(["u", "v"]), "d": [8.0, 5]})
    table = pyarrow.table(edited).replace_schema_metadata(metadata)
    (module.write_table if extension == "parquet" else module.write_feather)(table, path)
    with pytest.warns(tr.TramaWarning, match="já não é o que foi salvo"):
        pd.testing.assert_frame_equal(tr.ler(path), edited, check_categorical=False)
        assert list(tr.ler(path)["f"].cat.categories) == ["b", "a"]


def test_a_stale_side_file_does_not_type_other_data(tmp_path):
    tr.salvar(pd.DataFrame({"x": ["1", "2"]}), tmp_path / "t.csv")
    (tmp_path / "t.csv").write_text("x\n5\n6\n")
    assert tr.ler(tmp_path / "t.csv")["x"].tolist() == [5, 6]


@pytest.mark.parametrize("extension", ["parquet", "feather"])
def test_no_flipped_bit_changes_a_value_or_the_mark_in_silence(extension, tmp_path):
    side = tr.tr_ml_split(awkward().assign(grande=2**60), "y").teste
    tr.salvar(side, path := tmp_path / f"t.{extension}")
    whole, rng, noticed = path.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert_same(tr.ler(path), side)
        except (tr.TramaError, tr.TramaWarning):
            noticed += 1
    assert noticed > 20


@pytest.mark.parametrize("extension", ["parquet", "feather"])
def test_another_programs_change_is_reported_and_the_mark_stays(sides, extension, tmp_path):
    tr.salvar(sides.teste, path := tmp_path / f"t.{extension}")
    module = getattr(pyarrow, extension)
    table = module.read_table(pyarrow.BufferReader(path.read_bytes()))
    (module.write_table if extension == "parquet" else module.write_feather)(table.slice(1), path)
    with pytest.warns(tr.TramaWarning, match="já não é o que foi salvo"):
        assert tr.origem(tr.ler(path)).papel == "teste"


def test_threads_leave_the_warnings_as_they_were(iris, tmp_path):
    paths = [tmp_path / f"{n}.{extension}" for n in range(6) for extension in ("csv", "rds")]
    round_trip(iris, paths[0]), round_trip(iris, paths[1])  # Importing a library may add a filter of its own.
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert all(table.equals(iris) for table in pool.map(partial(round_trip, iris), paths))
    assert warnings.filters == before


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_deleting_a_row_keeps_the_others_as_they_were(extension, tmp_path):
    side = tr.tr_ml_split(pd.DataFrame({"y": np.arange(40) / 7, "t": ["a ", "NA"] * 20}), "y").teste
    tr.salvar(side, path := tmp_path / f"t.{extension}")
    tr.salvar(side.iloc[1:], tmp_path / f"menor.{extension}")
    path.write_bytes((tmp_path / f"menor.{extension}").read_bytes())
    with pytest.warns(tr.TramaWarning, match="mudou"):
        assert tr.impressoes(tr.ler(path)) == tr.impressoes(side)[1:]


class TestSideFile:
    @pytest.fixture
    def path(self, tmp_path):
        self.side = tr.tr_ml_split(
            pd.DataFrame(np.random.default_rng(0).random((800, 2)), columns=["x", "y"]), "y"
        ).teste
        tr.salvar(self.side, tmp_path / "teste.csv")
        return tmp_path / "teste.csv"

    def test_saving_again_in_another_dialect_changes_nothing(self, path):
        self.side.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n")
        assert tr.origem(tr.ler(path)) == tr.origem(self.side)

    @pytest.mark.parametrize(
        "edit",
        [lambda t: t, lambda t: t.sort_values("x"), lambda t: t.head(20), lambda t: t.assign(z=1).iloc[1:]],
    )
    def test_the_mark_survives_a_spreadsheets_edits_and_they_are_reported(self, path, edit):
        edit(self.side).to_csv(path, index=False, float_format="%.15g")
        with pytest.warns(tr.TramaWarning, match="teste.csv.origem.json"):
            assert tr.origem(tr.ler(path)).papel == "teste"

    @pytest.mark.parametrize("other", [lambda t: t + 1, lambda t: t[["x"]]])
    def test_one_of_other_data_is_refused(self, path, other):
        other(self.side).to_csv(path, index=False)
        with raises("tr_ml_error_bad_side_file", "outros dados"):
            tr.ler(path)

    @pytest.mark.parametrize("text", ["{", "[]", '{"formato": 1}', '{"formato": 2}', '{"formato": 3}'])
    def test_a_damaged_one_is_refused(self, path, text):
        path.with_name("teste.csv.origem.json").write_text(text)
        with raises("tr_ml_error_bad_side_file", "apague-o"):
            tr.ler(path)

    def test_no_flipped_bit_changes_it_in_silence(self, path):
        side = path.with_name("teste.csv.origem.json")
        whole, refused = side.read_bytes(), 0
        for at in range(0, len(whole), 23):
            side.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 7]) + whole[at + 1 :])
            try:
                assert_same(tr.ler(path), self.side)
            except tr.TramaError as cause:
                refused += cause.classe == "tr_ml_error_bad_side_file"
        assert refused > 0.9 * len(whole) / 23

    def test_it_is_versioned_and_never_left_stale(self, path):
        assert json.loads(path.with_name("teste.csv.origem.json").read_text())["formato"] == 2
        tr.salvar(tr.desmarcar(self.side), path)
        assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("places", "compressed"), [(0, True), (17, False)])
def test_a_large_feather_is_compressed_only_if_that_shrinks_it(places, compressed, tmp_path):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=100_000).round(places)})
    tr.salvar(table, path := tmp_path / "t.feather")
    assert (path.stat().st_size < table["x"].nbytes) == compressed
    assert (read := tr.ler(path)).equals(table)
    read.loc[0, "x"] = 7  # Not a read-only view of the file's bytes.
    assert read["x"][0] == 7
