"""Recall under damage that is not announced, and answers that can be believed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw

from benchmarks import banks, damage, families
from benchmarks.photos import bundled_photos, noisy, psnr
from benchmarks.recall import damaged, filled, trial
from memory_service import Store
from tests.material import assert_same_answers, encoded

#: No bank of the judge's lessons had this seed.
SEED = 2027


def kept(tmp_path_factory, collection):
    with Store(tmp_path_factory.mktemp("bank") / "memory.db") as store:
        yield filled(store, collection), collection


@pytest.fixture(scope="module")
def tiles(tmp_path_factory):
    parts = families.parts(np.random.default_rng(SEED), 900, 32)
    textured = parts[parts.std(axis=(1, 2)).mean(axis=1) > 10]
    yield from kept(tmp_path_factory, banks.split("image", textured, 400))


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    rows = families.clustered(np.random.default_rng(SEED), 2200, 96, 10, 0.5)
    yield from kept(tmp_path_factory, banks.split("vector", rows, 2000))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Photos of mixed sizes."""
    photos = [photo[: 200 - 12 * n] for n, photo in enumerate(bundled_photos(6, 200))]
    yield from kept(tmp_path_factory, banks.Collection("image", photos[:4], photos[4:]))


def each(ways):
    return pytest.mark.parametrize("way", ways.values(), ids=list(ways))


def assert_found_and_honest(one, least):
    assert np.mean(one.recalled & one.right) >= least
    assert not np.any(one.recalled & ~one.right)
    assert one.accepted.sum() <= 1


@each(damage.PICTURES)
def test_tiles_are_recalled_and_strangers_are_not(tiles, way):
    assert_found_and_honest(trial(*tiles, way, np.random.default_rng(0), 40), 0.8)


@each(damage.VECTORS)
def test_vectors_are_recalled_and_strangers_are_not(vectors, way):
    assert_found_and_honest(trial(*vectors, way, np.random.default_rng(0), 60), 0.8)


@each(damage.COPIES)
def test_copies_of_whole_photos_are_recalled(whole, way):
    bank, (_, photos, strangers) = whole
    rng = np.random.default_rng(0)
    results = bank.recall_many([way(photo, rng, None) for photo in [*photos, *strangers]])
    assert [result.candidates[0].id for result in results[:4]] == [*"0123"]
    # A close crop of the fourth is mostly bare sky, which may leave it in doubt.
    assert [result.id for result in results[:3] + results[4:]] == [*"012", None, None]


@pytest.mark.parametrize(
    ("name", "ways"), [("tiles", damage.PICTURES), ("vectors", damage.VECTORS)]
)
def test_a_cue_gets_the_same_answer_alone_and_in_a_batch(request, name, ways):
    (bank, collection), rng = request.getfixturevalue(name), np.random.default_rng(0)
    originals = [*collection.patterns[:2], collection.strangers[1]]
    cues = [cue for way in ways.values() for cue in damaged(collection, originals, way, rng)]
    assert_same_answers(map(bank.recall, cues), bank.recall_many(cues))


@pytest.mark.parametrize("name", ["tiles", "vectors"])
def test_an_exact_copy_is_always_found(request, name):
    bank, collection = request.getfixturevalue(name)
    results = bank.recall_many(collection.patterns)
    assert [(r.id, r.confidence) for r in results] == [(str(n), 1) for n in range(len(results))]


@pytest.mark.parametrize("encoding", ["complex", "quaternion", "octonion"])
def test_the_state_restores_what_was_covered_or_masked_and_the_map_shows_it(
    store, photos, encoding
):
    bank = filled(store, banks.Collection("image", photos[:10], []), encoding=encoding)
    cue, known = noisy(photos[2], 8), np.ones((48, 48), bool)
    cue[:16], cue[40:], known[40:] = photos[11][:16], 255, False
    result = bank.recall(cue, known)
    assert result.id == "2"
    assert psnr(cue[:16], photos[2][:16]) < 15
    assert np.abs(result.state.astype(int) - photos[2]).max() <= 1
    assert result.energy == sorted(result.energy, reverse=True)
    assert result.damage[:16].mean() > 0.8
    assert result.damage[17:39].mean() < 0.1
    assert_array_equal(result.damage[40:], 1)


