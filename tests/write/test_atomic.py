import os
import tempfile

import polars as pl
import pytest

from veracity.errors import OutputError
from veracity.write import atomic_file, write_table
from veracity.write.tables import FORMATS

TABLE = pl.select(number=pl.int_range(5_000).hash().cast(pl.String))


def contents(folder):
    return [file.read_text() for file in folder.iterdir()]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_full_disk_gives_one_error_and_leaves_only_the_old_file(tmp_path, monkeypatch, kind):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # the limit would cut it short
    (path := tmp_path / f"t.{kind}").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OutputError, match=f"t.{kind} cannot be written: File too large. "):
            write_table(TABLE, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == ["old"]


def test_an_interrupt_leaves_only_the_old_file(tmp_path):
    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == ["old"]


def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "t.csv").write_text("old")
    path.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    with atomic_file(link) as draft:
        assert draft.stat().st_mode == path.stat().st_mode
        draft.write_text("new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_new_file_has_the_usual_rights(tmp_path):
    write_table(TABLE, tmp_path / "t.csv")
    (tmp_path / "usual").touch()
    assert (tmp_path / "t.csv").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="only root can give files away")
def test_a_replaced_file_keeps_its_owner(tmp_path):
    (path := tmp_path / "t.csv").touch()
    os.chown(path, 1234, 5678)
    write_table(TABLE, path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x" * 300 + ".csv", "too long"), ("file/t.csv", "Not a directory"), ("d.csv", "not a file")],
    ids=["long", "below a file", "folder"],
)
def test_an_impossible_name_gives_one_error(tmp_path, name, cause):
    (tmp_path / "file").touch()
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(OutputError, match=cause):
        write_table(TABLE, tmp_path / name)
