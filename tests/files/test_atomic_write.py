"""Both sides or neither, whatever stops the run."""

import errno
import gc
import itertools
import multiprocessing
import os
import re
import shutil
import stat
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import trama_py as tr
from trama_py.files import atomic_write, reading
from trama_py.files.destination import side_paths, write_sides

from ..recordings import raises

ROLES = ("treino", "teste")
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")


@pytest.fixture
def splits(iris):
    return [tr.tr_ml_split(iris, "Species", seed=seed) for seed in (1, 2)]


def write(split, folder, extension="csv", force=True):
    write_sides(split, side_paths(folder, ROLES, extension, None, force), None, force)


def files_in(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@contextmanager
def before_each_step(action):
    """Call `action` before every change to a folder."""
    busy = []

    def preceded(real):
        def step(*arguments, **more):
            if not busy:
                busy.append(True)
                try:
                    action()
                finally:
                    busy.clear()
            return real(*arguments, **more)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink", "mkdir", "rmdir", "fsync", "utime"):
            patch.setattr(os, name, preceded(getattr(os, name)))
        yield


def killed_at_each_step(call, folder):
    """A kill leaves the folder as it stands, so a copy made before each step is what each kill would leave.

    As with `cp -r`, the copies keep no file's time.
    """
    copies = []

    def copy():
        copies.append(folder.with_name(f"{folder.name}-{len(copies)}"))
        shutil.copytree(folder, copies[-1], ignore=shutil.ignore_patterns("*.trava"), copy_function=shutil.copy)

    with before_each_step(copy):
        call()
    return copies


def check(folder, extension, old, new):
    """Which split the folder holds; None if `ler` refuses a side, and then it says where the old one is."""
    found = []
    for role in ROLES:
        try:
            side = tr.ler(folder / f"{role}.{extension}")
        except tr.TramaError as cause:
            place = re.search("está inteira em '(.*?)'", str(cause))
            assert not old or tr.comparar(tr.ler(place[1]), old[role]).ok
            found.append(None)
        else:
            found += [split for split in (old, new) if split and tr.origem(side) == tr.origem(split[role])]
    assert len(found) == 2 and (found[0] is new) == (found[1] is new)
    # Other programs know nothing of an unfinished run.
    there = [
        Path(shutil.copy(path, folder / "copia"))
        for path in folder.glob("t*")
        if not (folder / "copia").mkdir(exist_ok=True)
    ]
    assert len({tr.origem(tr.ler(path)).divisao for path in there if path.suffix != ".json"}) <= 1
    shutil.rmtree(folder / "copia", ignore_errors=True)
    return found[0] if found[0] is found[1] else None


@pytest.mark.parametrize(("extension", "first"), [("csv", False), ("csv", True), ("parquet", False)])
def test_a_kill_at_every_step(splits, tmp_path, extension, first):
    (old, new), folder = (None, splits[1]) if first else splits, tmp_path / "s"
    folder.mkdir()
    if old:
        write(old, folder, extension)
    copies = killed_at_each_step(lambda: write(new, folder, extension), folder)
    states = [check(copy, extension, old, new) for copy in copies]
    assert states[0] is old and states[-1] is new and any(state is None for state in states)
    for copy in copies:
        write(new, copy, extension)
        assert files_in(copy) == files_in(folder)


def test_a_kill_leaves_a_lone_file_whole_and_the_next_write_clears_what_it_left(iris, tmp_path):
    (folder := tmp_path / "s").mkdir()
    tr.salvar(iris, folder / "t.parquet")
    copies = killed_at_each_step(lambda: tr.salvar(iris[:9], folder / "t.parquet"), folder)
    assert {len(tr.ler(copy / "t.parquet")) for copy in copies} == {len(iris), 9}
    for copy in copies:
        tr.salvar(iris, copy / "t.parquet")
        assert list(files_in(copy)) == ["t.parquet"]


def test_the_next_run_first_puts_the_old_sides_back_and_can_be_killed_too(splits, tmp_path):
    write(splits[0], folder := tmp_path / "s")
    before = files_in(folder)
    copies = killed_at_each_step(lambda: write(splits[1], folder), folder)
    worst = [copy for copy in copies if check(copy, "csv", *splits) is None][-1]

    def refused():
        with raises("tr_ml_error_file_exists", "--sobrescrever"):
            write(splits[1], worst, force=False)

    for copy in killed_at_each_step(refused, worst):
        assert check(copy, "csv", *splits) is not splits[1]
    assert files_in(worst) == before


def test_an_interrupt_at_any_step_leaves_one_split_and_nothing_hidden(splits, tmp_path):
    whole = []
    for split in splits:
        write(split, tmp_path)
        whole.append(files_in(tmp_path))
    for at in itertools.count():
        write(splits[0], tmp_path)
        steps = itertools.count()

        def interrupt(steps=steps, at=at):
            if next(steps) == at:
                raise KeyboardInterrupt

        try:
            with before_each_step(interrupt):
                write(splits[1], tmp_path)
            break
        except KeyboardInterrupt:
            assert files_in(tmp_path) in whole
    assert at > 10


def test_an_old_validation_side_goes_with_its_split_but_another_file_of_that_name_stays(iris, splits, tmp_path):
    old, folder = tr.tr_ml_split(iris, "Species", 0.6, validacao=0.2), tmp_path / "s"
    write_sides(old, side_paths(folder, old.roles, "csv", None, False), None, False)
    for copy in killed_at_each_step(lambda: write(splits[0], folder), folder):
        shutil.rmtree(copy / ".trama_py", ignore_errors=True)
        assert len({tr.origem(tr.ler(path)).divisao for path in copy.glob("*.csv")}) <= 1
    assert len(files_in(folder)) == 4
    (folder / "validacao.csv").write_text("a\n1\n")
    write(splits[1], folder)
    assert len(files_in(folder)) == 5


def test_of_two_runs_into_one_folder_only_one_succeeds(splits, tmp_path):
    together = threading.Barrier(2)

    def run(split):
        paths = side_paths(tmp_path / "s", ROLES, "csv", None, False)
        together.wait()
        write_sides(split, paths, None, False)

    with ThreadPoolExecutor(2) as pool:
        failures = [future.exception() for future in [pool.submit(run, split) for split in splits]]
    assert sorted(str(failure and failure.classe) for failure in failures) == ["None", "tr_ml_error_file_exists"]
    assert check(tmp_path / "s", "csv", *splits) is splits[failures.index(None)]


def test_a_read_only_file_is_refused_before_anything_changes(splits, tmp_path):
    write(splits[0], tmp_path)
    before = files_in(tmp_path)
    (tmp_path / "teste.csv").chmod(0o444)
    with raises("tr_ml_error_file_access", "teste.csv.*somente de leitura"):
        write(splits[1], tmp_path)
    assert files_in(tmp_path) == before


@posix
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("extension", ["xlsx", "parquet", "feather"])
def test_a_disk_that_fills_up_in_the_middle(extension, iris, tmp_path, monkeypatch):
    import resource

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limit[1]))
    try:
        with raises("tr_ml_error_file_access", "tamanho que o disco aceita"):
            tr.salvar(iris, tmp_path / f"t.{extension}")
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert not files_in(tmp_path)