def test_the_map_names_the_outliers_of_a_vector(vectors):
    bank, collection = vectors
    cue = np.random.default_rng(0).normal(collection.patterns[7], 0.05)
    cue[[3, 50]] += 4
    assert np.flatnonzero(bank.recall(cue).damage > 0.5).tolist() == [3, 50]


def test_the_units_of_columns_change_no_answer(store, vectors):
    (bank, collection), rng = vectors, np.random.default_rng(0)
    units = 2.0 ** rng.integers(-30, 30, size=96)
    other = filled(store, collection._replace(patterns=collection.patterns * units))
    originals = [*collection.patterns[:20], *collection.strangers[:20]]
    cues = np.array(damaged(collection, originals, damage.VECTORS["outliers, 10 to 30%"], rng))
    for one, same in zip(bank.recall_many(cues), other.recall_many(cues * units), strict=True):
        assert (one.id, one.confidence) == (same.id, same.confidence)
        assert_allclose(one.state * units, same.state)


@pytest.mark.parametrize("seed", range(4))
def test_a_shared_frame_is_no_evidence(store, seed):
    rng = np.random.default_rng([SEED, seed])
    framed = families.framed(rng, 13, 96, bundled_photos(13, 96))
    bank = filled(store, banks.Collection("image", framed[:1], []))
    for cues in framed, noisy(framed, 10):
        assert [result.id for result in bank.recall_many(cues)] == ["0", *[None] * 12]


def form(number):
    """Its number is too small to be read at the working size."""
    sheet = Image.fromarray(families.pages(np.random.default_rng(0), 1, 256)[0]).resize((768, 768))
    ImageDraw.Draw(sheet).rectangle([500, 10, 700, 40], 255)
    ImageDraw.Draw(sheet).text((520, 16), str(number), 0)
    return np.array(sheet)


def test_scans_of_one_form_are_told_apart_at_full_size_or_else_ambiguous(store):
    forms = [form(number) for number in (10306, 10308, 70306)]
    bank = filled(store, banks.Collection("image", forms, []))
    assert [bank.recall(encoded(noisy(one, 20))).id for one in forms] == ["0", "1", "2"]
    known = np.ones((768, 768), bool)
    known[:60] = False
    assert bank.recall(noisy(forms[1], 20), known).status == "ambiguous"


def test_patterns_that_differ_by_less_than_a_byte_are_told_apart(store, photos):
    rng = np.random.default_rng(0)
    deep = photos[0] * np.uint16(256) + rng.integers(60, size=(3, 48, 48, 3), dtype=np.uint16)
    bank = filled(store, banks.Collection("image", deep, []))
    cues = deep + rng.integers(10, size=deep.shape, dtype=np.uint16)
    assert [result.id for result in bank.recall_many(cues)] == ["0", "1", "2"]


@pytest.mark.parametrize(("rule", "twins"), [("exponential", 1200), ("projection", 2)])
def test_vectors_that_differ_in_the_last_digits_are_told_apart(store, rule, twins):
    rows = np.random.default_rng(0).normal(size=(8 * twins, 20))
    rows[:twins] = rows[0] + 1e-15 * np.arange(twins)[:, None]
    bank, chosen = (
        filled(store, banks.Collection("vector", rows, []), rule=rule),
        slice(0, twins, 1 + twins // 12),
    )
    assert [result.id for result in bank.recall_many(rows[chosen])] == [
        *map(str, range(8 * twins)[chosen])
    ]


def test_an_exact_copy_shows_no_damage(store):
    astronaut = bundled_photos(1, 128)
    result = filled(store, banks.Collection("image", astronaut, [])).recall(astronaut[0])
    assert (result.candidates[0].similarity, result.damage.max()) == (1, 0)


@pytest.mark.parametrize("finish", [lambda x: x // 8, lambda x: x * np.uint16(16)])
def test_dark_and_12_bit_images_are_recalled(store, photos, finish):
    bank = filled(store, banks.Collection("image", finish(photos[:10]), []))
    cues = noisy(photos, 20)
    cues[:, :20] = 0
    assert [r.id for r in bank.recall_many(finish(cues))] == [*map(str, range(10)), None, None]
