import subprocess
import sys
from functools import partial

import polars as pl
import pytest

import veracity
from tests import worlds
from veracity.result.saved import writing


@pytest.fixture
def claims(tmp_path):
    worlds.from_rows("aab", "abb", "ba-").write_csv(tmp_path / "claims.csv")
    return tmp_path / "claims.csv"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_command_writes_the_promised_columns_and_says_what_it_did(cli, claims, tmp_path):
    run = cli("fuse", claims, "-o", tmp_path / "out", "--method", "vote")
    assert (run.code, run.err) == (0, "")
    assert "8 claims by 3 sources" in run.out
    assert "2 had a conflict" in run.out
    for name, first in {
        "values": "object,value,confidence,status",
        "sources": "source,trust,claims",
        "dependence": "source,other,probability,kind",
    }.items():
        assert (tmp_path / "out" / f"{name}.csv").read_text().startswith(first)


@pytest.mark.parametrize("format", ["parquet", "xlsx"])
def test_another_format_takes_the_place_of_the_old_tables(cli, claims, tmp_path, format):
    cli("fuse", claims, "-o", tmp_path / "out", "--method", "vote")
    cli("fuse", claims, "-o", tmp_path / "out", "--method", "vote", "--format", format)
    (written,) = (tmp_path / "out").glob("values.*")
    read = pl.read_parquet if format == "parquet" else partial(pl.read_excel, engine="openpyxl")
    assert read(written)["value"].to_list() == ["a", "a", "b"]


def test_a_folder_that_is_not_a_result_is_left_alone(cli, claims, tmp_path):
    before = contents(tmp_path)
    run = cli("fuse", claims, "-o", tmp_path)
    assert run.code == 2
    assert "not a veracity result" in run.err
    assert contents(tmp_path) == before


def test_the_users_own_files_in_a_result_survive_a_new_run(cli, claims, tmp_path):
    out = tmp_path / "out"
    cli("fuse", claims, "-o", out, "--method", "vote")
    (out / "checked.csv").write_text("object,value\no1,b\n")
    assert (
        cli("fuse", claims, "-o", out, "--method", "vote", "--gold", out / "checked.csv").code == 0
    )
    assert (out / "checked.csv").read_text() == "object,value\no1,b\n"
    assert "given" in (out / "values.csv").read_text()


def test_the_users_files_survive_wherever_they_are_and_stay_the_same_files(claims, tmp_path):
    out = tmp_path / "out"
    veracity.fuse(claims, "vote", out=out)
    mine = claims.rename(out / "data/claims.csv")
    (out / "empty").mkdir()
    (out / "data/tables/vendors.parquet").touch()
    with (out / "run.log").open("w") as log:
        veracity.fuse(mine, "sums", out=out)
        log.write("done")
    assert (out / "run.log").read_text() == "done"
    assert mine.exists() and (out / "empty").is_dir()
    assert (out / "data/tables/vendors.parquet").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot swap folders")
def test_a_shell_that_stands_in_the_result_sees_the_new_one(cli, claims, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    assert cli("fuse", claims, "-o", ".", "--method", "vote").code == 0
    assert cli("update", ".", "--refit").code == 0
    assert veracity.load(".").outcome.about.updates == 1


def test_a_table_of_the_result_is_not_replaced_while_it_is_an_input(cli, claims, tmp_path):
    out = tmp_path / "out"
    veracity.fuse(claims, "vote", out=out)
    (out / "values.csv").write_text("object,value\no1,b\n")
    before = contents(tmp_path)
    for command in (["fuse", claims, "-o", out], ["update", out]):
        assert "is an input" in cli(*command, "--gold", out / "values.csv").err
    assert contents(tmp_path) == before


def test_a_file_named_like_the_manifest_does_not_make_a_folder_a_result(cli, claims, tmp_path):
    (tmp_path / "veracity.json").write_text('{"my": "settings"}')
    assert "not a veracity result" in cli("fuse", claims, "-o", tmp_path).err


@pytest.mark.parametrize(
    ("failure", "code"), [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_while_writing_leaves_the_old_result(
    cli, claims, tmp_path, monkeypatch, failure, code
):
    cli("fuse", claims, "-o", tmp_path / "out", "--method", "vote")
    before = contents(tmp_path)

    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr(writing, "write_table", fail)
    assert cli("fuse", claims, "-o", tmp_path / "out", "--method", "truthfinder").code == code
    assert contents(tmp_path) == before


def test_users_text_cannot_drive_the_terminal(cli, tmp_path):
    (tmp_path / "claims.csv").write_text("source,object,value\n\x1b[2J[bold]a,x,1\n")
    run = cli("fuse", tmp_path / "claims.csv", "-o", tmp_path / "out", "--method", "vote")
    assert "\x1b" not in run.out
    assert "[bold]a" in run.out


def test_help_loads_none_of_the_heavy_libraries():
    code = "import sys, veracity.cli; print({'numpy', 'numba', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("place", ["claims.csv/out", "/proc/out"])
def test_a_place_that_cannot_be_written_is_one_clear_error(cli, claims, place):
    run = cli("fuse", claims, "-o", claims.parent / place, "--method", "vote")
    assert run.code == 2
    assert "cannot be written" in run.err