@posix
def test_a_side_file_is_as_private_as_its_table(sides, tmp_path):
    (tmp_path / "t.csv").touch(0o600)
    tr.salvar(sides.teste, tmp_path / "t.csv")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2


@posix
def test_the_mark_follows_a_symbolic_link(sides, tmp_path):
    (tmp_path / "d").mkdir()
    tr.salvar(sides.teste, real := tmp_path / "d" / "t.csv")
    (link := tmp_path / "atalho.csv").symlink_to(real)
    assert tr.origem(tr.ler(link)).papel == "teste"
    tr.salvar(sides.treino, link)
    assert link.is_symlink() and tr.origem(tr.ler(real)).papel == "treino"


def test_a_run_that_cannot_be_undone_whole_is_not_cleared(splits, tmp_path):
    write(splits[0], folder := tmp_path / "s")
    before = files_in(folder)
    copies = killed_at_each_step(lambda: write(splits[1], folder), folder)
    worst = [copy for copy in copies if not (copy / "teste.csv").exists()][-1]
    (worst / "teste.csv").write_text("a\n1\n")
    with raises("tr_ml_error_interrupted_write", "teste.csv.*Tire-o"):
        write(splits[1], worst)
    (worst / "teste.csv").unlink()
    atomic_write.recover([worst / "teste.csv"])
    assert files_in(worst) == before


