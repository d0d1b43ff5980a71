"""Denoising on the command line and over HTTP."""

import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from benchmarks.photos import noisy
from benchmarks.scenes import page
from memory_service import denoise, read_image
from memory_service.http import create_app
from tests.material import assert_same_picture, encoded, npy


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*.*")}


def test_a_folder_keeps_its_names_and_gives_what_python_gives(run):
    Path("cues/bad.jpg").write_text("not a picture")
    np.save("cues/frame.npy", read_image("cues/a.png") / 255)
    Path("cues/clean.png").write_bytes(encoded(page(0) > 127))
    before = files("cues")
    ran = run("denoise cues --out clean")
    assert ran.code == 1
    assert "cues/bad.jpg is not an image file" in ran.err
    assert "cues/a.png: noise of sigma 2" in ran.out
    assert "5 images in clean; 1 error." in ran.out
    assert files("cues") == before
    assert set(files("clean")) == set(before) - {"bad.jpg"} | {".denoised.jsonl"}
    assert files("clean")["clean.png"] == before["clean.png"]
    assert_same_picture(read_image("clean/trip/c.png"), denoise(Path("cues/trip/c.png")))
    assert not Path("memory.db").exists()


def test_a_run_goes_on_where_it_stopped_unless_something_has_changed(run, monkeypatch, photos):
    def skipped(options=""):
        return [
            one["skipped"] for one in run(f"denoise cues --out cues/clean --json {options}").objects
        ]

    replace = Path.replace

    def failing(part, path):
        if path.name == "c.png":
            raise OSError(28, os.strerror(28))
        return replace(part, path)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", failing)
        assert "No space left" in run("denoise cues --out cues/clean").err
    assert not list(Path("cues/clean/trip").iterdir())
    with Path("cues/clean/.denoised.jsonl").open("a") as journal:
        journal.write('\n["cut sho')
    assert skipped() == [True, True, False]
    Path("cues/a.png").write_bytes(encoded(noisy(photos[5], 20)))
    Path("cues/clean/b.PNG").unlink()
    assert skipped() == [False, False, True]
    assert skipped("--sigma 10") == [False] * 3
    assert skipped() == [False] * 3


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("cues --out cues", 1, "which is an input"),
        ("cues --out photos --reference photos", 1, "which is an input"),
        ("cues/a.png photos/a.png --out clean", 1, "which is the answer to cues/a.png"),
        ("cues --out clean --sheet cues/a.png", 2, "is an input"),
        ("cues --out clean --sheet clean/a.png", 2, "is an output"),
        ("cues --out clean --sheet sheet.pdf", 2, "not a PNG"),
        ("cues --out clean --quality finest", 2, "no quality"),
        ("cues --out clean --sigma -3", 2, "sigma is -3"),
        ("cues --out clean --bank pages", 2, "no database"),
        ("gone.png --out clean", 1, "cannot be read"),
    ],
)
def test_mistakes_are_named_and_cost_no_input(run, line, code, words):
    before = files("cues"), files("photos")
    ran = run(f"denoise {line}")
    assert (ran.code, words in ran.err) == (code, True), ran.err
    assert (files("cues"), files("photos")) == before


def test_scores_and_the_sheet(run, photos):
    Path("photos/b.PNG").rename("photos/b.tif")
    Path("photos/trip/c.png").unlink()
    ran = run("denoise cues --out clean --reference photos --sheet sheet.png --json")
    assert "photos has no trip/c.png" in ran.err
    clean, scores = read_image("clean/b.PNG"), ran.objects[1]
    assert scores["psnr"] == pytest.approx(peak_signal_noise_ratio(photos[1], clean), 1e-4)
    assert scores["ssim"] == pytest.approx(
        structural_similarity(photos[1], clean, channel_axis=2), 1e-3
    )
    assert np.array_equal(read_image("sheet.png")[28:76, 220:268], read_image("clean/a.png"))
    assert "Mean: PSNR 20." in run("denoise cues --out clean --reference photos").out


def test_banks_on_the_command_line(run, photos):
    run("store photos photos/a.png")
    out = run("denoise cues --out clean --bank photos").out
    assert "cues/a.png: recalled a.png" in out
    assert "cues/b.PNG: not recalled from 'photos', so the built-in memory was used" in out
    assert np.array_equal(read_image("clean/a.png"), photos[0])

    assert run("bank create mine --kind patch").code == 0
    assert "Stored 3 examples" in (out := run("store mine photos").out)
    assert out.splitlines()[-1].removeprefix("Learned ")[:-1] in run("bank show mine").out
    assert run("denoise cues --out clean --bank mine --json").objects[0]["source"] == "patch bank"


def test_http_answers_in_the_format_that_came(store, photos):
    client, cue = TestClient(create_app(store), "http://localhost/v1/"), noisy(photos[0], 25)
    answer = client.post("denoise", content=encoded(cue))
    assert answer.headers["content-type"] == "image/png"
    assert_same_picture(Image.open(io.BytesIO(answer.content)), denoise(cue))
    assert json.loads(answer.headers["x-denoise-report"])["sigma"] == pytest.approx(25, 0.2)

    known = np.arange(48)[:, None] != np.arange(48)
    form = {"file": npy(cue), "mask": npy(known)}
    answer = client.post("denoise?sigma=20&quality=instant", files=form)
    assert_same_picture(
        np.load(io.BytesIO(answer.content)), denoise(cue, 20, "instant", mask=known)
    )

    answer = client.post("denoise?sigma=0", json={"values": [[5, None], [5, 5]]})
    assert answer.json() == {"values": [[5, 5], [5, 5]]}

    client.post("banks", json={"name": "mine", "kind": "patch"})
    client.put("banks/mine/patterns/a", content=encoded(photos[1]))
    assert client.get("banks/mine/certificate").json()["learned"]
    for query, status in ("bank=mine", 200), ("bank=gone", 404), ("sigma=nan", 422):
        assert client.post(f"denoise?{query}", content=encoded(cue)).status_code == status
    assert client.post("denoise", content=b"text").status_code == 422
