"""What a bank answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from benchmarks.photos import bundled_photos, noisy, psnr
from tests.material import assert_same_answers, encoded

ENCODINGS = ["complex", "quaternion", "octonion"]
every_rule = pytest.mark.parametrize("rule", ["exponential", "projection", "hebbian"])
strong_rules = pytest.mark.parametrize("rule", ["exponential", "projection"])
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS)


def filled(store, patterns, kind="image", **options):
    bank = store.create_bank("bank", kind, **options)
    bank.add(patterns, ids=range(len(patterns)))
    return bank


@pytest.mark.parametrize(
    "options", [{}, {"rule": "projection"}, {"rule": "projection", "encoding": "octonion"}]
)
def test_24_photos_come_back_exactly_from_strong_noise(store, options):
    photos = bundled_photos(24, 128)
    results = filled(store, photos, **options).recall_many(noisy(photos, 40))
    assert [result.id for result in results] == [str(n) for n in range(24)]
    assert_array_equal([result.pattern for result in results], photos)


@every_encoding
def test_projection_stops_early_on_the_photo_with_no_colour_cast(store, photos, encoding):
    bank = filled(store, photos[:10], rule="projection", encoding=encoding)
    cues = np.random.default_rng(0).normal(photos[:10] / 255, 20 / 255)
    for photo, result in zip(photos, bank.recall_many(cues), strict=False):
        assert psnr(255 * result.state, photo) > 35
        assert_allclose(255 * result.state.mean(axis=(0, 1)), photo.mean(axis=(0, 1)), atol=2.5)
        assert result.stopped in ("tolerance", "fixed_point")
        assert result.sweeps <= 15
        assert np.all(np.diff(result.energy) <= 1e-4 * abs(result.energy[0]))


@every_rule
@every_encoding
def test_strangers_and_blends_are_never_recalled(store, photos, rule, encoding):
    bank = filled(store, photos[:10], rule=rule, encoding=encoding)
    blends = [photos[n] // 2 + photos[n + 1] // 2 for n in range(9)]
    static = np.random.default_rng(0).integers(256, size=photos[0].shape, dtype=np.uint8)
    for result in bank.recall_many([*photos[10:], *blends, static, np.zeros_like(static)]):
        assert result.status in ("unknown", "ambiguous")
        assert result.id is result.pattern is result.metadata is None
        assert len(result.candidates) == 5


@every_encoding
def test_hebbian_recall_of_alike_photos_is_right_or_says_unknown(store, photos, encoding):
    bank = filled(store, photos[:10], rule="hebbian", encoding=encoding)
    results = bank.recall_many(noisy(photos[:10], 20))
    assert all(result.id in (None, str(n)) for n, result in enumerate(results))
    assert any(result.status == "unknown" for result in results)


@every_encoding
def test_hebbian_holds_a_few_unrelated_patterns(store, encoding):
    rng = np.random.default_rng(0)
    words = rng.choice([-1.0, 1.0], size=(4, 512))
    bank = filled(store, words, "vector", rule="hebbian", encoding=encoding)
    results = bank.recall_many(rng.normal(words, 0.3))
    assert [result.id for result in results] == ["0", "1", "2", "3"]


@strong_rules
@every_encoding
def test_masked_and_nan_values_have_no_vote(store, photos, rule, encoding):
    bank = filled(store, photos[:10], rule=rule, encoding=encoding)
    known = np.zeros((48, 48), bool)
    known[:, :16] = True
    mostly_another = np.where(known[..., None], photos[2], photos[7])
    with_nan = np.where(known[..., None], photos[2] / 255, np.nan)
    masked, blanked = bank.recall(mostly_another, mask=known), bank.recall(with_nan)
    assert masked.id == blanked.id == "2"
    assert psnr(masked.state, photos[2]) > 33
    assert psnr(blanked.state * 255, photos[2]) > 33


@every_rule
@every_encoding
class TestOddBanks:
    def test_an_empty_bank_knows_nothing(self, store, photos, rule, encoding):
        bank = store.create_bank("bank", rule=rule, encoding=encoding)
        for _ in "new", "emptied":
            result = bank.recall(photos[0])
            assert (result.status, result.candidates, result.state) == ("unknown", [], None)
            assert bank.certificate().stable
            bank.delete(bank.add(photos[:1]))

    def test_a_bank_of_one_knows_only_its_own(self, store, photos, rule, encoding):
        bank = filled(store, photos[:1], rule=rule, encoding=encoding)
        assert bank.recall(noisy(photos[0], 30)).id == "0"
        assert {result.status for result in bank.recall_many(photos[1:])} == {"unknown"}

    def test_duplicates_are_ambiguous(self, store, photos, rule, encoding):
        bank = filled(store, photos[[0, 1, 0]], rule=rule, encoding=encoding)
        result = bank.recall(noisy(photos[0], 10))
        assert result.status == "ambiguous"
        assert [candidate.id for candidate in result.candidates] == ["0", "2", "1"]

    def test_black_and_white_are_patterns_like_any_other(self, store, photos, rule, encoding):
        black, white = np.zeros_like(photos[0]), np.full_like(photos[0], 255)
        bank = filled(store, [black, white], rule=rule, encoding=encoding)
        results = bank.recall_many([black, noisy(black, 10), white, photos[0]])
        assert [result.id for result in results] == ["0", "0", "1", None]


@strong_rules
@every_encoding
def test_a_black_image_among_photos_captures_none_of_them(store, photos, rule, encoding):
    patterns = [*photos[:10], np.zeros_like(photos[0])]
    results = filled(store, patterns, rule=rule, encoding=encoding).recall_many(noisy(patterns, 15))
    assert [result.id for result in results] == [str(n) for n in range(11)]


def test_a_cue_may_have_another_size_type_or_format(store, photos, tmp_path):
    bank = filled(store, photos[:10])
    (tmp_path / "cue.jpg").write_bytes(encoded(photos[3], "JPEG", quality=60))
    cues = [
        Image.fromarray(photos[3]).resize((120, 90)),
        photos[3].astype(np.uint16) * 257,
        np.random.default_rng(0).normal(photos[3] / 255, 0.2),
        np.dstack([photos[3], np.full((48, 48), 255, np.uint8)]),
        photos[3].tolist(),
        encoded(photos[3]),
        tmp_path / "cue.jpg",
    ]
    assert [result.id for result in bank.recall_many(cues)] == ["3"] * len(cues)


@strong_rules
@every_encoding
def test_vectors_come_back_whatever_their_columns_units(store, rule, encoding):
    rng = np.random.default_rng(0)
    units = 10.0 ** rng.integers(-6, 7, size=600)
    plain = rng.normal(size=(12, 600))
    bank = filled(store, (plain[:9] + 50) * units, "vector", rule=rule, encoding=encoding)
    cues = (rng.normal(plain, 0.3) + 50) * units
    cues[:, ::5] = np.nan
    results = bank.recall_many(cues)
    assert [result.id for result in results] == [*map(str, range(9)), None, None, None]
    assert_array_equal(results[4].pattern, (plain[4] + 50) * units)
    assert np.std(results[4].state / units - 50 - plain[4]) < 0.15


def peaks(rng, count):
    centres, widths = rng.uniform([0, 1], [48, 3], (count, 5, 1, 2)).transpose(3, 0, 1, 2)
    return np.exp(-(((np.arange(48) - centres) / widths) ** 2)).sum(axis=1)


@pytest.mark.parametrize("count", [1, 2, 3, 50])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng, count: rng.normal(20, 3, (count, 100)),
        lambda rng, count: rng.lognormal(0, 2, (count, 384)),
        lambda rng, count: rng.permuted(np.tile(np.arange(64.0) < 4, (count, 1)), axis=1),
        peaks,
    ],
)
def test_small_vector_banks_take_no_stranger_for_their_own(store, make, count):
    rng = np.random.default_rng(0)
    vectors = make(rng, count + 60).astype(float)
    bank = filled(store, vectors[:count], "vector")
    # One that differs from a pattern in two values only is that pattern with two outliers.
    strangers = [x for x in vectors[count:] if (x != vectors[:count]).sum(axis=1).min() > 2]
    results = bank.recall_many([rng.normal(vectors[0], 0.005), *strangers])
    assert [result.id for result in results] == ["0", *[None] * len(strangers)]
    assert len(strangers) > 55


@pytest.mark.parametrize("fill", [1e9, 9.97e36])
def test_one_row_of_fill_values_hides_no_other(store, fill):
    vectors = np.vstack([np.random.default_rng(0).normal(size=(20, 30)), np.full(30, fill)])
    results = filled(store, vectors, "vector").recall_many(vectors)
    assert [result.id for result in results] == [str(n) for n in range(21)]
    assert_allclose(results[3].state, vectors[3], atol=0.01)


def test_an_exact_copy_is_found_beside_a_twin_that_only_rounding_sets_apart(store, photos):
    colour = Image.fromarray(photos[0]).resize((300, 200))
    twins = [colour.convert("L"), colour]
    results = filled(store, twins).recall_many(twins)
    assert [result.id for result in results] == ["0", "1"]


def test_dead_pixels_are_found_before_a_large_cue_is_shrunk(store):
    photos = bundled_photos(5, 300)
    dead = np.random.default_rng(0).random((5, 300, 300, 1)) < 0.3
    results = filled(store, photos).recall_many(photos * ~dead)
    assert [result.id for result in results] == list("01234")


def test_static_is_no_copy_of_a_flat_grey(store):
    grey = np.full((48, 48, 3), 128, np.uint8)
    static = np.random.default_rng(0).integers(256, size=grey.shape, dtype=np.uint8)
    assert [r.id for r in filled(store, [grey]).recall_many([noisy(grey, 30), static])] == [
        "0",
        None,
    ]


def test_a_shared_plain_border_is_no_evidence(store):
    mounted = np.pad(
        bundled_photos(40, 16), [(0, 0), (56, 56), (56, 56), (0, 0)], constant_values=255
    )
    bank = filled(store, mounted[:1])
    assert [result.id for result in bank.recall_many(mounted)] == ["0", *[None] * 39]
    assert bank.recall(noisy(mounted[0], 20)).id == "0"


def test_a_vector_may_be_keyed_by_its_columns(store):
    bank = store.create_bank("bank", "vector", columns=["a", "b", "c"])
    bank.add([{"c": 3, "a": 1, "b": 2}, [7, 5, 9]], ids=["low", "high"], metadata=[{"n": 1}, None])
    result = bank.recall({"a": 1, "c": 3})
    assert (result.id, result.metadata, result.pattern.tolist()) == ("low", {"n": 1}, [1, 2, 3])


@every_rule
def test_answers_depend_on_what_a_bank_holds_and_not_on_how_it_came(store, photos, rule):
    at_once = filled(store, photos[:6], rule=rule)
    bit_by_bit = store.create_bank("other", rule=rule)
    for n, photo in [(5, 9), (3, 3), (9, 8), (0, 0), (5, 5), (4, 4), (1, 1), (2, 2)]:
        bit_by_bit.add([photos[photo]], [n])
        bit_by_bit.recall(photos[0])
    bit_by_bit.delete([9])
    cues = noisy(photos[4:8], 30)
    assert_same_answers(at_once.recall_many(cues), bit_by_bit.recall_many(cues))
