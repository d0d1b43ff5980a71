"""What `denoise` does to each kind of image and noise."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data
from skimage.restoration import denoise_nl_means

from benchmarks import scenes
from benchmarks.photos import noisy, psnr
from learning.denoising import tiles
from memory_service import InvalidInput, denoise, denoise_and_report, read_image
from tests.material import outside

#: Not among the pictures that the built-in memory is learned from.
PHOTO = data.stereo_motorcycle()[0][120:312, 260:500].copy()
GREY = PHOTO[..., 1].copy()


def gain(cue, truth, **options):
    return psnr(denoise(cue, **options), truth) - psnr(cue, truth)


@pytest.mark.parametrize("image", [PHOTO, GREY], ids=["colour", "grey"])
def test_each_quality_beats_the_one_below_and_nl_means(image):
    cue, axis = noisy(image, 25), -1 if image.ndim == 3 else None
    peer = 255 * denoise_nl_means(cue, 5, 6, 15 / 255, sigma=25 / 255, channel_axis=axis)
    instant, fast = (psnr(denoise(cue, 25, quality), image) for quality in ("instant", "fast"))
    assert psnr(peer, image) + 0.7 < instant < fast - 0.1


@pytest.mark.parametrize("sigma", [10, 25, 50])
@pytest.mark.parametrize("image", [PHOTO, GREY], ids=["colour", "grey"])
def test_white_noise_is_measured(image, sigma):
    cue = noisy(image, sigma)
    blind = denoise_and_report(cue, quality="instant")
    assert blind.sigma == pytest.approx(sigma, 0.15)
    assert not blind.correlated
    assert psnr(blind.image, image) > psnr(denoise(cue, sigma, "instant"), image) - 0.15


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        ("u2", 257, 0),
        (">u2", 16, 0),
        ("u2", 1, 3000),
        ("i2", 200, -30000),
        ("i8", 1, 0),
        ("f2", 1 / 255, 0),
        ("f4", 1 / 255, 0),
        ("f4", 1, 0),
        ("f8", 1e-30, 0),
        ("f8", 1, 1e9),
        ("f8", 1e300, -1e302),
    ],
)
def test_type_and_units_do_not_matter(dtype, scale, offset):
    cue = noisy(PHOTO[:96, :96], 20)
    result = denoise_and_report((cue * float(scale) + offset).astype(dtype), quality="instant")
    assert result.image.dtype == dtype
    assert result.sigma / scale == pytest.approx(20, 0.15)
    assert psnr((result.image.astype(float) - offset) / scale, denoise(cue, quality="instant")) > 44


@pytest.mark.parametrize("sigma", [None, 20, 1e30, 1e-30])
@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (1, 50), (60, 2, 3), (9, 9, 1), (12, 14, 9)])
def test_any_shape_comes_back_finite(shape, sigma):
    cue = np.random.default_rng(0).random(shape) * 255
    clean = denoise(cue, sigma)
    assert clean.shape == shape
    assert cue.min() <= clean.min() <= clean.max() <= cue.max()


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((40, 40), "u1"),
        np.full((40, 40, 3), 0.3),
        scenes.page(0, 7, margin=0),
        scenes.page(0, 12, paper=230),
        255 - scenes.page(0, 9),
        scenes.drawing(0),
        scenes.salted(scenes.page(0) // 128 * 255, 0.02),
        scenes.page(0) > 127,
        data.grass(),
    ],
    ids=["black", "flat", "tiny", "print", "inverse", "lines", "1-bit", "bool", "texture"],
)
def test_what_has_no_noise_is_not_touched(image):
    clean = denoise(image)
    assert np.array_equal(clean, image)
    assert clean.dtype == image.dtype
    assert not np.shares_memory(clean, image)


@pytest.mark.parametrize("image", [PHOTO, GREY, data.page(), data.coffee(), data.text()])
def test_clean_photos_are_essentially_unchanged(image):
    assert psnr(denoise(image, quality="instant"), image) > 44


def dotted(rows, columns):
    """Black dots on white, under a grey bar."""
    image = np.full((200, 200), 255, "u1")
    image[rows, columns], image[:9] = 0, 90
    return image


def dithered_but_for_one_pixel():
    image = np.array(Image.fromarray(GREY).convert("1").convert("L"))
    image[0, 0] = 128
    return image


@pytest.mark.parametrize(
    "image",
    [
        dotted(*np.s_[::6, ::6]),
        dotted(*np.random.default_rng(0).normal(100, 25, (2, 400)).astype(int).clip(0, 199)),
        dithered_but_for_one_pixel(),
        scenes.as_bytes(127 + 127 * np.cos(np.sum(np.mgrid[-128:128, -128:128] ** 2, 0) / 160)),
        data.moon(),
    ],
    ids=["grid", "scatter plot", "dither", "zone plate", "soft"],
)
def test_what_only_looks_like_noise_is_kept(image):
    assert np.array_equal(denoise(image), image)


def test_full_stops_on_noisy_paper_are_not_dead_pixels():
    image = scenes.page(0, 10, 256)
    spaces = (ndimage.minimum_filter(image, 7) == 255) & (ndimage.minimum_filter(image, 11) < 100)
    stops = tuple(np.argwhere(spaces)[::200].T)
    image[stops] = 0
    assert np.quantile(denoise(noisy(image, 3))[stops], 0.9) < 30


@pytest.mark.parametrize("sigma", [0.01, 1, 14])
def test_contrast_far_above_the_noise_is_unharmed(sigma):
    truth = scenes.drawing(0, 96) * 240.0 + 2000
    cue = np.random.default_rng(0).normal(truth, sigma)
    for given in None, sigma:
        assert np.std(denoise(cue, given) - truth) < 1.01 * sigma


@pytest.mark.parametrize("mark", [-3e38, -9999, 65535])
def test_a_no_data_corner_is_kept_and_hides_no_noise(mark):
    cue = np.random.default_rng(0).normal(GREY / 255, 0.05).astype("f4")
    cue[:20, :20] = mark
    clean = denoise(cue, quality="instant")
    assert np.array_equal(clean[:20, :20], cue[:20, :20])
    assert psnr(255 * clean[24:], GREY[24:]) > psnr(255 * cue[24:], GREY[24:]) + 3


@pytest.mark.parametrize("others", [0, 1], ids=["empty", "clean"])
def test_noise_in_one_channel_is_removed_from_it_alone(others):
    cue = PHOTO * np.uint8(others)
    cue[..., 1] = noisy(GREY, 15)
    clean = denoise(cue, quality="instant")
    assert psnr(clean[..., 1], GREY) > psnr(cue[..., 1], GREY) + 3
    assert psnr(clean[..., ::2], cue[..., ::2]) > 44


def test_a_masked_half_or_a_clean_banner_hides_no_noise():
    cue, known = noisy(PHOTO, 20), np.indices(GREY.shape)[0] > 96
    assert denoise_and_report(cue, None, "instant", mask=known).sigma == pytest.approx(20, 0.15)
    cue[:40] = np.arange(240)[:, None]
    assert denoise_and_report(cue, None, "instant").sigma == pytest.approx(20, 0.15)


def test_sigma_0_changes_nothing():
    cue = scenes.salted(noisy(PHOTO, 20), 0.1)
    assert np.array_equal(denoise(cue, 0), cue)


@pytest.mark.parametrize("jpeg", [False, True])
@pytest.mark.parametrize("sigma", [5, 20])
@pytest.mark.parametrize(
    "image",
    [scenes.page(1, 7, 256, 220, 0), scenes.page(1, 14, 256), 255 - scenes.page(1, 9, 256)],
    ids=["tiny", "print", "inverse"],
)
def test_no_noisy_scan_gets_worse(image, sigma, jpeg):
    cue = noisy(image, sigma)
    assert gain(scenes.through_jpeg(cue, 75) if jpeg else cue, image) >= 0


def test_dense_lines_are_not_taken_for_strong_noise():
    assert gain(noisy(scenes.drawing(0), 15), scenes.drawing(0)) > 0.5


@pytest.mark.parametrize("sigma", [None, 20])
def test_white_paper_stays_white(sigma):
    cue = noisy(scenes.page(0, side=256, margin=40), 20)
    assert cue[:30].mean() < 248
    assert denoise(cue, sigma)[:30].mean() > 253.5


def test_correlated_noise_is_found_where_white_would_be_missed():
    truth, cue = (scenes.through_a_camera(PHOTO, photons) for photons in (None, 40))
    result = denoise_and_report(cue)
    assert result.correlated
    assert psnr(result.image, truth) > psnr(cue, truth) + 3


def test_real_high_iso_photos_improve():
    shots = sorted(outside("data/camera").glob("*_real.JPG"))[2::25]
    means = [shot.with_name(shot.name.replace("real", "mean")) for shot in shots]
    assert min(gain(*map(read_image, pair)) for pair in zip(shots, means, strict=True)) > 0.5


@pytest.mark.parametrize("photons", [3, 30, 200])
def test_a_dim_16_bit_frame_with_photon_noise(photons):
    light = photons * scenes.specimen(5)[0]
    counts = np.random.default_rng(0).poisson(light)
    result = denoise_and_report((100 + 4 * counts).astype("u2"), quality="instant")
    clean = (result.image - 100.0) / 4
    assert result.by_brightness
    assert psnr(clean, light) > psnr(ndimage.gaussian_filter(counts * 1.0, 1.5), light)
    assert clean.mean() == pytest.approx(light.mean(), 0.05)


def test_channels_of_unequal_noise():
    rng = np.random.default_rng(0)
    cue = (PHOTO + rng.normal(size=PHOTO.shape) * [30, 5, 15]) / 255
    errors = np.std(255 * denoise(cue, quality="instant") - PHOTO, axis=(0, 1))
    assert np.all(errors < [12, 5, 10])


def test_many_channels_help_each_other():
    mixing = np.random.default_rng(0).dirichlet([1] * 3, 9).T
    truth = PHOTO[:96, :96] @ mixing
    cue = noisy(truth, 25)
    apart = np.dstack([denoise(cue[..., n], 25) for n in range(9)])
    assert psnr(denoise(cue), truth) > psnr(apart, truth) + 3


def test_channels_may_come_first():
    cue = noisy(PHOTO[:40, :50], 20)
    assert np.array_equal(
        denoise(cue.transpose(2, 0, 1), 20, channel_axis=0), denoise(cue, 20).transpose(2, 0, 1)
    )


def test_alpha_is_kept_unless_it_is_a_channel():
    cue = noisy(np.dstack([PHOTO, GREY])[:64, :64], 20)
    assert np.array_equal(denoise(cue, 20), np.dstack([denoise(cue[..., :3], 20), cue[..., 3]]))
    assert psnr(denoise(cue, 20, alpha=False)[..., 3], GREY[:64, :64]) > 27


def test_grey_saved_as_rgb_is_treated_as_grey():
    cue = noisy(GREY[:96, :96], 20)
    assert np.array_equal(denoise(np.dstack([cue] * 3), 20)[..., 2], denoise(cue, 20))
    without_red = np.broadcast_to([False, True, True], (96, 96, 3))
    assert np.array_equal(denoise(np.dstack([cue] * 3), 0, mask=without_red)[..., 0], cue)


@pytest.mark.parametrize("whole_pixels", [False, True])
def test_salt_and_pepper_is_found_unannounced(whole_pixels):
    cue = scenes.salted(PHOTO, 0.2, whole_pixels=whole_pixels)
    result = denoise_and_report(cue)
    assert result.refilled == pytest.approx(0.2, 0.05)
    assert psnr(result.image, PHOTO) > psnr(ndimage.median_filter(cue, 3, axes=(0, 1)), PHOTO) + 8


@pytest.mark.parametrize("image", [scenes.page(0, side=256), scenes.drawing(0)])
def test_salt_and_pepper_on_print_does_not_cost_the_strokes(image):
    assert gain(scenes.salted(image, 0.03), image) > 2


def test_hot_pixels_do_not_hide_a_dim_frame():
    light = 100 + 300 * scenes.specimen(2, 192)[0]
    cue = np.random.default_rng(0).normal(light, 10).astype("u2")
    cue[20::40, 20::40], cue[30::80, 30::80] = 65535, 900
    assert np.abs(denoise(cue, quality="instant") - light).max() < 60


def test_masked_and_nan_values_are_refilled():
    known = np.random.default_rng(0).random(GREY.shape) < 0.5
    known[50:70, 50:70] = False
    masked = denoise(np.where(known, GREY / 255, 7), 0, mask=known)
    assert np.array_equal(masked, denoise(np.where(known, GREY / 255, np.nan), 0))
    assert np.array_equal(masked[known], GREY[known] / 255)
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    assert psnr(255 * masked, GREY) > psnr(GREY[tuple(nearest)], GREY) + 2


@pytest.mark.parametrize("quality", ["instant", "fast"])
def test_tiles_leave_no_seams(monkeypatch, quality):
    truth = data.stereo_motorcycle()[0][:320, :384, 1]
    cue = noisy(truth, 25)
    whole = denoise(cue, 25, quality)
    monkeypatch.setattr(tiles, "TILE", 192**2)
    assert len(list(tiles.tiles((320, 384, 1)))) == 4
    tiled = denoise(cue, 25, quality)
    for seam in np.s_[156:164], np.s_[:, 188:196]:
        assert psnr(tiled[seam], truth[seam]) > psnr(whole[seam], truth[seam]) - 0.1
        assert psnr(tiled[seam], whole[seam]) > 42


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sigma": -1}, "sigma is -1"),
        ({"sigma": np.nan}, "sigma is nan"),
        ({"sigma": "25"}, "give a number"),
        ({"quality": "finest"}, "choose instant or fast"),
        ({"bank": "pages"}, "give store.bank"),
        ({"mask": np.ones((3, 3))}, "has a mask that is of shape"),
        ({"mask": np.zeros((20, 20))}, "only masked"),
        ({"channel_axis": 0}, "no channel axis 0"),
        ({"image": np.zeros(5)}, "not an image's"),
        ({"image": np.zeros((0, 5))}, "not an image's"),
        ({"image": np.full((9, 9), np.inf)}, "infinity"),
        ({"image": "photo.png"}, "pathlib.Path"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InvalidInput, match=words):
        denoise(**{"image": np.zeros((20, 20)), **options})