def test_undoing_a_write_of_the_same_content_loses_nothing(splits, tmp_path):
    write(splits[0], folder := tmp_path / "s")
    for copy in killed_at_each_step(lambda: write(splits[0], folder), folder):
        atomic_write.recover([copy / "teste.csv"])
        assert files_in(copy).items() >= files_in(folder).items()


def test_a_save_between_the_reading_of_a_table_and_of_its_side_file(sides, tmp_path, monkeypatch):
    tr.salvar(sides.treino, path := tmp_path / "t.csv")
    real, saves = reading.read_bytes, [sides.teste]

    def after_a_save(side_file):
        while saves:
            tr.salvar(saves.pop(), path)
        return real(side_file)

    monkeypatch.setattr(reading, "read_bytes", after_a_save)
    table = tr.ler(path)
    assert tr.origem(table) == tr.origem(sides.teste) and len(table) == len(sides.teste)


def test_a_reader_waits_for_a_writer_at_any_step(sides, tmp_path):
    tr.salvar(sides.treino, path := tmp_path / "t.csv")
    reads = []
    with ThreadPoolExecutor(20) as pool, pytest.MonkeyPatch.context() as patch:
        real = os.replace
        patch.setattr(os, "replace", lambda *paths: (real(*paths), reads.append(pool.submit(tr.ler, path))))
        tr.salvar(sides.teste, path)
    assert len(reads) > 3 and {tr.origem(read.result()).papel for read in reads} == {"teste"}


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_is_forked_during_a_save_does_not_keep_the_lock(iris, tmp_path):
    forking = multiprocessing.get_context("fork")
    may_end = forking.Event()
    child = forking.Process(target=may_end.wait, args=[30])
    atomic_write.write_atomically({tmp_path / "a.csv": lambda _: child.start()})
    tr.salvar(iris, tmp_path / "b.csv")
    assert child.is_alive()
    may_end.set()
    child.join()


def test_a_disk_that_allows_no_chmod(splits, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "")

    write(splits[0], tmp_path)
    for name in ("chmod", "fchmod", "utime"):
        monkeypatch.setattr(os, name, refuse, raising=False)
    write(splits[1], tmp_path)
    monkeypatch.undo()
    assert check(tmp_path, "csv", *splits) is splits[1]


def test_a_passing_sharing_violation_at_every_rename(splits, tmp_path, monkeypatch):
    write(splits[0], tmp_path)
    real, tries = os.replace, itertools.count()

    def every_other_time(*paths):
        if next(tries) % 2 == 0:
            raise PermissionError(errno.EACCES, "")
        real(*paths)

    monkeypatch.setattr(os, "replace", every_other_time)
    write(splits[1], tmp_path)
    assert check(tmp_path, "csv", *splits) is splits[1]


@posix
@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_the_folder_is_synced_after_the_renames(sides, extension, tmp_path, monkeypatch):
    path, synced = tmp_path / f"t.{extension}", []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((stat.S_ISDIR(os.fstat(file).st_mode), path.exists())))
    tr.salvar(sides.teste, path)
    assert synced[-1] == (True, True)
