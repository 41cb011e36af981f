import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import veracity
from tests import worlds
from veracity.claims import part
from veracity.result.saved import manifest

FIXTURES = sorted((Path(__file__).parent / "saved").glob("format-*"))


@pytest.fixture
def out(tmp_path):
    veracity.fuse(worlds.from_rows("aab", "abb", "ba-"), "dawid-skene", out=tmp_path / "out")
    return tmp_path / "out"


def rewrite(out, change):
    """A manifest that is changed and yet consistent, as another program might write it."""
    content = json.loads((out / "veracity.json").read_text())
    del content["crc32"]
    change(content)
    content["crc32"] = manifest._checksum(content)
    (out / "veracity.json").write_text(json.dumps(content))


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_result_saved_by_an_earlier_release_opens_whole(folder, tmp_path):
    result = veracity.load(folder)
    for file in folder.glob("*.csv"):
        if file.stem != "records":
            table = result.table(file.stem)
            assert_frame_equal(table, pl.read_csv(file, schema=table.schema))
    assert len(result.claims) == result.sources["claims"].sum()
    assert "known answer" in str(result.explain("o0", "colour"))
    assert result.explain(source="s1").claims == result.sources.filter(source="s1")["claims"].item()
    assert len(result.review(3)) == 3
    assert "Who is right" in result.report()
    new = result.claims.filter(object="o1").select(
        "source", "object", "attribute", value="spelling"
    )
    again = veracity.fuse(new, prior=result).values.filter(attribute="colour")
    assert (
        again["value"].item()
        == result.values.filter(object="o1", attribute="colour")["value"].item()
    )
    result.save(tmp_path / "copy")
    assert_frame_equal(veracity.load(tmp_path / "copy").claims, result.claims)
    updated = result.update(new.with_columns(object=pl.lit("o99"), time=2), refit=True)
    assert len(updated.claims) == len(result.claims) + len(new)


def test_every_format_version_has_a_fixture():
    versions = [json.loads((f / "veracity.json").read_text())["format_version"] for f in FIXTURES]
    assert set(versions) == set(range(1, manifest.FORMAT_VERSION + 1))


def test_a_loaded_result_can_be_saved_over_itself(out):
    result = veracity.load(out)
    before = result.claims
    result.save(out)
    assert_frame_equal(result.claims, before)


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda file: file.write_bytes(file.read_bytes()[:-9]), flip_a_bit]
)
def test_any_damage_to_any_file_is_one_clear_error(out, tmp_path, harm):
    files = [out / "veracity.json", *(out / "data").rglob("*.parquet")]
    for number, file in enumerate(files):
        copy = shutil.copytree(out, tmp_path / f"copy{number}")
        harm(copy / file.relative_to(out))
        with pytest.raises(veracity.InputError, match=file.name):
            veracity.load(copy).save(tmp_path / "saved")
        assert not (tmp_path / "saved").exists()


@pytest.mark.parametrize("command", [["explain", "o1"], ["review"], ["report"]])
def test_commands_name_the_damaged_file(cli, out, command):
    flip_a_bit(out / "data/claims/00000.parquet")
    run = cli(command[0], out, *command[1:])
    assert (run.code, run.out) == (2, "")
    assert "damaged: data/claims/00000.parquet" in run.err


def test_a_folder_replaced_after_opening_is_never_read_as_the_old_one(out):
    result = veracity.load(out)
    assert len(result.values) == 3
    veracity.fuse(worlds.from_rows("bba", "baa", "ab-"), "dawid-skene", out=out)
    with pytest.raises(veracity.InputError, match="a later run has replaced"):
        result.table("values")


def test_a_damaged_result_can_be_made_again(out):
    (out / "veracity.json").write_text("{")
    assert len(veracity.fuse(worlds.from_rows("a"), "vote", out=out).values) == 1


def test_a_newer_format_asks_for_an_upgrade(out):
    (out / "veracity.json").write_text('{"format_version": 99}')
    with pytest.raises(veracity.InputError, match=r"format 99.*Upgrade"):
        veracity.load(out)


def test_fields_added_within_a_format_version_are_passed_over(out):
    rewrite(out, lambda content: content["about"].update(added_later=1))
    assert veracity.load(out).method == "dawid-skene"


def test_a_name_in_the_manifest_cannot_lead_out_of_the_folder(out):
    shutil.copy(out / "data/tables/sources.parquet", out.parent / "outside.parquet")
    rewrite(out, lambda c: c["tables"].update({"../../../outside": c["tables"]["sources"]}))
    with pytest.raises(veracity.InputError, match="damaged"):
        veracity.load(out)


def test_a_result_in_many_parts_is_explained_as_one_in_a_single_part(tmp_path, monkeypatch):
    world = worlds.labels(accuracy=[0.33, 0.8, 0.8, 0.9, 0.9], n_objects=120)

    def views(out):
        result = veracity.fuse(world.claims, "vote", gold=world.truth.head(3), out=out)
        shown = [result.explain(name) for name in ("o00000", "o00061", "o00119")]
        tables = result.review(30).rows(), result.sources_to_drop().rows()
        return *map(str, shown), str(result.explain(source="s000")), tables

    whole = views(tmp_path / "whole")
    monkeypatch.setattr(part, "MIN_SHARD", 100)
    monkeypatch.setattr(part, "MAX_SHARD", 100)
    assert views(tmp_path / "cut") == whole
    assert len(list((tmp_path / "cut/data/claims").iterdir())) > 3
