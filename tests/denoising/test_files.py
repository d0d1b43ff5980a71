"""Denoised files keep their format and what they say about the picture."""

import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, IptcImagePlugin

from benchmarks.photos import psnr
from memory_service import images
from memory_service.errors import Unusable
from memory_service.resaving import media_type_of, resaved
from tests.material import encoded, outside

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_profile_and_exif_are_kept_and_the_picture_is_upright(photos, format, orientation):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x010F: "Maker"})
    exif.get_ifd(0x8769)[0x8827] = 6400
    source = encoded(photos[1, :32], format, exif=exif.tobytes(), icc_profile=PROFILE)
    pixels = images.decode(source)[0]
    new = resaved(pixels, source)
    saved = Image.open(io.BytesIO(new))
    assert (saved.format, saved.info["icc_profile"]) == (format, PROFILE)
    assert saved.size == ((48, 32) if orientation == 1 else (32, 48))
    assert saved.getexif().get(0x0112, 1) == 1
    assert (saved.getexif()[0x010F], saved.getexif().get_ifd(0x8769)[0x8827]) == ("Maker", 6400)
    assert psnr(images.decode(new)[0], pixels) > 42
    assert media_type_of(source) == f"image/{format.lower()}"


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP"])
def test_the_resolution_of_a_scan_is_kept(photos, format):
    new = resaved(photos[0], encoded(photos[1], format, dpi=(600, 600)))
    assert Image.open(io.BytesIO(new)).info["dpi"] == pytest.approx((600, 600), 0.001)


def test_16_bit_colour_png_keeps_its_depth():
    pixels = np.random.default_rng(0).integers(2**16, size=(9, 7, 3), dtype="u2")
    assert np.array_equal(imagecodecs.png_decode(resaved(pixels, images.to_png(~pixels))), pixels)


@pytest.mark.parametrize(("shape", "dtype"), [((9, 7), "f4"), ((9, 7, 4), "u2"), ((9, 7, 6), "u1")])
def test_a_microscopes_tiff_keeps_its_channels_and_notes(shape, dtype):
    pixels = np.random.default_rng(0).integers(255, size=shape).astype(dtype)
    options = {"photometric": "minisblack", "planarconfig": "contig", "metadata": None}
    tifffile.imwrite(source := io.BytesIO(), pixels[::-1], description="0.1 µm".encode(), **options)
    assert not images.ends_in_alpha(source.getvalue())
    saved = tifffile.TiffFile(io.BytesIO(resaved(pixels, source.getvalue())))
    assert saved.asarray().dtype == dtype
    assert np.array_equal(saved.asarray(), pixels)
    assert saved.pages.first.description == "0.1 µm"


def test_a_map_keeps_its_place_and_a_photo_its_caption(photos):
    tags = [(33550, "d", 3, (30.0, 30.0, 0.0), True), (42113, "s", 0, "-9999", True)]
    tifffile.imwrite(source := io.BytesIO(), photos[0], extratags=tags, metadata={"exposure": 0.5})
    saved = tifffile.TiffFile(io.BytesIO(resaved(photos[1], source.getvalue())))
    assert [saved.pages.first.tags[code].value for code in (33550, 42113)] == [(30, 30, 0), "-9999"]
    assert saved.shaped_metadata[0]["exposure"] == 0.5

    caption = b"Photoshop 3.0\08BIM\4\4\0\0\0\0\0\x0a\x1c\2\x78\0\5a cat"
    segment = b"\xff\xed" + (len(caption) + 2).to_bytes(2) + caption
    saved = Image.open(io.BytesIO(resaved(photos[1], encoded(photos[0], "JPEG", extra=segment))))
    assert IptcImagePlugin.getiptcinfo(saved) == {(2, 120): b"a cat"}


def test_a_second_page_is_refused_rather_than_lost(photos):
    with tifffile.TiffWriter(source := io.BytesIO()) as writer:
        writer.write(photos[0])
        writer.write(photos[1, :20])
    with pytest.raises(Unusable, match="several pages"):
        resaved(photos[0], source.getvalue())


def test_an_animation_is_refused_rather_than_cut_to_one_frame(photos):
    source = encoded(photos[0], "GIF", save_all=True, append_images=[Image.fromarray(photos[1])])
    with pytest.raises(Unusable, match="animation"):
        resaved(photos[0], source)


def test_every_readable_file_can_be_saved_again():
    saved = 0
    for path in sorted(outside("images").rglob("*.*")):
        try:
            pixels, media_type = images.decode(source := path.read_bytes())
            again, kind = images.decode(resaved(pixels, source))
        except Unusable:
            continue
        assert (again.shape, again.dtype, kind) == (pixels.shape, pixels.dtype, media_type), path
        if media_type in ("image/png", "image/tiff"):
            assert np.array_equal(again, pixels), path
        saved += 1
    assert saved > 50
