from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from memory_service import Store, read_image
from tests.material import encoded


def test_a_folder_is_stored_and_recalled(run):
    assert run("store bank photos") == (0, "Stored 3 images in 'bank', which holds 3.\n", "")
    ran = run("recall bank cues --out found --json")
    assert [(line["input"], line["id"]) for line in ran.objects] == [
        ("cues/a.png", "a.png"),
        ("cues/b.PNG", "b.PNG"),
        ("cues/trip/c.png", "trip/c.png"),
    ]
    assert Path("found/trip/c.png").read_bytes() == Path("photos/trip/c.png").read_bytes()


def test_a_bad_file_is_reported_and_the_rest_are_done(run):
    Path("photos/broken.jpg").write_text("not a picture")
    for command, done in ("store", "Stored 3 images"), ("recall", "recalled trip/c.png"):
        ran = run(f"{command} bank photos absent.png")
        assert ran.code == 1
        assert done in ran.out
        assert [line.split()[1] for line in ran.err.splitlines()] == [
            "photos/broken.jpg",
            "absent.png",
        ]


def test_inputs_are_never_overwritten(run):
    run("store bank photos")
    before = Path("cues/a.png").read_bytes()
    ran = run("recall bank cues/a.png --out photos/../cues")
    assert (ran.code, Path("cues/a.png").read_bytes()) == (1, before)
    assert "would overwrite" in ran.err


def test_a_mask_file_is_white_where_to_trust(run, photos):
    run("store bank photos")
    known = np.zeros((48, 48, 3), np.uint8)
    known[:16] = 255
    Path("mask.png").write_bytes(encoded(known))
    Path("cue.png").write_bytes(encoded(np.where(known, photos[0], photos[1])))
    assert "recalled a.png" in run("recall bank cue.png --mask mask.png").out


def test_vectors_are_matched_to_columns_by_name(run):
    Path("stored.csv").write_text("id,a,b,c\nlow,1,20,300\nhigh,9,70,100\n")
    Path("cues.csv").write_text("c,b,a\n100,70,9\n300,,1\n")
    assert run("store bank stored.csv").code == 0
    ran = run("recall bank cues.csv --json --out found")
    assert [line["id"] for line in ran.objects] == ["high", "low"]
    assert_array_equal(np.load("found/cues.npy"), [[9, 70, 100], [1, 20, 300]])


def test_a_refused_row_keeps_its_place_in_the_output(run):
    Path("stored.csv").write_text("a,b,c\n1,2,3\n9,5,1\n")
    Path("cues.csv").write_text("a,b,c\n1,2,3\nNA,NA,NA\n9,5,1\n")
    run("store bank stored.csv")
    assert run("recall bank cues.csv --out found").code == 1
    assert_array_equal(np.load("found/cues.npy"), [[1, 2, 3], [np.nan] * 3, [9, 5, 1]])
    assert "2 of them replaced" in run("store bank stored.csv").out


def test_a_code_bank_repairs_the_rows_of_a_table_and_a_whole_grid(run):
    with Store("memory.db") as store:
        lines = ["exactly 1 in each row", "exactly 1 in each column"]
        store.create_bank("grid", "code", shape=(2, 2), constraints=lines)
    Path("grid.csv").write_text("0.2,0.9\n0.6,0.7\n")
    assert run("recall grid grid.csv").out.startswith("grid.csv: recalled 0110")
    assert run("bank create two --shape 5 --constraint 2").code == 0
    Path("rows.csv").write_text("0.9,0.1,0.6,0.8,0\n1,1,1,0,0\n")
    first, second = run("recall two rows.csv --json").objects
    assert (first["pattern"], second["status"]) == ([1, 0, 0, 1, 0], "ambiguous")
    assert "Valid words: 10" in run("bank show two").out
    assert run("store two rows.csv").code == 2


def test_banks_are_created_listed_shown_and_deleted(run, monkeypatch):
    monkeypatch.setenv("MEMORY_SERVICE_DB", "other.db")
    assert run("bank create [red] --rule projection --shape 16x16").code == 0
    run("store [red] photos")
    assert "[red]" in run("bank list").out
    [shown] = run("bank show [red] --json").objects
    assert (shown["count"], shown["shape"], shown["rule"]) == (3, [16, 16, 3], "projection")
    assert "Guaranteed to settle" in run("bank show [red]").out
    assert run("bank delete [red]").out == "Deleted '[red]' and its 3 patterns.\n"
    assert run("bank list --json").out == ""
    assert not Path("memory.db").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("recall other cues", "no bank 'other'"),
        ("recall bank cues --db absent.db", "no database absent.db"),
        ("recall bank cues --colour", "--colour"),
        ("store other photos --rule oja", "no rule 'oja'"),
        ("store other photos --shape big", "write it as 128x128"),
        ("store bank photos --rule hebbian", "has rule exponential"),
        ("bank create bank", "already a bank"),
        ("serve --host 0.0.0.0", "use 127.0.0.1"),
    ],
)
def test_wrong_usage_exits_with_2_and_changes_nothing(run, line, message):
    run("store bank photos")
    before = run("bank list --json")
    ran = run(line)
    assert ran.code == 2
    assert message in ran.err
    assert run("bank list --json") == before


def test_the_demo_recalls_every_photo_with_every_network(run):
    ran = run("demo --out shown")
    rows = [line.split() for line in ran.out.splitlines() if " of 6" in line]
    assert {row[0] for row in rows} == {"complex", "quaternion", "octonion", "bipolar"}
    assert {(row[2], row[5]) for row in rows} == {("6", "unknown")}
    assert read_image("shown/recall.png").std() > 50
    with Store("shown/demo.db") as store:
        assert {len(bank) for bank in store.banks()} == {6}
