"""Denoising with a bank: of clean examples, or of originals."""

import sqlite3

import numpy as np
import pytest
from skimage import data

from benchmarks.photos import noisy, psnr
from benchmarks.scenes import page
from memory_service import InvalidInput, Store, denoise, denoise_and_report, patch_bank

PAGES = [page(seed, 14, 192) for seed in range(7)]


@pytest.fixture
def pages(store):
    bank = store.create_bank("pages", "patch")
    bank.add(PAGES[1:], ids=range(1, 7))
    return bank


def stored_memories(store):
    with sqlite3.connect(store._database.path) as connection:
        return connection.execute("SELECT count(*) FROM patch_memories").fetchone()[0]


def test_a_bank_of_pages_beats_the_built_in_memory_and_is_learned_once(store, pages, monkeypatch):
    cue = noisy(PAGES[0], 25)
    result = denoise_and_report(cue, bank=pages)
    assert result.source == "patch bank"
    assert psnr(result.image, PAGES[0]) > psnr(denoise(cue), PAGES[0]) + 1
    assert "beat the built-in memory" in str(pages.certificate())
    assert pages.certificate().stable

    photo = data.grass()[:100, :100]
    assert psnr(denoise(noisy(photo, 5), 5, bank=pages), photo) > psnr(noisy(photo, 5), photo)

    monkeypatch.setattr(patch_bank, "fitted", None)
    with Store(store._database.path) as reopened:
        assert np.array_equal(denoise(cue, bank=reopened.bank("pages")), result.image)
    assert denoise(np.dstack([cue, cue, 255 - cue]), 25, bank=pages).shape == (192, 192, 3)


def test_a_write_forgets_what_was_learned(store, pages):
    before = pages.memory()
    assert stored_memories(store) == 1
    pages.delete(range(3, 7))
    assert stored_memories(store) == 0
    assert pages.memory().to_bytes() != before.to_bytes()
    assert stored_memories(store) == 1


@pytest.mark.parametrize("example", [np.zeros((8, 8)), np.eye(9, dtype=bool), np.ones((20, 9, 4))])
def test_examples_that_teach_nothing_do_no_harm(store, example):
    bank = store.create_bank("poor", "patch")
    bank.add([example] * 3)
    cue = noisy(PAGES[0], 25)
    assert psnr(denoise(cue, 25, bank=bank), PAGES[0]) > psnr(cue, PAGES[0])


def test_a_bank_of_many_channels(store, photos):
    mixed = photos @ np.random.default_rng(0).dirichlet([1] * 3, 5).T / 255
    bank = store.create_bank("bands", "patch")
    bank.add(mixed[1:])
    cue = np.random.default_rng(0).normal(mixed[0], 0.1)
    assert np.std(denoise(cue, 0.1, bank=bank) - mixed[0]) < 0.04
    with pytest.raises(InvalidInput, match="has 3 channels, but the bank's"):
        bank.add(photos[:1])


def test_misuse_is_named(store, pages):
    for call, words in [
        (lambda: store.create_bank("b", "patch", shape=(8, 8)), "chooses its own settings"),
        (lambda: pages.add([np.zeros((4, 40))]), "smaller than a patch"),
        (lambda: pages.recall(PAGES[0]), "denoise with it"),
        (lambda: denoise(PAGES[0], bank=store.create_bank("e", "patch")), "has no examples"),
        (lambda: denoise(PAGES[0], bank=store.create_bank("v", "vector")), "is a vector bank"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            call()


def test_an_image_bank_gives_back_what_it_knows_and_falls_back_for_the_rest(store, photos):
    bank = store.create_bank("photos")
    bank.add(photos[:4], ids=list("abcd"))
    known = denoise_and_report(noisy(photos[2], 30), bank=bank)
    assert (known.source, known.id) == ("recalled", "c")
    assert np.array_equal(known.image, photos[2])
    np.testing.assert_allclose(
        denoise(noisy(photos[2], 30) / 255, bank=bank), photos[2] / 255, 1e-6
    )

    cue = noisy(photos[10], 30)
    stranger = denoise_and_report(cue, bank=bank)
    assert (stranger.source, stranger.id) == ("built-in", None)
    assert np.array_equal(stranger.image, denoise(cue))
